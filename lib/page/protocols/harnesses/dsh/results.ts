// How a tool call ended.
import type { Loose } from '../../../../model/json';
import type { Result } from '../../../decoding/facts';

export interface Returned {
  isError: boolean;
  content: { isError: boolean; text: string }[];
}

/** Up to 0.1.1, a command's exit code is here, in how the page should draw the result. */
export interface View {
  view: { exitCode: number; signal: string };
}

/** Later, it is only in a mark on the last line of the command's output, which the page reads too. */
const FAILED =
  /(^|\n)\[((exit code:|Command finished with exit code) -?[1-9]\d*|killed by signal: \w+|timed out after \d+ms)\]$/;
/** The minimal preset keeps one shell open. If a command costs it that shell, one more line follows the mark. */
const SHELL_LOST = /(^|\n)\[(Command timed out|shell killed by signal|shell exited: code [1-9]).*\]\n.*$/;
const STOPPED = /\n\[stopped: .*\](\n\[.*\])?$/;

export function resultOf(
  { isError, content = [] }: Loose<Returned>,
  error: { code?: string } | undefined,
  { view, isCommand }: Loose<View> & { isCommand: boolean },
): Result {
  const ending = isCommand ? (content.at(-1)?.text?.slice(-300) ?? '') : '';
  if (error?.code?.startsWith('ABORTED') || STOPPED.test(ending)) return { outcome: 'stopped' };
  const isMarked = FAILED.test(ending) || SHELL_LOST.test(ending);
  return { failed: Boolean(error || isError || content[0]?.isError || view?.exitCode || view?.signal || isMarked) };
}
