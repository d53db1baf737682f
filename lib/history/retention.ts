import { announceChange } from './changes';
import { database, write, type RunRecord } from './database';
import { removeSession } from './edit';
import { deleteRuns } from './runs';

const DAY_MS = 24 * 3600_000;
/** Recording waits while a transaction runs, so each is kept short. */
const SESSIONS_AT_ONCE = 50;

/** The runs that ended more than `days` ago, oldest first. Only a whole number of days expires any; 0 is for ever. */
export async function expiredRuns(days: number, now = Date.now()): Promise<RunRecord[]> {
  if (!Number.isInteger(days) || days < 1) return [];
  const cutoff = now - days * DAY_MS;
  const old = await (await database()).getAllFromIndex('runs', 'startedAt', IDBKeyRange.upperBound(cutoff, true));
  return old.filter(({ startedAt, durationMs, outcome }) => outcome !== 'running' && startedAt + durationMs < cutoff);
}

/** Deletes the expired runs, and each session that is left with none. */
export async function applyRetention(days: number, now = Date.now()): Promise<void> {
  const expired = [...Map.groupBy(await expiredRuns(days, now), ({ session }) => session)];
  while (expired.length > 0) {
    const batch = expired.splice(0, SESSIONS_AT_ONCE);
    await write(async (tx) => {
      for (const [key, runs] of batch) {
        await deleteRuns(tx, key, runs[0]!.startedAt, runs.at(-1)!.startedAt);
        if (!(await tx.objectStore('sessions').count(key))) await removeSession(tx, key);
      }
    });
    announceChange();
  }
}
