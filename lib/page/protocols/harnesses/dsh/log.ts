// A DeepSeek Harness session is a log of events. Both of its transports carry that log, live and as history.
import type { Loose } from '../../../../model/json';
import type { RunEnding, Signal, ToolOutcome } from '../../../../model/signal';

export interface Entry {
  event: { type: string; seq: number; time: number; data: Data };
  /** How the page should draw the event. Only this has a command's exit code. */
  view: { view: { exitCode: number; signal: string } };
}

export interface Chunk {
  type: string;
  blockType: string;
  id: string;
  name: string;
}

interface Data {
  turn: number;
  id: string;
  callId: string;
  name: string;
  toolName: string;
  model: string;
  outcome: string;
  retry: number;
  chunk: Chunk;
  reason: { kind: string };
  error: { code: string };
  usage: { inputTokens: number; outputTokens: number; cacheReadTokens: number; cacheWriteTokens: number };
  message: { source: { callId: string; model: string }; content: { isError: boolean }[] };
}

export type Emit = (signal: Signal) => void;

/** What is remembered of a session between events. */
export interface Log {
  /** The turn under way, which is our run. */
  turn?: string;
  /** The latest call to begin. A question does not say which call asks it. */
  call?: string;
  /** The open question. The log does not have it, so it is repeated after history. */
  question?: string;
}

const ENDINGS: Record<string, RunEnding> = {
  completed: 'completed',
  'max-tokens': 'completed',
  aborted: 'stopped',
  error: 'failed',
  blocked: 'failed',
};

/** Reads one event. `skipsStart` is for turns that history shows to be over. */
export function readEntry(log: Log, entry: Loose<Entry>, emit: Emit, skipsStart = false): void {
  const { type, time: reportedAt, data } = entry.event ?? {};
  const run = data?.turn?.toString() ?? log.turn;
  const facts = [...factsOf(entry)];
  const isStart = type === 'turn/start';
  if (run !== log.turn && (isStart || facts.length > 0)) {
    log.turn = run;
    if (!skipsStart) emit({ type: 'start', run, reportedAt, joined: !isStart });
  }
  for (const fact of facts) emit({ ...fact, run, reportedAt });
  if (type === 'tool/call') log.call = data?.callId;
  if (type === 'tool/result') log.question = undefined;
  if (type === 'turn/end') log.turn = log.question = undefined;
}

export function readHistory(log: Log, entries: Loose<Entry>[], emit: Emit): void {
  const lastEnd = entries.findLastIndex(({ event }) => event?.type === 'turn/end');
  const past: Log = {};
  entries.forEach((entry, index) => {
    // The start of each block gives its phase, so the flood of deltas can be left out.
    const chunk = entry.event?.data?.chunk;
    if (chunk && !chunk.blockType && !chunk.name) return;
    readEntry(past, entry, (signal) => emit({ ...signal, replayed: true }), index <= lastEnd);
  });
  log.turn ??= past.turn;
  log.call ??= past.call;
  if (log.question) ask(log, log.question, emit);
}

export function ask(log: Log, id: string, emit: Emit): void {
  log.question = id;
  emit({ type: 'ask', id, call: log.call });
}

function* factsOf({ event: { type, seq, data = {} } = {}, view }: Loose<Entry>): Generator<Signal> {
  const { id = '', callId: call = '', chunk, message, usage } = data;
  switch (type) {
    case 'step/start':
    case 'llm/retry-started':
      return yield { type: 'phase', phase: 'waiting' };
    case 'llm/retry':
      return yield { type: 'retry', attempt: data.retry };
    case 'request/context':
      return yield { type: 'info', model: data.model };
    case 'assistant/chunk': {
      const kind = chunk?.blockType ?? chunk?.type?.replace('-delta', '');
      if (kind === 'text' || kind === 'reasoning') yield { type: 'phase', phase: kind === 'text' ? 'output' : kind };
      if (kind === 'tool-call' && chunk?.id && chunk.name) yield { type: 'call', call: chunk.id, tool: chunk.name };
      if (chunk?.type === 'tool-call-delta') yield { type: 'beat' };
      return;
    }
    case 'assistant/message': {
      yield { type: 'info', model: message?.source?.model };
      if (!usage) return;
      const { inputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0, outputTokens: output } = usage;
      return yield { type: 'usage', id: `${seq}`, input: inputTokens + cacheReadTokens + cacheWriteTokens, output };
    }
    case 'tool/call':
      return yield { type: 'tool', call, tool: data.name };
    case 'tool/result':
      return yield { type: 'result', call: message?.source?.callId ?? '', outcome: outcomeOf(data, view) };
    case 'approval/asked':
      return yield { type: 'ask', id, call: data.callId, tool: data.toolName };
    case 'approval/decided': {
      const refusal = data.outcome === 'cancelled' ? 'answered' : 'denied';
      return yield { type: 'answer', id, decision: data.outcome?.startsWith('allowed') ? 'granted' : refusal };
    }
    case 'turn/end':
      return yield { type: 'end', outcome: ENDINGS[data.reason?.kind ?? ''] ?? 'unknown' };
  }
}

function outcomeOf({ error, message }: Loose<Data>, view: Loose<Entry>['view']): ToolOutcome {
  if (error?.code?.startsWith('ABORTED')) return 'stopped';
  // The server writes this result itself, for a call that it was running when it died.
  if (error?.code === 'TOOL_OUTCOME_UNKNOWN') return 'unknown';
  return error || message?.content?.[0]?.isError || view?.view?.exitCode || view?.view?.signal ? 'failed' : 'ok';
}
