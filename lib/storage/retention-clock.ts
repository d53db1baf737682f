// Retention deletes by age, so a clock that is set ahead would erase history. Nothing in the browser can tell such a
// clock from a long absence, so a jump ages no run until the browser has been in use for as long as the jump was.
import { storage } from 'wxt/utils/storage';

const HOUR_MS = 3600_000;
/** While the browser runs, the clock is read at least daily. */
const LONGEST_STEP_MS = 36 * HOUR_MS;

interface Jump {
  from: number;
  to: number;
  /** How much more use it takes to believe it. */
  waitMs: number;
}

export interface ClockLog {
  readAt: number;
  /** Those not yet believed, the latest first. */
  jumps: Jump[];
}

const stored = storage.defineItem<ClockLog>('local:retentionClock');

/** The log after reading the clock at `now`. A clock that was set back undoes the jumps that lie ahead of it. */
export function advance({ readAt, jumps }: ClockLog, now: number): ClockLog {
  const step = now - readAt;
  const used = Math.min(Math.max(step, 0), LONGEST_STEP_MS);
  const doubted = jumps
    .map(({ from, to, waitMs }) => ({ from, to: Math.min(to, now), waitMs: Math.min(waitMs, now - from) - used }))
    .filter(({ waitMs }) => waitMs > 0);
  if (step > LONGEST_STEP_MS) doubted.unshift({ from: readAt, to: now, waitMs: step });
  return { readAt: now, jumps: doubted };
}

/** The time to count `days` back from, so that the count leaves out the jumps that it crosses. */
export function believedTime({ readAt, jumps }: ClockLog, days: number): number {
  return jumps.reduce((time, { from, to }) => (to > time - days * 24 * HOUR_MS ? time - (to - from) : time), readAt);
}

/** The log as of now. `lastActiveAt` begins one, where history is older than the log. */
export async function readClock(lastActiveAt?: number): Promise<ClockLog> {
  const now = Date.now();
  return advance((await stored.getValue()) ?? { readAt: lastActiveAt ?? now, jumps: [] }, now);
}

/** Every open page hears of a write, so it is done at most hourly. */
export async function saveClock(log: ClockLog): Promise<void> {
  const before = await stored.getValue();
  if (!before || Math.abs(log.readAt - before.readAt) >= HOUR_MS) await stored.setValue(log);
}
