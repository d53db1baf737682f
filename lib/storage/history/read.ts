import { walkFamily } from '../../model/family';
import { compact } from '../../model/spans';
import { inOrder, type Run, type Session } from '../../model/timeline';
import { database, sessionKey, under, type RunRecord, type SessionRecord } from './database';

const RUNS_AT_ONCE = 100;

export interface SessionQuery {
  origin?: string;
  limit?: number;
  keep?(session: SessionRecord): boolean;
}

/** Summaries of sessions, the most recently active first. */
export async function listSessions({ origin, limit = Infinity, keep }: SessionQuery = {}): Promise<SessionRecord[]> {
  const store = (await database()).transaction('sessions').store;
  const cursors = origin
    ? store.index('origin').iterate(under(origin), 'prev')
    : store.index('updatedAt').iterate(null, 'prev');
  const sessions: SessionRecord[] = [];
  for await (const { value } of cursors) if ((keep?.(value) ?? true) && sessions.push(value) >= limit) break;
  return sessions;
}

export async function readSession(key: string): Promise<SessionRecord | undefined> {
  return (await database()).get('sessions', key);
}

/** A session's subagents at every depth, each after its parent. */
export async function readSubagents({ origin, id }: { origin: string; id: string }): Promise<SessionRecord[]> {
  const db = await database();
  const family: { id: string }[] = [];
  let children: SessionRecord[] = [];
  for (const member of walkFamily<{ id: string }>({ id }, () => children)) {
    family.push(member);
    children = await db.getAllFromIndex('sessions', 'parent', [origin, member.id]);
  }
  return family.slice(1) as SessionRecord[];
}

/** Summaries of a session's latest runs, newest first. */
export async function listRuns(key: string, limit: number): Promise<RunRecord[]> {
  const runs: RunRecord[] = [];
  for await (const { value } of (await database()).transaction('runs').store.iterate(under(key), 'prev')) {
    if (runs.push(value) >= limit) break;
  }
  return runs;
}

/** A session's runs with their spans, oldest first; or only the `latest` so many. */
export async function readRuns(key: string, latest = Infinity): Promise<Run[]> {
  let from = -Infinity;
  if (latest !== Infinity) {
    const last = await (await database()).transaction('runs').store.openKeyCursor(under(key), 'prev');
    from = (latest > 1 ? await last?.advance(latest - 1) : last)?.key[1] ?? from;
  }
  return readRunsBetween(key, from, Infinity);
}

/** A session's runs that started from `from` to `to`, with their spans, oldest first. */
export async function readRunsBetween(key: string, from: number, to: number): Promise<Run[]> {
  const tx = (await database()).transaction(['runs', 'spans']);
  const range = IDBKeyRange.bound([key, from], [key, to, []]);
  const [runs, pages] = await Promise.all([
    tx.objectStore('runs').getAll(range),
    tx.objectStore('spans').getAll(range),
  ]);
  const pagesOf = Map.groupBy(pages, ({ startedAt }) => startedAt);
  return runs.map(({ session: _key, spanCount: _count, bytes: _bytes, openSpans, ...run }) => ({
    ...run,
    spans: inOrder([...(pagesOf.get(run.startedAt) ?? []).flatMap(({ spans }) => spans), ...openSpans]),
  }));
}

/** A session's runs with their spans, oldest first. They are read a few at a time, so memory stays flat. */
export async function* eachRun(key: string): AsyncGenerator<Run> {
  for (let after = -Infinity; ;) {
    const rest = IDBKeyRange.bound([key, after], [key, Infinity], true);
    const keys = await (await database()).getAllKeys('runs', rest, RUNS_AT_ONCE);
    if (keys.length > 0) yield* await readRunsBetween(key, keys[0]![1], (after = keys.at(-1)![1]));
    if (keys.length < RUNS_AT_ONCE) return;
  }
}

/** A session in the timeline format. */
export async function readWhole({ id, origin, protocol, parentId, name, title }: SessionRecord): Promise<Session> {
  return compact({ id, origin, protocol, parentId, name, title, runs: await readRuns(sessionKey({ origin, id })) });
}
