// An import is many transactions. Each notes what it changed, so that a cancel, a failure or a closed tab changes nothing.
import { compact } from '../../model/spans';
import { announceChange } from './changes';
import { database, RUN_STORES, under, write, type Change, type RunRecord, type Writing } from './database';
import { recount, removeRuns, sumOfBytes } from './runs';

/** Held by the page that is importing. The browser lets go of it if that page closes. */
export const IMPORT_LOCK = 'import';

/** A run's records in each of `RUN_STORES`. */
export function copyOfRun(tx: Writing, { session, startedAt }: RunRecord): Promise<object[][]> {
  return Promise.all(RUN_STORES.map((name) => tx.objectStore(name).getAll(under(session, startedAt))));
}

/** Waits for any import that is under way, and takes it back if its page closed before it had finished. */
export function undoAbandonedImport(): Promise<void> {
  return navigator.locks.request(IMPORT_LOCK, async () => {
    if ((await (await database()).count('undo')) === 0) return;
    await undoChanges();
    announceChange();
  });
}

/** Takes back the noted changes, the latest first. Call it while holding `IMPORT_LOCK`. */
export async function undoChanges(): Promise<void> {
  async function undoLatest(tx: Writing): Promise<boolean> {
    const latest = await tx.objectStore('undo').openCursor(null, 'prev');
    if (latest) await Promise.all([latest.delete(), ...latest.value.map((change) => undo(tx, change))]);
    return latest !== null;
  }
  while (await write(undoLatest));
}

/** What was recorded, renamed or deleted since the change stays as it is. */
async function undo(tx: Writing, { before, after, written, replaced }: Change): Promise<void> {
  const { key } = after;
  const sessions = tx.objectStore('sessions');
  const now = await sessions.get(key);
  if (!now) return;

  const bytesAt = new Map(written);
  const isAsWritten = ({ startedAt, bytes }: RunRecord): boolean => bytesAt.get(startedAt) === bytes;
  const removed = written[0] ? await removeRuns(tx, key, written[0][0], written.at(-1)![0], isAsWritten) : [];
  const restored = replaced.filter(({ by }) => removed.some(({ startedAt }) => startedAt === by));
  for (const { records } of restored) {
    await Promise.all(
      RUN_STORES.flatMap((name, index) => records[index]!.map((each) => tx.objectStore(name).put(each as never))),
    );
  }
  const runs = restored.map(({ records }) => records[RUN_STORES.indexOf('runs')]![0] as RunRecord);
  const left = await recount(tx, key, runs.length - removed.length, sumOfBytes(runs) - sumOfBytes(removed));
  if (!left || !before) return;

  const isUntouched = JSON.stringify(now) === JSON.stringify(after);
  const labels = (['name', 'title', 'isTitleImported', 'parentId'] as const)
    .filter((field) => now[field] === after[field])
    .map((field) => [field, before[field]]);
  await sessions.put(isUntouched ? before : compact({ ...left, ...Object.fromEntries(labels) }));
}
