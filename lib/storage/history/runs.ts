import type { RunSummary, SessionSummary, Span } from '../../model/timeline';
import { compact } from '../../model/spans';
import { sessionKey, SPANS_PER_PAGE, under, type Writing } from './database';
import { bytesOf, charge } from './usage';

/** Stores a run as it now stands, with the spans that it has closed since last time, and updates its session. */
export async function putRun(
  tx: Writing,
  summary: SessionSummary,
  run: RunSummary,
  closed: Span[],
  openSpans: Span[] = [],
): Promise<void> {
  const session = sessionKey(summary);
  const { startedAt } = run;
  const [stored, before] = await Promise.all([
    tx.objectStore('runs').get([session, startedAt]),
    tx.objectStore('sessions').get(session),
  ]);

  let spanCount = stored?.spanCount ?? 0;
  for (let next = 0; next < closed.length;) {
    const page = Math.floor(spanCount / SPANS_PER_PAGE);
    const held = spanCount % SPANS_PER_PAGE ? await tx.objectStore('spans').get([session, startedAt, page]) : undefined;
    const added = closed.slice(next, next + SPANS_PER_PAGE - (spanCount % SPANS_PER_PAGE));
    await tx.objectStore('spans').put({ session, startedAt, page, spans: [...(held?.spans ?? []), ...added] });
    next += added.length;
    spanCount += added.length;
  }

  const held = stored ? stored.bytes - bytesOf(stored.openSpans) : bytesOf(run) + session.length;
  const bytes = held + bytesOf(openSpans) + (closed.length && bytesOf(closed));
  const gained = bytes - (stored?.bytes ?? 0);
  const endedAt = startedAt + run.durationMs;
  const isLatest = !before || stored || endedAt >= before.updatedAt;
  const record = {
    ...before,
    ...compact(summary),
    key: session,
    model: isLatest ? (run.model ?? before?.model) : before.model,
    outcome: isLatest ? run.outcome : before.outcome,
    startedAt: Math.min(startedAt, before?.startedAt ?? Infinity),
    updatedAt: Math.max(endedAt, before?.updatedAt ?? 0),
    runs: (before?.runs ?? 0) + (stored ? 0 : 1),
    bytes: (before?.bytes ?? 0) + gained,
  };
  await Promise.all([
    tx.objectStore('runs').put({ ...run, session, spanCount, openSpans, bytes }),
    tx.objectStore('sessions').put(compact(record)),
    charge(tx, summary.origin, before ? 0 : 1, gained),
  ]);
}

/** Deletes a session's runs that started from `from` to `to`, and the session once it has none. */
export async function deleteRuns(tx: Writing, session: string, from: number, to: number): Promise<void> {
  const range = IDBKeyRange.bound([session, from], [session, to, []]);
  const runs = tx.objectStore('runs');
  const [deleted] = await Promise.all([runs.getAll(range), runs.delete(range), tx.objectStore('spans').delete(range)]);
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
