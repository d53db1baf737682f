// A session as one tab sees it, signal by signal. This is what the overlay and the alerts show.
import { advance } from './advance';
import { belongsTo, timeOf } from './identity';
import { isStep, type RunEnding, type Stamped } from './signal';
import { lastSpans, summaryOf } from './spans';
import { newRun, type Moment, type OpenRun, type SessionState } from './state';
import type { RunSummary, Span } from './timeline';

/** What one signal did. `spans` were closed by it, and belong to the run that `ended`, or else to the open one. */
export interface Step {
  /** The same object as before if the signal was ignored. */
  state: SessionState;
  spans: Span[];
  ended?: RunSummary;
}

/** The run of a session that a signal goes on with, if any. */
export function runOf(state: SessionState | undefined, signal: Stamped): OpenRun | undefined {
  const run = state?.run ?? state?.resumable;
  return run && belongsTo(run, signal) ? run : undefined;
}

/** Whether a signal that goes on with no run begins one. A page names a run by its own id only while that is open. */
export function beginsRun(signal: Stamped): boolean {
  return signal.type === 'prompt' || signal.type === 'start' || (signal.local !== undefined && isStep(signal));
}

export function reduce(before: SessionState | undefined, signal: Stamped): Step {
  const state = before ?? { id: signal.session, protocol: signal.protocol };
  if (signal.type === 'info') {
    const model = signal.model ?? state.model;
    const parentId = signal.parent === state.id ? state.parentId : (signal.parent ?? state.parentId);
    return {
      state: model === state.model && parentId === state.parentId ? state : { ...state, model, parentId },
      spans: [],
    };
  }
  const run = signal.type === 'view' ? undefined : runOf(state, signal);
  if (run) return within(state, run, signal);
  if (!beginsRun(signal)) return { state, spans: [] };

  const earlier = state.run ? end(state, state.run, state.run.paused?.outcome ?? 'unknown') : { state, spans: [] };
  const isJoined = signal.type === 'start' ? signal.joined : signal.type !== 'prompt';
  const begun = newRun(timeOf(signal), isJoined || undefined);
  return { ...earlier, state: within({ ...earlier.state, run: begun, resumable: undefined }, begun, signal).state };
}

function within(state: SessionState, before: OpenRun, signal: Stamped): Step {
  const unchanged = { state, spans: [] };
  if (signal.type === 'withdraw') return { state: { ...state, run: undefined, resumable: undefined }, spans: [] };
  if (before === state.resumable && !isStep(signal) && signal.type !== 'start') {
    return signal.type === 'end' ? { state: { ...state, resumable: undefined }, spans: [] } : unchanged;
  }
  // Live frames can overtake the history that fills a gap.
  const isOld = signal.replayed && timeOf(signal) < (before.phase?.since ?? before.activeAt);
  if (isOld && (signal.type === 'phase' || signal.type === 'retry')) return unchanged;

  const names = [signal.local, signal.run].filter((id): id is string => id !== undefined && !before.ids.includes(id));
  const run = {
    ...before,
    id: before.id ?? signal.run,
    ids: names.length > 0 ? [...before.ids, ...names] : before.ids,
  };
  if (signal.type === 'start' && run.joined && !signal.joined) {
    [run.joined, run.startedAt] = [undefined, Math.min(run.startedAt, timeOf(signal))];
  }
  const moment = momentOf(run, signal);
  const spans = advance(run, signal, moment);

  if (signal.type === 'end') {
    const outcome = signal.outcome === 'unknown' ? (run.paused?.outcome ?? 'unknown') : signal.outcome;
    return end(state, run, outcome, moment.timing, signal.replayed);
  }
  if (run.paused?.outcome && (run.lost || run.paused.forMs === 0)) {
    const step = end(state, run, run.paused.outcome, moment.timing);
    return { ...step, state: { ...step.state, resumable: run } };
  }
  return { state: { ...state, run, resumable: undefined }, spans };
}

function momentOf({ startedAt, activeAt }: OpenRun, signal: Stamped): Moment {
  if (signal.reportedAt !== undefined) return { at: Math.max(startedAt, timeOf(signal)), timing: 'reported' };
  if (signal.replayed) return { at: activeAt };
  return { at: Math.max(activeAt, signal.at), timing: signal.late ? undefined : 'observed' };
}

function end(
  state: SessionState,
  run: OpenRun,
  outcome: RunEnding,
  timing?: Moment['timing'],
  replayed?: boolean,
): Step {
  const ended = summaryOf(run, outcome, state.model);
  const last = replayed ? { ...ended, replayed } : ended;
  return { state: { ...state, run: undefined, last }, spans: lastSpans(run, outcome, timing), ended };
}
