import { openDB, type DBSchema, type IDBPDatabase, type IDBPTransaction } from 'idb';
import type { SessionState } from '../../model/state';
import type { RunSummary, SessionSummary, Span } from '../../model/timeline';

export interface SessionRecord extends SessionSummary {
  key: string;
  /** Of its latest run. */
  model?: string;
  outcome: RunSummary['outcome'];
  /** The first run's start, and the last one's end. */
  startedAt: number;
  updatedAt: number;
  runs: number;
  /** Roughly what its runs and spans take up, as JSON. */
  bytes: number;
  /** Its title came from a file, not from a tab of this browser. */
  isTitleImported?: boolean;
}

export interface RunRecord extends RunSummary {
  session: string;
  /** How many closed spans it has in `spans`. */
  spanCount: number;
  /** The spans that were open at its latest signal. */
  openSpans: Span[];
  /** Its share of its session's `bytes`. */
  bytes: number;
}

/** Closed spans, a page at a time: appending rewrites one page, and reading takes few records. */
export interface SpanPage {
  session: string;
  startedAt: number;
  page: number;
  spans: Span[];
}
export const SPANS_PER_PAGE = 100;

/** The reducer's state for a session. It is not history: a migration may drop it. */
export interface StateRecord {
  key: string;
  origin: string;
  state: SessionState;
  /** The frame that last spoke of it. */
  teller?: string;
  /** Only the teller's signals count, while its run is live. */
  isOwned?: boolean;
  /** Set, to the origin and the latest activity, while a run is open. Only those are indexed. */
  openIn?: [string, number];
  /** Set, to the origin, while a run is open and not lost. */
  liveIn?: string;
}

/** How much of history an origin takes up. */
export interface UsageRecord {
  origin: string;
  sessions: number;
  /** Of its sessions and their states. */
  bytes: number;
  /** The user has never clicked or typed in it, so it counts towards the allowance that all such origins share. */
  isPooled?: boolean;
}

interface Schema extends DBSchema {
  sessions: {
    key: string;
    value: SessionRecord;
    indexes: { updatedAt: number; origin: [string, number]; parent: [string, string] };
  };
  runs: { key: [string, number]; value: RunRecord; indexes: { startedAt: number } };
  spans: { key: [string, number, number]; value: SpanPage };
  states: { key: string; value: StateRecord; indexes: { openIn: [string, number]; liveIn: string } };
  usage: { key: string; value: UsageRecord };
}

export const STORES = ['sessions', 'runs', 'spans', 'states', 'usage'] as const;
export type Database = IDBPDatabase<Schema>;
export type Writing = IDBPTransaction<Schema, typeof STORES, 'readwrite'>;
type Upgrading = IDBPTransaction<Schema, (typeof STORES)[number][], 'versionchange'>;

export function sessionKey({ origin, id }: { origin: string; id: string }): string {
  return `${origin} ${id}`;
}

/** Every key of an array-keyed store or index that begins with `prefix`. */
export function under(...prefix: (string | number)[]): IDBKeyRange {
  return IDBKeyRange.bound(prefix, [...prefix, []]);
}

/** Step `n` takes the database from version `n` to the next. A released step never changes: add one. */
const MIGRATIONS: ((db: Database, tx: Upgrading) => void)[] = [
  (db) => {
    const sessions = db.createObjectStore('sessions', { keyPath: 'key' });
    sessions.createIndex('updatedAt', 'updatedAt');
    sessions.createIndex('origin', ['origin', 'updatedAt']);
    sessions.createIndex('parent', ['origin', 'parentId']);
    db.createObjectStore('runs', { keyPath: ['session', 'startedAt'] }).createIndex('startedAt', 'startedAt');
    db.createObjectStore('spans', { keyPath: ['session', 'startedAt', 'page'] });
    const states = db.createObjectStore('states', { keyPath: 'key' });
    states.createIndex('openIn', 'openIn');
    states.createIndex('liveIn', 'liveIn');
    db.createObjectStore('usage', { keyPath: 'origin' });
  },
];

export const DATABASE = { name: 'waitlight', version: MIGRATIONS.length };

/** A request to the database can hang, with no error, behind another connection. This is how long one is given. */
const PATIENCE_MS = 5000;

/** Rejects if `work` is slow. The work itself goes on. */
export function inTime<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, PATIENCE_MS, new DOMException('The database does not answer.', 'TimeoutError'));
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

let current: Promise<Database> | undefined;

/** The open database. Browsers close connections at will, so ask for it at each use. */
export function database(): Promise<Database> {
  if (current) return current;
  const forget = (): void => (current = undefined);
  const opening = openDB<Schema>(DATABASE.name, DATABASE.version, {
    upgrade(db, version, _next, tx) {
      for (const migrate of MIGRATIONS.slice(version)) migrate(db, tx);
    },
    blocking(_current, _next, event) {
      (event.target as IDBDatabase).close();
      forget();
    },
    terminated: forget,
  });
  // Once it is overdue, callers are refused at once, until it opens after all.
  opening.then(() => (current = opening), forget);
  return (current = inTime(opening));
}

/** Runs `change` in one transaction: all of it is stored, or none. */
export async function write<T>(change: (tx: Writing) => Promise<T>, { onlyDeletes = false } = {}): Promise<T> {
  const db = await database();
  let tx = db.transaction(STORES, 'readwrite');
  // After storage was found full, Firefox's next transaction has room to work in, but refuses all except deletions.
  if ((tx.mode as string) === 'cleanup' && !onlyDeletes) tx = db.transaction(STORES, 'readwrite');
  const changing = change(tx).catch((error: unknown) => {
    // A transaction that the browser aborted knows why. Its requests only know that it was.
    if (tx.error) throw tx.error;
    tx.abort();
    throw error;
  });
  const [result] = await Promise.all([changing, tx.done]);
  return result;
}
