// What opencode's messages and their parts say. They have the same shape live and in history.
import type { Loose } from '../../../../model/json';
import type { Signal, ToolOutcome } from '../../../../model/signal';

export interface Info {
  id: string;
  role: string;
  /** Of an assistant's message, the prompt that it answers. Of a session, the one that it is a subagent of. */
  parentID: string;
  modelID: string;
  finish: string;
  summary: unknown;
  error: { name: string };
  time: { created: number; completed: number };
  tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

export interface Part {
  type: string;
  tool: string;
  callID: string;
  time: { start: number; end: number };
  state: { status: string; time: Part['time']; metadata: { exit: number | null; interrupted: boolean } };
}

export interface Message {
  info: Info;
  parts: Part[];
}

export const endingOf = (error: { name?: string }): 'stopped' | 'failed' =>
  error.name === 'MessageAbortedError' ? 'stopped' : 'failed';

/** An assistant's message is one model request. */
export function* readStep(info: Loose<Info>, isNew: boolean): Generator<Signal> {
  const { id, time, tokens: { input = 0, output = 0, reasoning = 0, cache: { read = 0, write = 0 } = {} } = {} } = info;
  if (isNew) yield { type: 'info', model: info.modelID };
  if (isNew) yield { type: 'phase', phase: 'waiting', reportedAt: time?.created };
  if (!info.finish) return;
  yield { type: 'usage', id, input: input + read + write, output: output + reasoning, reportedAt: time?.completed };
}

export function* readPart(part: Loose<Part>, isHistory: boolean, isStopping = false): Generator<Signal> {
  const { type, tool = '', callID: call = '', time, state } = part;
  // The user's own text has no time.
  if ((type === 'text' || type === 'reasoning') && time && (isHistory || !time.end)) {
    yield { type: 'phase', phase: type === 'text' ? 'output' : type, reportedAt: time.start };
  }
  if (type !== 'tool' || !state) return;
  const { status, time: { start, end } = {}, metadata: { exit, interrupted } = {} } = state;
  if (status === 'pending') return yield { type: 'call', call, tool };
  if (status === 'running' || isHistory) yield { type: 'tool', call, tool, reportedAt: start };
  if (status === 'running') return;
  // A command that exits with an error is `completed`, and so is one that was killed, with `exit: null`.
  const failure: ToolOutcome = interrupted || isStopping ? 'stopped' : 'failed';
  yield {
    type: 'result',
    call,
    tool,
    outcome: status === 'error' || exit || exit === null ? failure : 'ok',
    reportedAt: end,
  };
}

/** The latest run in a session's history, in order of time. It begins with a `start` unless it is over. */
export function readHistory(messages: Loose<Message>[]): Signal[] {
  const { parentID: run, finish, error, time } = messages.at(-1)?.info ?? {};
  if (!run) return [];
  const signals = messages
    .filter(({ info }) => info?.parentID === run)
    .flatMap(({ info = {}, parts = [] }) => [
      ...readStep(info, true),
      ...parts.flatMap((part) => [...readPart(part, true)]),
    ])
    .sort((a, b) => (a.reportedAt ?? Number.MAX_VALUE) - (b.reportedAt ?? Number.MAX_VALUE));

  if (time?.completed && (error || (finish && finish !== 'tool-calls'))) {
    signals.push({ type: 'end', outcome: error ? endingOf(error) : 'completed', reportedAt: time.completed });
  } else {
    const promptedAt = messages.find(({ info }) => info?.id === run)?.info?.time?.created;
    signals.unshift({ type: 'start', joined: !promptedAt, reportedAt: promptedAt ?? signals[0]?.reportedAt });
  }
  return signals.map((signal) => ({ ...signal, run, replayed: true }));
}
