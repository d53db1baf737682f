// A DeepSeek Harness session is a log of events. Both of its transports carry that log, live and as history.
import type { Loose } from '../../../../model/json';
import type { Result } from '../../../run-writer/steps';
import type { Link, RunWriter } from '../../protocol';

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
  message: { source: { callId: string; model: string }; isError: boolean; content: { isError: boolean }[] };
}

/** Events that say nothing of a run's state. */
const IGNORED =
  /^(agent|compaction|permission|plan|sandbox|session|subagent|todo|user)\/|^(approval\/policy|request\/header|step\/end)$/;

/** A session's turns are our runs. */
export function readEntry(
  link: Link,
  session: RunWriter,
  { event: { type = '', seq, time, data = {} } = {}, view }: Loose<Entry>,
): void {
  const { id = '', callId: call = '', chunk, message, usage } = data;
  const turn = session.with({ run: data.turn?.toString() });
  const run = turn.with({ reportedAt: time });
  switch (type) {
    case 'turn/start':
      return void run.start();
    case 'step/start':
    case 'llm/retry-started':
    case 'compaction/end':
      return run.phase('waiting');
    case 'compaction/start':
      return run.phase('compaction');
    case 'llm/retry':
      return run.retry(data.retry);
    case 'request/context':
      return run.model(data.model);
    case 'assistant/chunk': {
      const kind = chunk?.blockType ?? chunk?.type?.replace('-delta', '');
      if (kind === 'text' || kind === 'reasoning') return run.phase(kind === 'text' ? 'output' : kind);
      if (kind === 'tool-call' && chunk?.id && chunk.name) return run.call(chunk.id, chunk.name);
      return chunk?.type === 'tool-call-delta' ? run.beat() : undefined;
    }
    case 'assistant/message': {
      run.model(message?.source?.model);
      if (!usage) return;
      const { inputTokens = 0, cacheReadTokens: cached, cacheWriteTokens = 0, outputTokens: output } = usage;
      return run.usage({ id: `${seq}`, input: inputTokens + (cached ?? 0) + cacheWriteTokens, output, cached });
    }
    case 'tool/call':
      return run.running(call, data.name);
    case 'tool/result':
      // The server writes this result itself, with a time that it makes up, for a call that it was running when it died.
      if (data.error?.code === 'TOOL_OUTCOME_UNKNOWN')
        return turn.result(message?.source?.callId ?? '', { outcome: 'unknown' });
      return run.result(message?.source?.callId ?? '', resultOf(data, view));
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
      if (!IGNORED.test(type)) link.unknown(type);
  }
}

/** Turns that history shows to be over are not started: their facts only complete a run that was seen to begin. */
export function readHistory(link: Link, session: RunWriter, entries: Loose<Entry>[]): void {
  const lastEnd = entries.findLastIndex(({ event }) => event?.type === 'turn/end');
  const open = entries.slice(lastEnd + 1).find(({ event }) => event?.data?.turn !== undefined)?.event;
  // An approval does not name its turn.
  let past = session.with({ replayed: true, run: 'earlier' });
  for (const [index, entry] of entries.entries()) {
    const { type, time, data: { turn, chunk } = {} } = entry.event ?? {};
    if (turn !== undefined) past = past.with({ run: `${turn}` });
    if (open && entry.event === open && type !== 'turn/start') past.with({ reportedAt: time }).start({ joined: true });
    // The start of each block gives its phase, so the flood of deltas can be left out.
    const isDelta = chunk && !chunk.blockType && !chunk.name;
    if (!isDelta && !(type === 'turn/start' && index <= lastEnd)) readEntry(link, past, entry);
  }
}

function resultOf({ error, message }: Loose<Data>, view: Loose<Entry>['view']): Result {
  if (error?.code?.startsWith('ABORTED')) return { outcome: 'stopped' };
  return {
    failed: Boolean(
      error || message?.isError || message?.content?.[0]?.isError || view?.view?.exitCode || view?.view?.signal,
    ),
  };
}
