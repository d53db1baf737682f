import { compact } from '../../model/spans';
import type { RunSummary, SessionSummary, Span } from '../../model/timeline';
import { RUN_STORES, sessionKey, under, type Writing } from './database';
import { readSpans, writePages } from './pages';
import { bytesOf, charge } from './usage';

/** Stores a run as it now stands, in place of any with the same start, and updates its session. */
export async function putRun(
  tx: Writing,
  summary: SessionSummary,
  run: RunSummary,
  spans: Span[],
  journalBytes = 0,
): Promise<void> {
  const session = sessionKey(summary);
  const { startedAt } = run;
  const runs = tx.objectStore('runs');
  const [stored, before, later] = await Promise.all([
    runs.get([session, startedAt]),
    tx.objectStore('sessions').get(session),
    runs.getKey(IDBKeyRange.bound([session, startedAt], [session, []], true)),
  ]);

  // Open spans change with every signal, so they are kept out of the pages.
  const [closed, openSpans] = [spans.filter(({ open }) => !open), spans.filter(({ open }) => open)];
  const closedBefore = stored ? await readSpans(tx, session, startedAt) : [];
  const bytes = bytesOf(run) + session.length + bytesOf(spans) + journalBytes;
  const gained = bytes - (stored?.bytes ?? 0);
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
    writePages(tx, 'spans', session, startedAt, closed, closedBefore),
    runs.put({ ...run, session, spanCount: closed.length, openSpans, bytes }),
    tx.objectStore('sessions').put(compact(record)),
    charge(tx, summary.origin, before ? 0 : 1, gained),
  ]);
}

/** Deletes a session's runs that started from `from` to `to`, and the session once it has none. */
export async function deleteRuns(tx: Writing, session: string, from: number, to: number): Promise<void> {
  const range = IDBKeyRange.bound([session, from], [session, to, []]);
  const runs = tx.objectStore('runs');
  const [deleted] = await Promise.all([
    runs.getAll(range),
    ...RUN_STORES.map((name) => tx.objectStore(name).delete(range)),
  ]);
  const freed = deleted.reduce((sum, { bytes }) => sum + bytes, 0);
  const [before, first, last] = await Promise.all([
    tx.objectStore('sessions').get(session),
    runs.get(under(session)),
    runs.openCursor(under(session), 'prev').then((cursor) => cursor?.value),
  ]);
  if (!before) return;
  await charge(tx, before.origin, first ? 0 : -1, -freed);
  if (!first || !last) return tx.objectStore('sessions').delete(session);
  await tx.objectStore('sessions').put({
    ...before,
    outcome: last.outcome,
    startedAt: first.startedAt,
    updatedAt: last.startedAt + last.durationMs,
    runs: before.runs - deleted.length,
    bytes: before.bytes - freed,
  });
}
