// A released step must always give the same result, so this file imports no code that may change.
import type { Span } from '../../model/timeline';
import type { Database, RunRecord, SessionRecord, Upgrading, UsageRecord } from './database';
import { keptId, keptModel, keptName, keptSessionId } from './names-3';

/** Version 1 kept a state for each session where later ones have a journal for each run. */
const STATES = 'states' as 'usage';

/**
 * Step `n` takes the database from version `n` to the next. A released step never changes. To change a store, an index or
 * the meaning of a stored field:
 *
 * 1. Add a step, with its own copy of any rule that it needs, as `names-3.ts` is.
 * 2. Keep every session, run and span, and keep the counts in `usage` right.
 * 3. Add the whole new schema to `test/unit/migration/schemas.ts`.
 * 4. Run `npx tsx test/unit/migration/make-sample.ts`, and commit the new sample beside the old ones.
 */
export const MIGRATIONS: ((db: Database, tx: Upgrading) => void | Promise<void>)[] = [
  (db) => {
    const sessions = db.createObjectStore('sessions', { keyPath: 'key' });
    sessions.createIndex('updatedAt', 'updatedAt');
    sessions.createIndex('origin', ['origin', 'updatedAt']);
    sessions.createIndex('parent', ['origin', 'parentId']);
    db.createObjectStore('runs', { keyPath: ['session', 'startedAt'] }).createIndex('startedAt', 'startedAt');
    db.createObjectStore('spans', { keyPath: ['session', 'startedAt', 'page'] });
    db.createObjectStore(STATES, { keyPath: 'key' });
    db.createObjectStore('usage', { keyPath: 'origin' });
  },
  (db, tx) => {
    tx.objectStore('runs').createIndex('id', ['session', 'id']);
    const journals = db.createObjectStore('journals', { keyPath: ['session', 'startedAt'] });
    journals.createIndex('names', 'names', { multiEntry: true });
    for (const name of ['openIn', 'liveIn', 'endedAt'] as const) journals.createIndex(name, name);
    db.createObjectStore('signals', { keyPath: ['session', 'startedAt', 'page'] });
    db.createObjectStore('undo', { autoIncrement: true });
    db.deleteObjectStore(STATES);
  },
  async (db, tx) => {
    db.createObjectStore('fences', { keyPath: ['scope', 'from'] });
    // These hold ids as they came. Without them, a run that was open goes no further, and a half-done import stays.
    await Promise.all((['journals', 'signals', 'undo'] as const).map((name) => tx.objectStore(name).clear()));
    const stored = await tx.objectStore('sessions').getAll();
    const sessions = [];
    // Version 2 hashed some ids that version 1 had stored as they came, so one session may have two records.
    for (const [key, parts] of Map.groupBy(stored, (each) => `${each.origin} ${keptSessionId(each.protocol, each.id)}`))
      sessions.push(await rewriteSession(tx, key, parts));
    await countUsage(tx, sessions);
  },
];

const sum = (records: { bytes: number }[]): number => records.reduce((total, { bytes }) => total + bytes, 0);
const under = (...prefix: (string | number)[]): IDBKeyRange => IDBKeyRange.bound(prefix, [...prefix, []]);
/** Without its undefined fields. */
const plain = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

async function rewriteSession(tx: Upgrading, key: string, parts: SessionRecord[]): Promise<SessionRecord> {
  const runs: RunRecord[] = [];
  // The runs that stay in place come first, so that those which move are not taken for them.
  for (const part of parts.toSorted((a, b) => Number(b.key === key) - Number(a.key === key))) {
    for (const run of await tx.objectStore('runs').getAll(under(part.key))) runs.push(await rewriteRun(tx, key, run));
    await tx.objectStore('sessions').delete(part.key);
  }
  runs.sort((a, b) => a.startedAt - b.startedAt);

  // The later record's name and title stand, and the earlier fills the gaps.
  const joined = parts.sort((a, b) => a.updatedAt - b.updatedAt).reduce((all, part) => ({ ...all, ...plain(part) }));
  const [id, parentId] = [joined.id, joined.parentId].map((each) => each && keptSessionId(joined.protocol, each));
  const session = plain({
    ...joined,
    key,
    id: id!,
    parentId: parentId === id ? undefined : parentId,
    isTitleImported: parts.findLast(({ title }) => title)?.isTitleImported,
    model: joined.model && keptModel(joined.model),
    outcome: runs.at(-1)?.outcome ?? ('unknown' as const),
    startedAt: runs[0]?.startedAt ?? joined.startedAt,
    runs: runs.length,
    bytes: sum(runs),
  });
  await tx.objectStore('sessions').put(session);
  return session;
}

/** Puts a run under the session `key`, ends it if it was open, and applies the rules to its ids and names. */
async function rewriteRun(tx: Upgrading, key: string, before: RunRecord): Promise<RunRecord> {
  const [runs, pages] = [tx.objectStore('runs'), tx.objectStore('spans')];
  const { session, openSpans, spanCount: _count, bytes: _bytes, ...summary } = before;
  const closed = (await pages.getAll(under(session, before.startedAt))).flatMap(({ spans }) => spans);
  const cutOff = openSpans.map(({ open: _open, ...span }): Span => {
    return span.kind === 'tool' ? { ...span, outcome: 'unknown' } : span;
  });
  const text = JSON.stringify(
    [...closed, ...cutOff].map((span) => ({
      ...span,
      tool: span.tool && (keptName(span.tool) ?? 'tool'),
      callId: span.callId && keptId(span.callId),
    })),
  );
  const run = plain({
    ...summary,
    id: summary.id && keptId(summary.id),
    model: summary.model && keptModel(summary.model),
    outcome: summary.outcome === 'running' ? 'unknown' : summary.outcome,
  });

  const isMoved = session !== key;
  if (isMoved) await Promise.all([runs, pages].map((store) => store.delete(under(session, before.startedAt))));
  // No two runs of a session may share a start.
  if (isMoved) while (await runs.count([key, run.startedAt])) run.startedAt++;
  const spans = JSON.parse(text) as Span[];
  const bytes = JSON.stringify(run).length + key.length + text.length;
  const after = { ...run, session: key, spanCount: spans.length, openSpans: [], bytes };
  const writes: Promise<unknown>[] = [runs.put(after)];
  if (isMoved || text !== JSON.stringify(closed)) {
    for (let page = 0; page * 100 < spans.length; page++)
      writes.push(
        pages.put({ session: key, startedAt: run.startedAt, page, spans: spans.slice(page * 100, (page + 1) * 100) }),
      );
  }
  await Promise.all(writes);
  return after;
}

async function countUsage(tx: Upgrading, sessions: SessionRecord[]): Promise<void> {
  const store = tx.objectStore('usage');
  const pooled = new Set((await store.getAll()).filter(({ isPooled }) => isPooled).map(({ origin }) => origin));
  const groups = Map.groupBy(sessions, ({ origin }) => origin);
  const pool = sessions.filter(({ origin }) => pooled.has(origin));
  if (pool.length > 0) groups.set('*', pool);
  await store.clear();
  for (const [origin, own] of groups) {
    const usage: UsageRecord = { origin, sessions: own.length, bytes: sum(own) };
    await store.put(pooled.has(origin) ? { ...usage, isPooled: true } : usage);
  }
}
