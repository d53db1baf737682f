// What Kimi Code's two ways of telling of an agent, its transcript and its plain events, have in common.
import type { Loose } from '../../../../model/json';
import type { Result } from '../../../run-writer/steps';
import type { RunWriter } from '../../protocol';

/** What the end of a step tells of the model's reply. */
export interface Reply {
  finishReason: string;
  usage: { inputOther: number; output: number; inputCacheRead: number; inputCacheCreation: number };
}

/** What is remembered of a session's main agent, or of a subagent. */
export interface Agent {
  /** Its latest turn, by the transcript's id. That id can be used again after an undo, so a run takes its prompt's. */
  turn?: { id?: string; isOver: boolean };
  /** The number of the latest change to its transcript. A page that subscribes again is sent some twice. */
  seq: number;
  /** The phase that text added to each frame of the current step means. */
  frames: Map<string | undefined, 'reasoning' | 'output'>;
  /** The calls that were handed to its scheduler and have not ended, with their tools. */
  calls: Map<string, string>;
  /** Its latest reply ran out of tokens or was filtered. The turn is still `completed` to Kimi. */
  isCutShort?: boolean;
  /** The id of the run that is only a compaction. */
  compaction?: string;
}

export const newAgent = (): Agent => ({ seq: 0, frames: new Map(), calls: new Map() });

export const timeOf = (text: string | undefined): number | undefined => Date.parse(text ?? '') || undefined;

const INDEPENDENT = /^(Agent|WebSearch|FetchURL)$/;
const ON_ONE_PATH = /^(Read|ReadMediaFile|Grep|Glob|Write|Edit)$/;

/** Whether Kimi's scheduler keeps two tools from running together. A command, for one, may touch anything. */
const conflict = (...tools: string[]): boolean =>
  !tools.some((tool) => INDEPENDENT.test(tool)) && !tools.every((tool) => ON_ONE_PATH.test(tool));

/** The wire says that all of a step's calls have started, though most wait for those before them. */
function startCalls(run: RunWriter, { calls }: Agent): void {
  const earlier: string[] = [];
  for (const [id, tool] of calls) {
    if (!earlier.some((other) => conflict(tool, other))) run.running(id, tool);
    earlier.push(tool);
  }
}

export function schedule(run: RunWriter, agent: Agent, id: string, tool = ''): void {
  agent.calls.set(id, tool);
  startCalls(run, agent);
}

export function finish(run: RunWriter, agent: Agent, id: string, result: Result): void {
  run.result(id, result);
  agent.calls.delete(id);
  startCalls(run, agent);
}

/** An approved call still waits for the scheduler, so only a refusal settles it. */
export function answer(run: RunWriter, id: string, word = ''): void {
  run.answer(id, word === 'rejected' || word === 'dismissed' ? 'denied' : 'answered');
}

export function beginStep(run: RunWriter, agent: Agent): void {
  agent.isCutShort = false;
  agent.frames.clear();
  agent.calls.clear();
  run.phase('waiting');
}

export const endingOf = ({ isCutShort }: Agent, word: string | undefined): string | undefined =>
  word === 'completed' && isCutShort ? 'incomplete' : word;

export function endStep(
  run: RunWriter,
  agent: Agent,
  step: number | undefined,
  { usage, finishReason }: Loose<Reply>,
): void {
  agent.isCutShort = finishReason === 'max_tokens' || finishReason === 'filtered';
  if (!usage) return;
  const { inputOther = 0, inputCacheRead: cached = 0, inputCacheCreation = 0, output } = usage;
  run.usage({ id: step?.toString(), input: inputOther + cached + inputCacheCreation, output, cached });
}

/** A compaction that the user asks for between turns is a run of its own. */
export function compact(run: RunWriter, agent: Agent, phase: string | undefined, id: string | undefined): void {
  if (phase === 'started') {
    if (!run.isOpen) run.with({ run: (agent.compaction = id) }).start();
    return run.phase('compaction');
  }
  if (phase !== 'completed' && phase !== 'cancelled') return;
  if (agent.compaction) run.with({ run: agent.compaction }).end(phase);
  else run.phase('waiting');
  agent.compaction = undefined;
}
