import { LIMITS } from './limits';
import type { Signal, ToolOutcome } from './signal';
import { approvalSpan, batchedSpan, phaseSpan, toolSpan } from './spans';
import { isWait, type Moment, type OpenAsk, type OpenCall, type OpenPhase, type OpenRun } from './state';
import type { Span } from './timeline';

const UNNAMED_TOOL = 'tool';

export function remember(ids: string[], id: string): string[] {
  return [...ids.slice(1 - LIMITS.rememberedIds), id];
}

/**
 * Applies a signal within a run, and returns the spans that it closed. `run` is the reducer's own shallow copy: its
 * fields are reassigned, and nothing that they point to is changed.
 */
export function advance(run: OpenRun, signal: Signal, now: Moment): Span[] {
  const closed: Span[] = [];
  const isBusy = (): boolean => run.asks.length > 0 || run.calls.some((call) => call.start);
  const isSettled = (kind: string, id: string): boolean => run.settled.includes(`${kind} ${id}`);
  const settle = (kind: string, id: string): void => void (run.settled = remember(run.settled, `${kind} ${id}`));
  const callOf = (id: string | undefined): OpenCall | undefined => run.calls.find((call) => call.id === id);

  function enter(next?: Omit<OpenPhase, 'since'>): void {
    const { phase } = run;
    if (next && next.kind !== 'call' && phase?.kind === next.kind && phase.attempt === next.attempt) return;
    const since = Math.max(now.at, phase?.since ?? 0);
    if (phase && since > phase.since) closed.push(phaseSpan(run, phase, since));
    if (!isWait(phase?.kind)) run.waitingSince = since;
    run.phase = next && { ...next, since };
  }

  function putCall(call: OpenCall): void {
    if (callOf(call.id)) run.calls = run.calls.map((other) => (other.id === call.id ? call : other));
    else if (run.calls.length < LIMITS.openCalls) run.calls = [...run.calls, call];
  }

  function closeAsk(ask: OpenAsk): void {
    closed.push(approvalSpan(run, ask, now));
    run.answeredAt = now.at;
    run.asks = run.asks.filter((other) => other !== ask);
    settle('ask', ask.id);
  }

  function closeCall(call: OpenCall, outcome: ToolOutcome, durationMs?: number, batched?: boolean): void {
    run.asks.filter((ask) => ask.call === call.id).forEach(closeAsk);
    const span = toolSpan(run, call, now, outcome, durationMs);
    closed.push(batched ? batchedSpan(span) : span);
    run.calls = run.calls.filter((other) => other.id !== call.id);
    settle('call', call.id);
    run.endedCalls++;
  }

  switch (signal.type) {
    case 'phase':
      // While a tool or a person has the turn, the model is not being waited for.
      enter(signal.phase === 'waiting' && isBusy() ? undefined : { kind: signal.phase });
      break;
    case 'retry':
      enter({ kind: 'retry', attempt: signal.attempt });
      break;
    case 'call':
      if (callOf(signal.call) || (signal.replayed && isSettled('call', signal.call))) break;
      putCall({ id: signal.call, tool: signal.tool });
      enter({ kind: 'call', tool: signal.tool });
      break;
    case 'tool': {
      const call = callOf(signal.call);
      if (call ? call.start : isSettled('call', signal.call)) break;
      if (run.asks.some((ask) => ask.call === signal.call)) break;
      putCall({ id: signal.call, tool: signal.tool ?? call?.tool ?? UNNAMED_TOOL, start: now });
      enter();
      break;
    }
    case 'result': {
      const { call: id, tool } = signal;
      const call = callOf(id) ?? (tool === undefined || isSettled('call', id) ? undefined : { id, tool });
      if (!call) break;
      if (run.phase?.kind === 'call' && !call.start) enter();
      closeCall(call, signal.outcome, signal.durationMs, signal.batched);
      break;
    }
    case 'ask': {
      const { id, call } = signal;
      const isRepeat = isSettled('ask', id) || run.asks.some((ask) => ask.id === id);
      if (isRepeat || run.asks.length >= LIMITS.openCalls) break;
      const tool = callOf(call)?.tool ?? signal.tool;
      if (call !== undefined) putCall({ id: call, tool: tool ?? UNNAMED_TOOL });
      run.asks = [...run.asks, { id, call, tool, start: now }];
      enter();
      break;
    }
    case 'answer': {
      const ask = run.asks.find(({ id }) => id === signal.id);
      if (!ask) break;
      closeAsk(ask);
      const call = callOf(ask.call);
      if (call && signal.decision === 'denied') closeCall(call, 'denied');
      const isCleared = signal.decision === 'granted' && !run.asks.some((other) => other.call === ask.call);
      if (call && isCleared) putCall({ ...call, start: now });
      break;
    }
    case 'usage': {
      if (signal.id !== undefined && isSettled('usage', signal.id)) break;
      if (signal.id !== undefined) settle('usage', signal.id);
      const add = (sum: number | undefined, count: number | undefined): number | undefined =>
        count === undefined ? sum : count + (signal.total ? 0 : (sum ?? 0));
      run.inputTokens = add(run.inputTokens, signal.input);
      run.outputTokens = add(run.outputTokens, signal.output);
      break;
    }
  }

  if (!run.phase && !isBusy()) enter({ kind: 'waiting' });
  for (const { startMs, durationMs } of closed) {
    run.reachedAt = Math.max(run.reachedAt, run.startedAt + (startMs ?? 0) + durationMs);
  }
  return closed;
}
