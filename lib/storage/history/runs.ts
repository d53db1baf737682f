import { compact } from '../../model/spans';
import type { RunSummary, SessionSummary, Span } from '../../model/timeline';
import { RUN_STORES, sessionKey, under, type RunRecord, type SessionRecord, type Writing } from './database';
import { readSpans, writePages } from './pages';
import { bytesOf, charge } from './usage';

export const sumOfBytes = (runs: RunRecord[]): number => runs.reduce((sum, { bytes }) => sum + bytes, 0);

/** Open spans change with every signal, so they are kept in the run's record and out of its pages. */
export function runRecordOf(session: string, run: RunSummary, spans: Span[]): RunRecord {
  const openSpans = spans.slice(spans.findLastIndex(({ open }) => !open) + 1);
  return { ...run, session, spanCount: spans.length - openSpans.length, openSpans, bytes: 0 };
}

/** What a run's record takes up, apart from its pages. */
export const ownBytes = (record: RunRecord | undefined): number => bytesOf(record && { ...record, bytes: 0 });

/**
 * Stores a run as it now stands, in place of any with the same start, and updates its session. Open `spans` come last.
 * `closedBefore` are those that its pages hold, if the caller knows, and `journalBytes` what its journal has gained.
 */
export async function putRun(
  tx: Writing,
  summary: SessionSummary,
  run: RunSummary,
  spans: Span[],
  { closedBefore, journalBytes = 0 }: { closedBefore?: Span[]; journalBytes?: number } = {},
): Promise<Span[]> {
  const session = sessionKey(summary);
  const { startedAt } = run;
  const runs = tx.objectStore('runs');
  const [stored, before, later] = await Promise.all([
    runs.get([session, startedAt]),
    tx.objectStore('sessions').get(session),
    runs.getKey(IDBKeyRange.bound([session, startedAt], [session, []], true)),
  ]);

  const runRecord = runRecordOf(session, run, spans);
  const closed = spans.slice(0, runRecord.spanCount);
  closedBefore = stored ? (closedBefore ?? (await readSpans(tx, session, startedAt))) : [];
  const pageBytes = await writePages(tx, 'spans', session, startedAt, closed, closedBefore);
  const gained = ownBytes(runRecord) - ownBytes(stored) + pageBytes + journalBytes;
  runRecord.bytes = (stored?.bytes ?? 0) + gained;
  const endedAt = startedAt + run.durationMs;
  const isLatest = !before || !later;
  const record = {
    ...before,
    ...compact(summary),
    key: session,
    model: isLatest ? (run.model ?? before?.model) : before.model,
    outcome: isLatest ? run.outcome : before.outcome,
    startedAt: Math.min(startedAt, before?.startedAt ?? Infinity),
    updatedAt: isLatest ? endedAt : Math.max(endedAt, before.updatedAt),
    runs: (before?.runs ?? 0) + (stored ? 0 : 1),
    bytes: (before?.bytes ?? 0) + gained,
  };
  await Promise.all([
    runs.put(runRecord),
    tx.objectStore('sessions').put(compact(record)),
    charge(tx, summary.origin, before ? 0 : 1, gained),
  ]);
  return closed;
}

/** Deletes a session's runs that started from `from` to `to`, or `only` some of them, and the session once it has none. */
export async function deleteRuns(
  tx: Writing,
  session: string,
  from: number,
  to: number,
  only?: (run: RunRecord) => boolean,
): Promise<void> {
  const removed = await removeRuns(tx, session, from, to, only);
  await recount(tx, session, -removed.length, -sumOfBytes(removed));
}

/** Removes the records of runs, and returns those runs. Their session is left for the caller to update. */
export async function removeRuns(
  tx: Writing,
  session: string,
  from: number,
  to: number,
  only: (run: RunRecord) => boolean = () => true,
): Promise<RunRecord[]> {
  const rangeOf = (first: number, last: number): IDBKeyRange =>
    IDBKeyRange.bound([session, first], [session, last, []]);
  // Deleting a range takes one request, however many runs are in it.
  const stretches: RunRecord[][] = [[]];
  for (const run of await tx.objectStore('runs').getAll(rangeOf(from, to))) {
    if (only(run)) stretches.at(-1)!.push(run);
    else stretches.push([]);
  }
  const ranges = stretches
    .filter((runs) => runs.length > 0)
    .map((runs) => rangeOf(runs[0]!.startedAt, runs.at(-1)!.startedAt));
  await Promise.all(ranges.flatMap((range) => RUN_STORES.map((name) => tx.objectStore(name).delete(range))));
  return stretches.flat();
}

/** Updates a session that has gained or lost `count` runs and `bytes`, and returns it. With no run left, it is deleted. */
export async function recount(
  tx: Writing,
  session: string,
  count: number,
  bytes: number,
): Promise<SessionRecord | undefined> {
  const [runs, sessions] = [tx.objectStore('runs'), tx.objectStore('sessions')];
  const [before, first, last] = await Promise.all([
    sessions.get(session),
    runs.get(under(session)),
    runs.openCursor(under(session), 'prev').then((cursor) => cursor?.value),
  ]);
  if (!before) return undefined;
  await charge(tx, before.origin, first ? 0 : -1, bytes);
  if (!first || !last) return void (await sessions.delete(session));
  const after = {
    ...before,
    outcome: last.outcome,
    startedAt: first.startedAt,
    updatedAt: last.startedAt + last.durationMs,
    runs: before.runs + count,
    bytes: before.bytes + bytes,
  };
  await sessions.put(after);
  return after;
}
