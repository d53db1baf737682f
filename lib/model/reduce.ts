import { advance, remember } from './advance';
import type { RunEnding, Stamped } from './signal';
import { openSpans, summaryOf } from './spans';
import type { Moment, OpenRun, SessionState } from './state';
import type { RunSummary, Span } from './timeline';

/** What one signal did. `spans` were closed by it, and belong to the run that `ended`, or else to the open one. */
export interface Step {
  /** The same object as before if the signal was ignored. */
  state: SessionState;
  spans: Span[];
  ended?: RunSummary;
  /** The `startedAt` of a run that turned out not to be one. */
  withdrawn?: number;
}

/** The one pure function behind every view. */
export function reduce(before: SessionState | undefined, signal: Stamped): Step {
  const state = before ?? { id: signal.session, protocol: signal.protocol, known: [] };
  const step = isRepeat(state, signal) ? undefined : apply(state, signal);
  if (!step) return { state, spans: [] };
  const { source, seq, reportedAt } = signal;
  const latest = reportedAt === undefined ? state.reportedAt : Math.max(reportedAt, state.reportedAt ?? 0);
  return { ...step, state: { ...step.state, reportedAt: latest, applied: { source, seq } } };
}

function isRepeat({ applied, reportedAt = 0, run }: SessionState, signal: Stamped): boolean {
  if (applied?.source === signal.source && signal.seq <= applied.seq) return true;
  if (!signal.replayed || (signal.reportedAt ?? Infinity) >= reportedAt) return false;
  // Live frames can overtake the history that fills a gap, so old news may still resume the run or close what is open.
  if (signal.type === 'result') return !run?.calls.some(({ id }) => id === signal.call);
  return signal.type !== 'start' && signal.type !== 'answer';
}

function apply(state: SessionState, signal: Stamped): Step | undefined {
  const { run } = state;
  switch (signal.type) {
    case 'view':
      return undefined;
    case 'info': {
      const model = signal.model ?? state.model;
      const parentId = signal.parent === state.id ? state.parentId : (signal.parent ?? state.parentId);
      if (model === state.model && parentId === state.parentId) return undefined;
      return { state: { ...state, model, parentId }, spans: [] };
    }
    case 'prompt': {
      const key = signal.id === undefined ? undefined : `prompt ${signal.id}`;
      if ((key && state.known.includes(key)) || (signal.queued && run && !run.lost)) return undefined;
      return begin({ ...state, known: key ? remember(state.known, key) : state.known }, signal);
    }
    case 'start':
      return start(state, signal);
    default: {
      const isAnotherRun = signal.run !== undefined && signal.run !== run?.id && (run?.id || signal.replayed);
      return run && !isAnotherRun ? within(state, run, signal) : undefined;
    }
  }
}

function start(state: SessionState, signal: Stamped): Step | undefined {
  const { run } = state;
  if (signal.run === undefined || signal.run === run?.id) {
    if (!run) return begin(state, signal);
    const resumed = { ...run, lost: undefined, paused: undefined };
    return run.lost || run.paused ? { state: { ...state, run: resumed }, spans: [] } : undefined;
  }
  const key = `run ${signal.run}`;
  if (state.known.includes(key)) return undefined;
  const named = { ...state, known: remember(state.known, key) };
  if (run && run.id === undefined) return within(named, { ...run, id: signal.run }, signal);
  return begin(named, signal);
}

function begin(state: SessionState, signal: Stamped): Step {
  const { reportedAt, replayed } = signal;
  const isBackdated = signal.type === 'start' && signal.backdated;
  const wanted =
    (replayed || isBackdated) && reportedAt !== undefined
      ? Math.min(reportedAt, signal.at)
      : signal.at - ((signal.type === 'prompt' && signal.agoMs) || 0);
  const { lost, paused } = state.run ?? {};
  const step = state.run
    ? finish(state, state.run, paused?.outcome ?? 'unknown', {
        at: lost || paused || replayed ? 0 : wanted,
        unseen: true,
      })
    : { state, spans: [] };
  // A run is stored under its start, so runs that arrive in one burst are kept a millisecond apart.
  const previous = step.state.last?.startedAt ?? -Infinity;
  const at = wanted <= previous && previous - wanted < 1000 ? previous + 1 : wanted;
  const run: OpenRun = {
    id: signal.run,
    startedAt: at,
    activeAt: at,
    reachedAt: at,
    waitingSince: at,
    skew: replayed || reportedAt === undefined ? undefined : at - reportedAt,
    phase: { kind: 'waiting', since: at },
    calls: [],
    asks: [],
    endedCalls: 0,
    settled: [],
    joined: (signal.type === 'start' && signal.joined) || undefined,
  };
  return { ...step, state: { ...step.state, run } };
}

function within(state: SessionState, before: OpenRun, signal: Stamped): Step | undefined {
  if (signal.type === 'withdraw')
    return { state: { ...state, run: undefined }, spans: [], withdrawn: before.startedAt };
  if (signal.type === 'lost' && before.lost) return undefined;
  if (signal.type === 'lost' && before.paused) {
    const { outcome } = before.paused;
    if (outcome) return finish(state, before, outcome, { at: 0, unseen: true });
    return { state: { ...state, run: { ...before, lost: true } }, spans: [] };
  }
  if (signal.type === 'beat' && signal.keepalive) {
    const keepalive = { at: signal.at, everyMs: before.keepalive && signal.at - before.keepalive.at };
    return { state: { ...state, run: { ...before, keepalive } }, spans: [] };
  }

  const paused =
    signal.type === 'pause' ? { forMs: signal.forMs, outcome: signal.outcome, attempt: signal.attempt } : undefined;
  const run = { ...before, lost: signal.type === 'lost' || undefined, paused };
  if (signal.reportedAt !== undefined && !signal.replayed) {
    run.skew = Math.min(run.skew ?? Infinity, signal.at - signal.reportedAt);
  }
  const now = before.paused && signal.type === 'retry' ? { at: before.activeAt } : momentOf(run, signal);
  if (signal.type === 'end' && (signal.outcome !== 'completed' || run.asks.length === 0)) {
    const wasMissed = before.lost && signal.outcome === 'unknown';
    const step = finish(state, run, signal.outcome, wasMissed ? { at: 0, unseen: true } : now);
    if (!signal.replayed) return step;
    return { ...step, state: { ...step.state, last: { ...step.ended, replayed: true } } };
  }
  run.activeAt = Math.max(run.activeAt, now.at);
  const spans = advance(run, signal, now);
  return { state: { ...state, run }, spans };
}

function momentOf(run: OpenRun, signal: Stamped): Moment {
  const { at, reportedAt, replayed } = signal;
  // A server that lost a call makes up a time for its end.
  const isMadeUp = replayed && signal.type === 'result' && signal.outcome === 'unknown';
  if (reportedAt !== undefined && !isMadeUp) {
    return { at: Math.max(run.startedAt, Math.min(at, reportedAt + (run.skew ?? 0))), reportedAt };
  }
  return replayed ? { at: run.activeAt, unseen: true } : { at: Math.max(run.activeAt, at) };
}

/** Ends a run at `moment`, or at its last activity if that is later. */
function finish(state: SessionState, run: OpenRun, outcome: RunEnding, moment: Moment): Step & { ended: RunSummary } {
  const at = Math.max(run.activeAt, moment.at);
  // Only a stop is known to have cut a tool off. After any other ending, the tool's own was not seen.
  const spans =
    outcome === 'stopped'
      ? openSpans(run, { ...moment, at }, 'stopped')
      : openSpans(run, { at, unseen: true }, 'unknown');
  const reachedAt = Math.max(run.reachedAt, ...spans.map((span) => run.startedAt + span.startMs! + span.durationMs));
  const ended = summaryOf(state, { ...run, activeAt: at, reachedAt }, outcome);
  return { state: { ...state, run: undefined, last: ended }, spans, ended };
}
