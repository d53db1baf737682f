import type { Loose } from '../../../../model/json';
import type { RunEnding, Signal } from '../../../../model/signal';
import type { Link } from '../../protocol';

export interface Chunk {
  type: string;
  from: string;
  runId: string;
  payload: {
    toolCallId: string;
    toolName: string;
    modelId: string;
    isError: boolean;
    preliminary: boolean;
    retry: boolean;
    stepResult: { reason: string };
    /** A step's counts, or a chunk of a subagent's stream. */
    output: Chunk & { usage: { inputTokens: number; outputTokens: number } };
  };
}

/** What the connections of one page share. */
export interface Shared {
  /** The parent of each subagent at work. */
  parents: Map<string, string>;
  /** The id of each call's open question. */
  asks: Map<string, string>;
  /** The call that the user declined last. Mastra resumes it like any other before it says so. */
  declined?: string;
}

/** Ends a session's run, and those of the subagents that it leaves behind. */
export function endRun(link: Link, shared: Shared, session: string, outcome: RunEnding, run?: string): void {
  shared.parents.delete(session);
  for (const [child, parent] of shared.parents) {
    if (parent === session) endRun(link, shared, child, outcome === 'stopped' ? outcome : 'unknown');
  }
  link.emit(session, { type: 'end', outcome, run });
}

/** Reads one connection's chunks. The reader returns false once the run has ended or waits for the user. */
export function chunkReader(
  link: Link,
  shared: Shared,
): (session: string, chunk: Loose<Chunk>, isReplay: boolean) => boolean {
  /** Questions and steps have no ids, so they are counted. A replay counts to the same numbers. */
  const counts = new Map<string, number>();
  const count = (key: string): number => counts.set(key, (counts.get(key) ?? 0) + 1).get(key)!;

  return function read(session, { type, runId: run, payload = {} }, isReplay) {
    const { toolCallId: call = '', toolName: tool = '', output } = payload;
    const emit = (signal: Signal): void => link.emit(session, { ...signal, run, replayed: isReplay || undefined });
    const end = (outcome: RunEnding): false => (endRun(link, shared, session, outcome, run), false);
    const usage: Signal = { type: 'usage', input: output?.usage?.inputTokens, output: output?.usage?.outputTokens };
    // Calls made together are answered together, when the last of them has ended.
    const batched = counts.get(session)! > 1;

    switch (type) {
      case 'start':
        link.emit(session, { type, run, joined: isReplay });
        break;
      case 'step-start':
        counts.delete(session);
        emit({ type: 'info', model: payload.modelId });
        emit({ type: 'phase', phase: 'waiting' });
        break;
      case 'reasoning-start':
      case 'reasoning-delta':
        emit({ type: 'phase', phase: 'reasoning' });
        break;
      case 'text-start':
      case 'text-delta':
        emit({ type: 'phase', phase: 'output' });
        break;
      case 'tool-call-input-streaming-start':
        emit({ type: 'call', call, tool });
        break;
      case 'tool-call':
        count(session);
        emit({ type: 'tool', call, tool });
        // The replay has told again of the thoughts before a call that is known to be running.
        if (isReplay) emit({ type: 'phase', phase: 'waiting' });
        break;
      case 'tool-call-approval':
      case 'tool-call-suspended':
        shared.asks.set(call, `${call} ${type} ${count(call)}`);
        emit({ type: 'ask', id: shared.asks.get(call)!, call, tool });
        return false;
      case 'tool-call-resumed':
        emit({
          type: 'answer',
          id: shared.asks.get(call) ?? '',
          decision: call === shared.declined ? 'denied' : 'granted',
        });
        shared.asks.delete(call);
        break;
      case 'tool-output': {
        const child = `${session}/${call}`;
        if (output?.type === 'start' && output.from === 'AGENT') {
          shared.parents.set(child, session);
          link.emit(child, { type: 'info', parent: session });
        }
        if (output && shared.parents.has(child)) read(child, output, isReplay);
        else emit({ type: 'beat' });
        break;
      }
      case 'tool-result':
      case 'tool-error':
        if (payload.preliminary) break;
        emit({ type: 'result', call, outcome: type === 'tool-error' || payload.isError ? 'failed' : 'ok', batched });
        break;
      case 'tool-output-denied':
        emit({ type: 'result', call, outcome: 'denied' });
        break;
      case 'step-finish':
        emit({ ...usage, id: `${count(`${run}`)}` });
        break;
      case 'tool-call-delta':
        emit({ type: 'beat' });
        break;
      case 'tripwire':
        if (!payload.retry) return end('failed');
        emit({ type: 'retry' });
        break;
      case 'abort':
        return end('stopped');
      case 'error':
        return end('failed');
      case 'finish':
        emit({ ...usage, total: true });
        return end(/error|tripwire/.test(payload.stepResult?.reason ?? '') ? 'failed' : 'completed');
    }
    return true;
  };
}
