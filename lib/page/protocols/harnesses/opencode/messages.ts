// What opencode's messages and their parts say. They have the same shape live and in history.
import type { Loose } from '../../../../model/json';
import type { RunWriter } from '../../protocol';

export interface Info {
  id: string;
  role: string;
  /** Of an assistant's message, the prompt that it answers. Of a session, the one that it is a subagent of. */
  parentID: string;
  modelID: string;
  finish: string;
  /** On a prompt, its changes to files. On an assistant's message, `true` if it compacts the context. */
  summary: unknown;
  cost: number;
  error: { name: string };
  time: { created: number; completed: number };
  tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

export interface Part {
  type: string;
  tool: string;
  callID: string;
  /** Text that opencode wrote in the user's name. */
  synthetic: boolean;
  time: { start: number; end: number };
  state: { status: string; time: Part['time']; metadata: { exit: number | null; interrupted: boolean } };
}

export interface Message {
  info: Info;
  parts: Part[];
}

/** A prompt that opencode adds itself exists this soon after the step before it. */
const ADDED_WITHIN_MS = 1000;

export const errorWord = ({ name }: { name?: string }): string =>
  name === 'MessageAbortedError' ? 'aborted' : 'error';

/** An assistant's message is one model request. */
export function readStep(run: RunWriter, info: Loose<Info>, isNew: boolean): void {
  const {
    id,
    time,
    cost,
    tokens: { input = 0, output = 0, reasoning = 0, cache: { read = 0, write = 0 } = {} } = {},
  } = info;
  if (isNew && info.summary !== true) run.model(info.modelID);
  if (isNew) at(run, time?.created).phase(info.summary === true ? 'compaction' : 'waiting');
  // A model with no known price costs 0.
  if (info.finish)
    at(run, time?.completed).usage({
      id,
      input: input + read + write,
      output: output + reasoning,
      cached: read,
      cost: cost || undefined,
    });
}

export function readPart(run: RunWriter, part: Loose<Part>, isHistory: boolean): void {
  const { type, tool, callID: call = '', time, state } = part;
  // The user's own text has no time.
  if ((type === 'text' || type === 'reasoning') && time && (isHistory || !time.end)) {
    at(run, time.start).phase(type === 'text' ? 'output' : type);
  }
  if (type !== 'tool' || !state) return;
  const { status, time: { start, end } = {}, metadata: { exit, interrupted } = {} } = state;
  if (status === 'pending') return run.call(call, tool);
  if (status === 'running' || isHistory) at(run, start).running(call, tool);
  if (status === 'running') return;
  // A command that exits with an error is `completed`, and so is one that was killed, with `exit: null`.
  at(run, end).result(call, {
    tool,
    failed: status === 'error' || Boolean(exit) || exit === null,
    outcome: interrupted ? 'stopped' : undefined,
  });
}

const at = (run: RunWriter, reportedAt: number | undefined): RunWriter => (reportedAt ? run.with({ reportedAt }) : run);

/** The latest run in a session's history. */
export interface History {
  /** The ids of its prompts, oldest first. */
  prompts: string[];
  promptedAt?: number;
  steps: Loose<Message>[];
  /** Its ending, if it has one. */
  end?: { word: string; at: number };
}

/** Whether a prompt carries on the run of the step before it: it waited its turn, or opencode added it. */
function continues({ info, parts = [] }: Loose<Message>, step: Loose<Info>): boolean {
  if (step.error && errorWord(step.error) === 'aborted') return false;
  const isAdded = step.summary === true || parts.every(({ type, synthetic }) => synthetic || type === 'compaction');
  return (info?.time?.created ?? Infinity) < (step.time?.completed ?? 0) + (isAdded ? ADDED_WITHIN_MS : 0);
}

export function historyOf(messages: Loose<Message>[]): History | undefined {
  const { parentID, finish, error, time } = messages.at(-1)?.info ?? {};
  if (!parentID) return undefined;
  const promptOf = (id: string): Loose<Message> => messages.find(({ info }) => info?.id === id) ?? {};
  const prompts = [parentID];
  for (const { info: step } of messages.toReversed()) {
    if (!step?.parentID || step.parentID === prompts[0]) continue;
    if (!continues(promptOf(prompts[0]!), step)) break;
    prompts.unshift(step.parentID);
  }
  const isOver = time?.completed && (error || (finish && finish !== 'tool-calls'));
  return {
    prompts,
    promptedAt: promptOf(prompts[0]!).info?.time?.created,
    steps: messages.filter(({ info }) => prompts.includes(info?.parentID ?? '')),
    end: isOver ? { word: error ? errorWord(error) : finish!, at: time.completed! } : undefined,
  };
}

/** A run that is over is not started: its facts only complete one that was seen to begin. */
export function readHistory(session: RunWriter, { prompts, promptedAt, steps, end }: History): void {
  const run = session.with({ replayed: true, run: end ? prompts[0] : prompts.at(-1) });
  if (!end) at(run, promptedAt ?? steps[0]?.info?.time?.created).start({ joined: !promptedAt });
  if (!end) for (const id of prompts) run.name(id);
  for (const { info = {}, parts = [] } of steps) {
    readStep(run, info, true);
    if (info.summary !== true) for (const part of parts) readPart(run, part, true);
  }
  if (end) at(run, end.at).end(end.word);
}
