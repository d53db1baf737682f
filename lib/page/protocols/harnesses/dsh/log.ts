// A DeepSeek Harness session is a log of events. Both of its transports carry that log, live and as history.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { ignored, read, type Row, type Table } from '../../../decoding/table';
import { readChunk, readPacked, type Chunk, type Packed } from './chunks';
import { resultOf, type Returned, type View } from './results';
import type { Memory } from './sessions';

export interface Entry {
  event: { type: string; seq: number; time: number; data: Data; ignorable: boolean; surfaceOp: string | object };
  view: View;
}

interface Data extends Returned {
  /** Null for a compaction between turns. */
  turn: number | null;
  id: string;
  callId: string;
  subCallId: string;
  compactionId: string;
  name: string;
  toolName: string;
  model: string;
  outcome: string;
  retry: number;
  chunk: Chunk;
  stream: Packed[];
  reason: { kind: string };
  error: { code: string };
  usage: {
    inputTokens: number;
    outputTokens: number;
    cacheReadTokens: number;
    cacheWriteTokens: number;
    reasoningTokens: number;
  };
  message: Returned & { source: { callId: string; model: string } };
}

const KINDS: Record<string, 'command' | 'program' | undefined> = {
  bash: 'command',
  pwsh: 'command',
  run_code: 'program',
};
/** It shows the plan and waits for the user's verdict. */
const PLAN_REVIEW = 'exit_plan_mode';

/** A session's turns are our runs. So is a compaction that the user asks for between them. */
const runOf = ({ turn, compactionId }: Loose<Data>): string | undefined =>
  turn === null ? compactionId : turn?.toString();

interface Context extends Pick<Memory, 'calls'> {
  entry: Loose<Entry>;
  isHistory?: boolean;
}

const called: Row<Data, [Context]> = ({ callId, subCallId: call = callId, name: tool = '' }, { calls }) => {
  if (KINDS[tool]) calls.set(call, KINDS[tool]);
  return tool === PLAN_REVIEW ? say.ask(call, { call, tool, question: true }) : say.running(call, tool);
};

const returned: Row<Data, [Context]> = (data, { calls, entry }) => {
  const { message, subCallId: call = message?.source?.callId, error } = data;
  const kind = calls.get(call);
  calls.delete(call);
  if (error?.code === 'TOOL_OUTCOME_UNKNOWN') return say.result(call, { outcome: 'unknown' });
  // The results of calls that ran together are written in the order of the calls.
  const bound = kind === 'asking program' ? 'always' : 'order';
  return say.result(call, {
    ...resultOf(message ?? data, error, { ...entry.view, isCommand: kind === 'command' }),
    bound,
  });
};

const replied: Row<Data> = ({ stream, message }) => [readPacked(stream), say.model(message?.source?.model)];

const EVENTS: Table<Data, [Context]> = {
  'turn/start': say.START,
  'turn/end': ({ reason }) => say.end(reason?.kind === 'aborted' ? 'stopped' : reason?.kind),
  'step/start': say.WAITING,
  'request/context': ({ model }) => say.model(model),
  'llm/retry': ({ retry }) => say.retry(retry),
  'llm/retry-started': say.WAITING,
  'compaction/start': ({ turn }, { isHistory }) => [turn === null && !isHistory && say.START, say.COMPACTION],
  'compaction/end': ({ turn, error }) => (turn === null ? say.end(error ? 'error' : 'completed') : say.WAITING),
  'assistant/chunk': ({ chunk = {} }) => readChunk(chunk),
  'assistant/attempt': replied,
  'assistant/message': replied,

  'tool/call': called,
  'tool/result': returned,
  // A program that the model wrote for `run_code` dispatches calls of its own.
  'tool/code-dispatch-start': called,
  'tool/code-dispatch': returned,
  'tool/ptc-dispatch-start': called,
  'tool/ptc-dispatch': returned,
  'approval/asked'({ id, callId: call, toolName: tool }, { calls }) {
    for (const [other, kind] of calls) if (kind === 'program' && other !== call) calls.set(other, 'asking program');
    return say.ask(id, { call, tool, question: false });
  },
  'approval/decided': ({ id, outcome }) =>
    say.answer(id, outcome?.startsWith('allowed') ? 'granted' : outcome === 'cancelled' ? 'answered' : 'denied'),

  ...ignored(`approval/policy compaction/prune compaction/summary request/header step/end action-cards/* agent/*
    agent-preset/* command/* deliverables/* developer/* feedback/* goal/* hook/* image/* job/* model/* permission/* plan/*
    sandbox/* schedule/* session/* session-log-deepseek/* subagent/* subagent-name/* system/* team/* todo/*
    tool-workflow/* user/* web/* working-directory/* workspace/* workspace-root/*`),
};

export function readEntry(entry: Loose<Entry>, { calls }: Memory, isHistory?: boolean): Facts {
  const { type = '', seq, time, data = {}, surfaceOp, ignorable } = entry.event ?? {};
  // To save room, the server rewrites old results as new events.
  if (typeof surfaceOp === 'object' || (ignorable && !EVENTS[type])) return undefined;
  const { inputTokens = 0, cacheReadTokens: cached, cacheWriteTokens = 0, outputTokens: output } = data.usage ?? {};
  const counts = { input: inputTokens + (cached ?? 0) + cacheWriteTokens, cached, output };
  // A server that died writes these itself when it comes back, with times that it makes up.
  const isRepair = data.error?.code === 'TOOL_OUTCOME_UNKNOWN' || data.reason?.kind === 'interrupted';
  return say.about(
    { run: runOf(data), reportedAt: isRepair ? undefined : time },
    data.usage && say.usage('request', { id: `${seq}`, ...counts, reasoning: data.usage.reasoningTokens }),
    read(EVENTS, type, data, { calls, entry, isHistory }),
  );
}

const lastEndIn = (entries: Loose<Entry>[]): number => entries.findLastIndex(({ event }) => event?.type === 'turn/end');

/** The first event of the turn that history shows to be under way. */
export const openIn = (entries: Loose<Entry>[]): Loose<Entry>['event'] =>
  entries
    .slice(lastEndIn(entries) + 1)
    .find(({ event }) => typeof event?.data?.turn === 'number' && typeof event.surfaceOp !== 'object')?.event;

/** Turns that history shows to be over are not started: their facts only complete a run that was seen to begin. */
export function* readHistory(entries: Loose<Entry>[], memory: Memory): Iterable<Facts> {
  const [lastEnd, open] = [lastEndIn(entries), openIn(entries)];
  // An approval does not name its turn.
  let run = 'earlier';
  for (const [index, entry] of entries.entries()) {
    const { type, time, data: { turn, chunk } = {} } = entry.event ?? {};
    if (typeof turn === 'number') run = `${turn}`;
    // The start of each block gives its phase, so the flood of deltas can be left out.
    const isLeftOut = (chunk && !chunk.blockType && !chunk.name) || (type === 'turn/start' && index <= lastEnd);
    const joining = open && entry.event === open && type !== 'turn/start' && say.at(time, say.JOIN);
    yield say.about({ replayed: true, run }, joining, !isLeftOut && readEntry(entry, memory, true));
  }
}
