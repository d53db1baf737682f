// Which run a fact is about, where no id says.
import { isStep, timeOf, type Stamped } from '../signal';
import type { RunState } from '../state';
import { hasEnded, isOver } from './endings';

/** A run that stopped, or was lost, this recently may be the one that is now heard of under another name. */
const RECENT_MS = 60_000;
/** Two pages time the beginning of one run a little differently. */
const SLACK_MS = 1000;

/** Whether a fact is about its session's latest `run`, though none of that run's ids is on it. */
export function belongsTo(run: RunState, signal: Stamped): boolean {
  const { type, run: id, replayed, reportedAt } = signal;
  const isAnother = id !== undefined && run.id !== undefined && type !== 'name' && run.finish !== 'yields';
  if (run.end || isAnother || type === 'prompt') return false;
  if (signal.type === 'state') return signal.at - signal.ageMs <= run.activeAt + SLACK_MS;

  const isRecent = timeOf(signal) - run.activeAt < RECENT_MS;
  if (signal.type === 'start')
    return signal.joined ? isRecent || !isOver(run) : !isOver(run) && (isRecent || !run.lost);
  if (!replayed) return isRecent || !isOver(run);
  // History tells of earlier runs too.
  if (reportedAt === undefined) return id === undefined;
  return timeOf(signal) >= run.startedAt || (id === undefined && type === 'ask');
}

/** Whether a step shows an agent at work. A result or an answer may only be what is left of an earlier run. */
export function isWork(signal: Stamped): boolean {
  if (signal.type === 'phase') return signal.phase !== 'waiting' || signal.run !== undefined;
  return (
    isStep(signal) && signal.type !== 'result' && signal.type !== 'answer' && !(signal.type === 'tool' && signal.all)
  );
}

/** After an end, a wire may go on for this long with what was already on its way. */
const STRAGGLE_MS = 2000;

/** Whether work that is told after a run's end is new, and not a part of that run which came late. */
export function isAfterEnd(run: RunState, signal: Stamped, isOnItsReply: boolean): boolean {
  const isNewCall = signal.type !== 'phase' && signal.type !== 'retry';
  const isAtOnce = !hasEnded(run) || (run.end!.outcome === 'completed' && (isOnItsReply || isNewCall));
  return !signal.replayed && timeOf(signal) > run.activeAt + (isAtOnce ? 0 : STRAGGLE_MS);
}
