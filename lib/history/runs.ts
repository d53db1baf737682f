import type { RunSummary, SessionSummary, Span } from '../run/timeline';
import { compact } from '../run/spans';
import { sessionKey, SPANS_PER_PAGE, under, type Writing } from './database';

const bytesOf = (value: object): number => JSON.stringify(value).length;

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
    bytes: (before?.bytes ?? 0) + (stored ? 0 : bytesOf(run) + session.length) + (closed.length && bytesOf(closed)),
  };
  await Promise.all([
    tx.objectStore('runs').put({ ...run, session, spanCount, openSpans }),
    tx.objectStore('sessions').put(compact(record)),
  ]);
}

/** Deletes a session's runs that started from `from` to `to`, and the session once it has none. */
export async function deleteRuns(tx: Writing, session: string, from: number, to: number): Promise<void> {
  const range = IDBKeyRange.bound([session, from], [session, to, []]);
  await Promise.all([tx.objectStore('runs').delete(range), tx.objectStore('spans').delete(range)]);
  const runs = tx.objectStore('runs');
  const [before, count, first, last] = await Promise.all([
    tx.objectStore('sessions').get(session),
    runs.count(under(session)),
    runs.get(under(session)),
    runs.openCursor(under(session), 'prev').then((cursor) => cursor?.value),
  ]);
  if (!before || !first || !last) return tx.objectStore('sessions').delete(session);
  await tx.objectStore('sessions').put({
    ...before,
    outcome: last.outcome,
    startedAt: first.startedAt,
    updatedAt: last.startedAt + last.durationMs,
    runs: count,
    bytes: Math.round((before.bytes * count) / before.runs),
  });
}
