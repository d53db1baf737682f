// What Kimi Code's two ways of telling of an agent, its transcript and its plain events, have in common.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts, Result } from '../../../decoding/facts';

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
  frames: Map<string | undefined, Facts>;
  /** The calls that were handed to its scheduler and have not ended, with their tools. */
  calls: Map<string, string>;
  /** Its latest reply ran out of tokens or was filtered. The turn is still `completed` to Kimi. */
  isCutShort?: boolean;
  /** What its session's latest summary said. */
  isWorking?: boolean;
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
function* startCalls({ calls }: Agent): Iterable<Facts> {
  const earlier: string[] = [];
  for (const [id, tool] of calls) {
    if (!earlier.some((other) => conflict(tool, other))) yield say.running(id, tool || undefined);
    earlier.push(tool);
  }
}

export function schedule(agent: Agent, id: string, tool = ''): Facts {
  agent.calls.set(id, tool);
  return startCalls(agent);
}

export function finish(agent: Agent, id: string, result: Result): Facts {
  agent.calls.delete(id);
  return [say.result(id, result), startCalls(agent)];
}

/** An approved call still waits for the scheduler, so only a refusal settles it. */
export const answer = (id: string, word?: string): Facts =>
  say.answer(id, word === 'rejected' || word === 'dismissed' ? 'denied' : 'answered');

export function beginStep(agent: Agent): Facts {
  agent.isCutShort = false;
  agent.frames.clear();
  agent.calls.clear();
  return say.WAITING;
}

export const endTurn = ({ isCutShort }: Agent, word: string | undefined): Facts =>
  say.end(word === 'completed' && isCutShort ? 'incomplete' : word);

export function endStep(agent: Agent, step: number | undefined, { usage, finishReason }: Loose<Reply>): Facts {
  agent.isCutShort = finishReason === 'max_tokens' || finishReason === 'filtered';
  if (!usage) return undefined;
  const { inputOther = 0, inputCacheRead: cached = 0, inputCacheCreation = 0, output } = usage;
  return say.usage('request', {
    id: step?.toString(),
    input: inputOther + cached + inputCacheCreation,
    output,
    cached,
  });
}

/** A compaction that the user asks for is a run of its own, which takes this `id`. */
export function compact(agent: Agent, phase: string | undefined, trigger?: string, id?: string): Facts {
  if (phase === 'started') {
    agent.compaction = trigger === 'manual' ? id : undefined;
    return say.about({ run: agent.compaction }, !!agent.compaction && say.START, say.COMPACTION);
  }
  if (phase !== 'completed' && phase !== 'cancelled') return undefined;
  return agent.compaction ? say.about({ run: agent.compaction }, say.end(phase)) : say.WAITING;
}
