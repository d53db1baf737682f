// A harness tells a run's whole history again at each reload. A fence keeps what was deleted, or done in a pause, out.
import { timeOf, type Stamped } from '../signal';
import type { RunSummary } from '../timeline';

/** A span of time from which nothing may be added. A deletion's is `from` 0. */
export interface Fence {
  from: number;
  to: number;
}

/** How far back history with no times may reach, in a run whose beginning is not known. */
const UNTIMED_MS = 24 * 3600_000;
const CLOSING_MS = 1000;

/** The fence that keeps a signal out. `run` is what history has of the signal's run. */
export function fenceOf(signal: Stamped, fences: Fence[], run?: RunSummary, now = Date.now()): Fence | undefined {
  const to = timeOf(signal);
  const isUntimed = signal.replayed && signal.reportedAt === undefined;
  // What is only about contact tells nothing of that time.
  if (isUntimed && run && ['lost', 'activity', 'info'].includes(signal.type)) return undefined;
  const from = !isUntimed ? to : run && !run.joined ? run.startedAt : to - UNTIMED_MS;
  return fences.find((fence) => {
    if (to < fence.from || from > fence.to) return false;
    // A pause's fence closes a moment after the pause, and one that ends in the future was left by a clock since set back.
    const isNew = signal.reportedAt === undefined ? !signal.backdated : !signal.snapshot && to > fence.to - CLOSING_MS;
    const isJustAfter = fence.from > 0 && isNew;
    return signal.replayed || (!isJustAfter && fence.to <= now);
  });
}
