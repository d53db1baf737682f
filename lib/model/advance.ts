// What one signal does to a run. A tab's live state and history are both made by this.
import { LIMITS } from './limits';
import { INFERRED, isStep, type Addressed, type Signal } from './signal';
import { approvalSpan, phaseSpan, toolSpan, type CallEnding } from './spans';
import { isWait, type Moment, type OpenAsk, type OpenCall, type OpenPhase, type OpenRun } from './state';
import type { Span } from './timeline';
import { added, largest } from './usage';

const UNNAMED_TOOL = 'tool';

/**
 * Applies a signal and returns the spans that it closed; an `end` only moves the run's clock. The fields of `run` are
 * reassigned and nothing that they point to is changed, so a shallow copy keeps the earlier state.
 */
export function advance(run: OpenRun, signal: Addressed, moment: Moment): Span[] {
  if (signal.inferred || signal.protocol === INFERRED) run.inferred = true;
  const touch = (): void => void (run.activeAt = Math.max(run.activeAt, moment.at));
  switch (signal.type) {
    case 'usage':
      if (signal.total) run.usageTotal = largest(run.usageTotal, signal);
      else run.usage = added(run.usage, signal);
      return [];
    case 'beat':
      if (signal.keepalive) run.keepalive = { at: moment.at, everyMs: run.keepalive && moment.at - run.keepalive.at };
      if (signal.keepalive || run.paused) return [];
      run.lost = undefined;
      touch();
      return [];
    case 'lost':
      if (!run.lost && !run.paused) touch();
      [run.lost, run.lostAt] = [true, run.activeAt];
      return [];
    case 'pause':
      if (!run.lost && !run.paused?.outcome) touch();
      run.paused = { forMs: signal.forMs, outcome: signal.outcome, attempt: signal.attempt };
      return [];
    case 'end':
      // A run that had finished ended then, and one whose end was missed gets no invented time.
      if (!run.paused?.outcome && !(signal.outcome === 'unknown' && (run.lost || run.paused))) touch();
      return [];
  }
  if (!isStep(signal) && signal.type !== 'start') return [];

  // A back-off is known for one only when the next attempt comes, and began when the last one failed.
  const now = run.paused && signal.type === 'retry' ? { at: run.activeAt } : moment;
  const spans = step(run, signal, now);
  run.lost = run.lostAt = run.paused = undefined;
  touch();
  return spans;
}

function step(run: OpenRun, signal: Signal, now: Moment): Span[] {
  const closed: Span[] = [];
  const isBusy = (): boolean => run.asks.length > 0 || run.calls.some((call) => call.start);
  const callOf = (id: string | undefined): OpenCall | undefined => run.calls.find((call) => call.id === id);

  function enter(next?: Omit<OpenPhase, 'since'>, at = now.at): void {
    const { phase } = run;
    if (next && next.kind !== 'call' && phase?.kind === next.kind && phase.attempt === next.attempt) return;
    const since = Math.max(at, phase?.since ?? 0);
    if (phase && since > phase.since) closed.push(phaseSpan(run, phase, since));
    if (!isWait(phase?.kind)) run.waitingSince = since;
    run.phase = next && { ...next, since };
  }

  function putCall(call: OpenCall): void {
    if (callOf(call.id)) run.calls = run.calls.map((other) => (other.id === call.id ? call : other));
    else if (run.calls.length < LIMITS.openCalls) run.calls = [...run.calls, call];
  }

  function changeCalls(flag: 'tentative' | 'awaited', change: (call: OpenCall) => Partial<OpenCall>): void {
    if (run.calls.some((call) => call[flag]))
      run.calls = run.calls.map((call) => (call[flag] ? { ...call, ...change(call) } : call));
  }
  const interrupt = ({ start }: OpenCall): Partial<OpenCall> =>
    start ? { start: undefined, seemed: { from: start, to: now.at } } : {};
  const startTentative = (): void => changeCalls('tentative', () => ({ start: now, seemed: undefined }));
  /** Calls that are written from now on were not made together with the earlier ones. */
  const endBatch = (): void =>
    changeCalls('tentative', ({ start, seemed }) => ({
      tentative: undefined,
      start: start ?? seemed?.from,
      seemed: undefined,
    }));

  function closeAsk(ask: OpenAsk, end = now): void {
    closed.push(approvalSpan(run, ask, end));
    run.asks = run.asks.filter((other) => other !== ask);
  }

  function closeCall(call: OpenCall, ending: CallEnding, end = now): void {
    for (const ask of run.asks) if (ask.call === call.id) closeAsk(ask, end);
    closed.push(toolSpan(run, call, end, ending));
    run.calls = run.calls.filter((other) => other.id !== call.id);
    run.endedCalls++;
  }

  switch (signal.type) {
    case 'start': {
      const { open } = signal;
      if (!open || run.lostAt === undefined) break;
      const end = { at: run.lostAt };
      enter(undefined, end.at);
      for (const ask of run.asks) if (!open.includes(ask.id)) closeAsk(ask, end);
      for (const call of run.calls) if (!open.includes(call.id)) closeCall(call, { outcome: 'unknown' }, end);
      break;
    }
    case 'phase':
      endBatch();
      if (signal.phase === 'reasoning' || signal.phase === 'output') changeCalls('awaited', interrupt);
      // While a tool or a person has the turn, the model is not being waited for.
      enter(signal.phase === 'waiting' && isBusy() ? undefined : { kind: signal.phase });
      break;
    case 'retry':
      enter({ kind: 'retry', attempt: signal.attempt });
      break;
    case 'call': {
      const { call: id, tool = UNNAMED_TOOL } = signal;
      if (callOf(id)) break;
      changeCalls('tentative', interrupt);
      putCall({ id, tool });
      enter({ kind: 'call', tool });
      break;
    }
    case 'tool': {
      const { call: id, tentative, awaited } = signal;
      const call = callOf(id);
      const isKnown = call?.start && (tentative || !call.tentative);
      if (isKnown && awaited) putCall({ ...call, awaited });
      if (isKnown || run.asks.some((ask) => ask.call === id)) break;
      if (tentative) startTentative();
      putCall({ id, tool: signal.tool ?? call?.tool ?? UNNAMED_TOOL, start: now, tentative, awaited });
      enter();
      break;
    }
    case 'result': {
      const { call: id, tool } = signal;
      const call = callOf(id) ?? (tool === undefined ? undefined : { id, tool });
      if (!call) break;
      if (run.phase?.kind === 'call' && !call.start && !call.seemed) enter();
      endBatch();
      closeCall(call, signal);
      break;
    }
    case 'ask': {
      const { id, call, question, vague } = signal;
      if (vague && run.asks.length > 0) break;
      if (run.asks.some((ask) => ask.id === id) || run.asks.length >= LIMITS.openCalls) break;
      const tool = callOf(call)?.tool ?? signal.tool;
      if (run.phase?.kind === 'call') startTentative();
      if (call !== undefined) putCall({ id: call, tool: tool ?? UNNAMED_TOOL });
      const replaced = run.asks.find((ask) => ask.vague);
      run.asks = [
        ...run.asks.filter((ask) => ask !== replaced),
        { id, call, tool, question, vague, start: replaced?.start ?? now },
      ];
      enter();
      break;
    }
    case 'answer': {
      const ask = run.asks.find(({ id }) => id === signal.id);
      if (!ask) break;
      closeAsk(ask);
      const call = callOf(ask.call);
      if (call && signal.decision === 'denied') closeCall(call, { outcome: 'denied' });
      const isCleared = signal.decision === 'granted' && !run.asks.some((other) => other.call === ask.call);
      if (call && isCleared) putCall({ ...call, start: now });
      break;
    }
  }
  if (!run.phase && !isBusy()) enter({ kind: 'waiting' });
  return closed;
}
