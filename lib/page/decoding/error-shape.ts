// What can be told of a call from the shape of its result.
import { parseJson } from '../../model/json';
import type { Fact } from '../../model/signal';
import type { Result } from './facts';

/** A longer result is not an error message, and is not worth parsing. */
const LONGEST_ERROR = 20_000;
/** A result with any other field may be an answer about something that failed, such as a job. */
const OF_AN_ERROR =
  /^(error.*|status|success|ok|message|reason|details?|code|exit_?code|std(out|err)|output|content)$/i;

export function resultOf(call: string | undefined, { failed, output, outcome, ...fields }: Result): Fact {
  const unchecked = failed === undefined && outcome === undefined;
  outcome ??= failed || isError(output, !unchecked) ? 'failed' : 'ok';
  return { type: 'result', call, ...fields, outcome, unchecked };
}

/** Where the wire `isMarked` a success, only a result that is nothing but an error says otherwise. */
function isError(output: unknown, isMarked: boolean): boolean {
  const result = typeof output === 'string' && output.length < LONGEST_ERROR ? parseJson(output) : output;
  if (typeof result !== 'object' || !result) return false;
  const { isError, is_error, error, status, success, ok, exitCode, exit_code } = result as Record<string, unknown>;
  if (isError === true || is_error === true) return true;
  const code = exitCode ?? exit_code;
  const hasError =
    typeof error === 'object' ? Object.keys(error ?? {}).length > 0 : typeof error !== 'number' && !!error;
  const saysSo =
    hasError || success === false || ok === false || status === 'error' || (typeof code === 'number' && code > 0);
  return saysSo && (!isMarked || Object.keys(result).every((key) => OF_AN_ERROR.test(key)));
}
