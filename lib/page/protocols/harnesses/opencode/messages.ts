// What opencode's messages and their parts say. They have the same shape live and in history.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { ignored, read, type Table } from '../../../decoding/table';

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
  sessionID: string;
  /** Text that opencode wrote in the user's name. */
  synthetic: boolean;
  time: { start: number; end: number };
  state: {
    status: string;
    /** An old result is told again when it is `compacted` away. */
    time: Part['time'] & { compacted: number };
    /** A `sessionId` is that of the subagent which the call started. */
    metadata: { exit: number | null; interrupted: boolean; sessionId: string };
  };
}

export interface Message {
  info: Info;
  parts: Part[];
}

/** A prompt that opencode adds itself exists this soon after the step before it. */
const ADDED_WITHIN_MS = 1000;

export const errorWord = ({ name }: { name?: string }): string =>
  name === 'MessageAbortedError' ? 'stopped' : 'error';

export function usageOf(id: string | undefined, { tokens, cost }: Loose<Pick<Info, 'tokens' | 'cost'>>): Facts {
  const { input = 0, output = 0, reasoning = 0, cache: { read: cached = 0, write = 0 } = {} } = tokens ?? {};
  // A model with no known price costs 0.
  const counts = {
    input: input + cached + write,
    cached,
    output: output + reasoning,
    reasoning,
    cost: cost || undefined,
  };
  return tokens && say.usage('request', { id, ...counts });
}

/** An assistant's message is one model request. */
export function readStep(info: Loose<Info>, isNew: boolean): Facts {
  const isSummary = info.summary === true;
  return [
    isNew && say.at(info.time?.created, isSummary ? say.COMPACTION : [say.model(info.modelID), say.WAITING]),
    !!info.finish && say.at(info.time?.completed, usageOf(info.id, info)),
  ];
}

/** The user's own text has no time. */
const block =
  (phase: Facts) =>
  ({ time }: Loose<Part>, isHistory: boolean): Facts =>
    time && (isHistory || !time.end) && say.at(time.start, phase);

function* readCall({ tool, callID, sessionID, state = {} }: Loose<Part>, isHistory: boolean): Iterable<Facts> {
  const { status, time: { start, end, compacted } = {}, metadata: { exit, interrupted, sessionId } = {} } = state;
  if (tool === 'task' && sessionId) yield say.about({ session: sessionId }, say.parent(sessionID));
  if (status === 'pending') return yield say.writing(callID, tool);
  if (status === 'running' || isHistory) yield say.at(start, say.running(callID, tool));
  if (!status || status === 'running' || (compacted && !isHistory)) return;
  // A command that exits with an error is `completed`, and so is one that was killed, with `exit: null`.
  const failed = status === 'error' || Boolean(exit) || exit === null;
  yield say.at(end, say.result(callID, { tool, failed, outcome: interrupted ? 'stopped' : undefined }));
}

const PARTS: Table<Part, [isHistory: boolean]> = {
  text: block(say.OUTPUT),
  reasoning: block(say.REASONING),
  tool: readCall,
  ...ignored('step-start step-finish snapshot patch file agent subtask retry compaction'),
};

export const readPart = (part: Loose<Part>, isHistory: boolean): Facts => read(PARTS, part.type, part, isHistory);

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
  if (step.error && errorWord(step.error) === 'stopped') return false;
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
export function readHistory({ prompts, promptedAt, steps, end }: History): Facts {
  const start = say.at(promptedAt ?? steps[0]?.info?.time?.created, promptedAt ? say.START : say.JOIN);
  return say.about(
    { replayed: true, run: end ? prompts[0] : prompts.at(-1) },
    !end && [start, prompts.map(say.name)],
    steps.map(({ info = {}, parts = [] }) => [
      readStep(info, true),
      info.summary !== true && parts.map((part) => readPart(part, true)),
    ]),
    end && say.at(end.at, say.end(end.word)),
  );
}
