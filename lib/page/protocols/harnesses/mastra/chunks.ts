import type { Loose } from '../../../../model/json';
import type { Link, RunWriter } from '../../protocol';

export interface Chunk {
  type: string;
  from: string;
  runId: string;
  payload: {
    toolCallId: string;
    toolName: string;
    providerExecuted: boolean;
    modelId: string;
    isError: boolean;
    result: unknown;
    preliminary: boolean;
    retry: boolean;
    text: string;
    stepResult: { reason: string };
    /** A step's counts, or a chunk of a subagent's stream. */
    output: Chunk & { usage: { inputTokens: number; outputTokens: number; cachedInputTokens: number } };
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

const IGNORED =
  /^(data-|background-|workflow-|routing-)|-(end|signature|metadata)$|^(text-start|raw|source|file|object|object-result|watch)$/;

/** Ends a session's run, and those of the subagents that it leaves behind. */
export function endRun(link: Link, shared: Shared, run: RunWriter, word: string | undefined): void {
  shared.parents.delete(run.id);
  for (const [child, parent] of shared.parents) {
    if (parent === run.id) endRun(link, shared, link.run(child), word === 'abort' ? word : undefined);
  }
  run.end(word);
}

/** Reads one connection's chunks. */
export function chunkReader(link: Link, shared: Shared): (session: RunWriter, chunk: Loose<Chunk>) => void {
  /** Questions and steps have no ids, so they are counted. A replay counts to the same numbers. */
  const counts = new Map<string, number>();
  const count = (key: string): number => counts.set(key, (counts.get(key) ?? 0) + 1).get(key)!;

  return function read(session, { type = '', runId, payload = {} }): void {
    const { toolCallId: call = '', toolName: tool, output } = payload;
    const run = runId ? session.with({ run: runId }) : session;
    const usage = {
      input: output?.usage?.inputTokens,
      output: output?.usage?.outputTokens,
      cached: output?.usage?.cachedInputTokens,
    };

    switch (type) {
      case 'start':
        return void run.start({ joined: run.isReplayed });
      case 'step-start':
        run.model(payload.modelId);
        return run.phase('waiting');
      case 'reasoning-start':
      case 'reasoning-delta':
        return run.phase('reasoning');
      case 'text-delta':
        return run.text(payload.text);
      case 'tool-call-input-streaming-start':
        return run.call(call, tool);
      case 'tool-call-delta':
        return run.beat();
      case 'tool-call':
        return payload.providerExecuted ? run.running(call, tool, 'provider') : run.written(call, tool);
      case 'tool-call-approval':
      case 'tool-call-suspended':
        shared.asks.set(call, `${call}/${type}/${count(call)}`);
        return run.ask(shared.asks.get(call)!, { call, tool });
      case 'tool-call-resumed':
        run.answer(shared.asks.get(call) ?? '', call === shared.declined ? 'denied' : 'granted');
        return void shared.asks.delete(call);
      case 'tool-output': {
        const child = `${session.id}/${call}`;
        if (output?.type === 'start' && output.from === 'AGENT') {
          shared.parents.set(child, session.id);
          link.run(child).follow().parent(session.id);
        }
        return output && shared.parents.has(child) ? read(link.run(child), output) : run.beat();
      }
      case 'tool-result':
      case 'tool-error':
        if (payload.preliminary) return;
        return run.result(call, {
          failed: type === 'tool-error' || payload.isError === true,
          output: payload.result,
          batched: true,
        });
      case 'tool-output-denied':
        return run.result(call, { outcome: 'denied' });
      case 'step-finish':
        return run.usage({ ...usage, id: `${count(`${runId}`)}` });
      case 'tripwire':
        return payload.retry ? run.retry() : endRun(link, shared, run, type);
      case 'abort':
      case 'error':
        return endRun(link, shared, run, type);
      case 'finish':
        run.usage({ ...usage, total: true });
        // A stream also finishes when its run is suspended for the user.
        return run.isAsking ? undefined : endRun(link, shared, run, payload.stepResult?.reason ?? 'stop');
      default:
        if (!IGNORED.test(type)) link.unknown(type);
    }
  };
}
