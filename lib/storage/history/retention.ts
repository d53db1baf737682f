import type { RunSummary } from '../../model/timeline';
import { announceChange } from './changes';
import { database, write, type RunRecord } from './database';
import { deleteRuns } from './runs';

const DAY_MS = 24 * 3600_000;
/** Recording waits while a transaction runs, so each is kept short. */
const SESSIONS_AT_ONCE = 50;

/** Only a whole number of days expires anything; 0 is for ever. */
function cutoffOf(days: number, now: number): number {
  return Number.isInteger(days) && days >= 1 ? now - days * DAY_MS : -Infinity;
}

/** Whether keeping history for `days` deletes sooner than keeping it for `than`. */
export function isShorter(days: number, than: number): boolean {
  return cutoffOf(days, 0) > cutoffOf(than, 0);
}

export function isExpired({ startedAt, durationMs }: RunSummary, days: number, now = Date.now()): boolean {
  return startedAt + durationMs < cutoffOf(days, now);
}

const isDue = (run: RunSummary, days: number, now: number): boolean =>
  run.outcome !== 'running' && isExpired(run, days, now);

/** The runs that ended more than `days` ago, oldest first. */
export async function expiredRuns(days: number, now = Date.now()): Promise<RunRecord[]> {
  const begunBefore = IDBKeyRange.upperBound(cutoffOf(days, now), true);
  const old = await (await database()).getAllFromIndex('runs', 'startedAt', begunBefore);
  return old.filter((run) => isDue(run, days, now));
}

/** Deletes the expired runs, and each session that is left with none. */
export async function applyRetention(days: number, now = Date.now()): Promise<void> {
  const expired = [...Map.groupBy(await expiredRuns(days, now), ({ session }) => session)];
  while (expired.length > 0) {
    const batch = expired.splice(0, SESSIONS_AT_ONCE);
    await write(async (tx) => {
      for (const [key, runs] of batch) {
        // A long run can begin between two expired ones, and end after the cutoff.
        await deleteRuns(tx, key, runs[0]!.startedAt, runs.at(-1)!.startedAt, (run) => isDue(run, days, now));
      }
    });
    announceChange();
  }
}
