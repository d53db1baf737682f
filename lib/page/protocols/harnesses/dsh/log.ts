// A DeepSeek Harness session is a log of events. Both of its transports carry that log, live and as history.
import type { Loose } from '../../../../model/json';
import type { Link, RunWriter } from '../../protocol';
import { readChunk, readPacked, type Chunk, type Packed } from './chunks';
import { resultOf, type Returned, type View } from './results';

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
  usage: { inputTokens: number; outputTokens: number; cacheReadTokens: number; cacheWriteTokens: number };
  message: Returned & { source: { callId: string; model: string } };
}

/** Events that say nothing of a run's state. */
const IGNORED = new RegExp(
  `^(action-cards|agent|agent-preset|command|deliverables|developer|feedback|goal|hook|image|job|model|permission|plan|
  sandbox|schedule|session|session-log-deepseek|subagent|subagent-name|system|team|todo|tool-workflow|user|web|
  working-directory|workspace|workspace-root)/|
  ^(approval/policy|compaction/prune|request/header|step/end)$`.replace(/\s/g, ''),
);
const SHELLS = ['bash', 'pwsh'];
/** It shows the plan and waits for the user's verdict. */
const PLAN_REVIEW = 'exit_plan_mode';

/** A session's turns are our runs. So is a compaction that the user asks for between them. */
const runOf = ({ turn, compactionId }: Loose<Data>): string | undefined =>
  turn === null ? compactionId : turn?.toString();

export function readEntry(link: Link, session: RunWriter, { event = {}, view }: Loose<Entry>): void {
  const { type = '', seq, time, data = {} } = event;
  // To save room, the server rewrites old results as new events.
  if (typeof event.surfaceOp === 'object') return;
  const { id = '', callId, subCallId, message, usage } = data;
  const named = runOf(data);
  const turn = named === undefined ? session : session.with({ run: named });
  const run = turn.with({ reportedAt: time });
  if (usage) {
    const { inputTokens = 0, cacheReadTokens: cached, cacheWriteTokens = 0, outputTokens: output } = usage;
    run.usage({ id: `${seq}`, input: inputTokens + (cached ?? 0) + cacheWriteTokens, output, cached });
  }

  switch (type) {
    case 'turn/start':
      return void run.start();
    case 'step/start':
    case 'llm/retry-started':
      return run.phase('waiting');
    case 'compaction/start':
      if (data.turn === null && !run.isReplayed) run.start();
      return run.phase('compaction');
    case 'compaction/summary':
      return;
    case 'compaction/end':
      return data.turn === null ? run.end(data.error ? 'error' : 'completed') : run.phase('waiting');
    case 'llm/retry':
      return run.retry(data.retry);
    case 'request/context':
      return run.model(data.model);
    case 'assistant/chunk':
      return readChunk(run, data.chunk ?? {});
    case 'assistant/attempt':
    case 'assistant/message':
      readPacked(run, data.stream);
      return run.model(message?.source?.model);
    // A program that the model wrote for `run_code` dispatches calls of its own.
    case 'tool/code-dispatch-start':
    case 'tool/ptc-dispatch-start':
    case 'tool/call': {
      const call = subCallId ?? callId ?? '';
      if (data.name !== PLAN_REVIEW) return run.running(call, data.name);
      return run.ask(call, { call, tool: data.name, question: true });
    }
    case 'tool/code-dispatch':
    case 'tool/ptc-dispatch':
    case 'tool/result': {
      const call = subCallId ?? message?.source?.callId ?? '';
      // The server writes this result itself, with a time that it makes up, for a call that it was running when it died.
      if (data.error?.code === 'TOOL_OUTCOME_UNKNOWN') return turn.result(call, { outcome: 'unknown' });
      const isCommand = SHELLS.includes(run.toolOf(call) ?? '');
      return run.result(call, resultOf(message ?? data, data.error, { ...view, isCommand }));
    }
    case 'approval/asked':
      return run.ask(id, { call: data.callId, tool: data.toolName, question: false });
    case 'approval/decided':
      return run.answer(
        id,
        data.outcome?.startsWith('allowed') ? 'granted' : data.outcome === 'cancelled' ? 'answered' : 'denied',
      );
    case 'turn/end':
      return (data.reason?.kind === 'interrupted' ? turn : run).end(data.reason?.kind);
    default:
      if (!IGNORED.test(type) && !event.ignorable) link.unknown(type);
  }
}

const lastEndIn = (entries: Loose<Entry>[]): number => entries.findLastIndex(({ event }) => event?.type === 'turn/end');

/** The first event of the turn that history shows to be under way. */
export const openIn = (entries: Loose<Entry>[]): Loose<Entry>['event'] =>
  entries
    .slice(lastEndIn(entries) + 1)
    .find(({ event }) => typeof event?.data?.turn === 'number' && typeof event.surfaceOp !== 'object')?.event;

/** Turns that history shows to be over are not started: their facts only complete a run that was seen to begin. */
export function readHistory(link: Link, session: RunWriter, entries: Loose<Entry>[]): void {
  const [lastEnd, open] = [lastEndIn(entries), openIn(entries)];
  // An approval does not name its turn.
  let past = session.with({ replayed: true, run: 'earlier' });
  for (const [index, entry] of entries.entries()) {
    const { type, time, data: { turn, chunk } = {} } = entry.event ?? {};
    if (typeof turn === 'number') past = past.with({ run: `${turn}` });
    if (open && entry.event === open && type !== 'turn/start') past.with({ reportedAt: time }).start({ joined: true });
    // The start of each block gives its phase, so the flood of deltas can be left out.
    const isDelta = chunk && !chunk.blockType && !chunk.name;
    if (!isDelta && !(type === 'turn/start' && index <= lastEnd)) readEntry(link, past, entry);
  }
}
