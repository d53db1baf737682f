import { openDB, type DBSchema, type IDBPDatabase, type IDBPTransaction } from 'idb';
import type { Fence } from '../../model/journal/fences';
import type { Stamped } from '../../model/signal';
import type { RunSummary, SessionSummary, Span } from '../../model/timeline';
import { MIGRATIONS } from './migrations';

export interface SessionRecord extends SessionSummary {
  key: string;
  /** Of its latest run. */
  model?: string;
  outcome: RunSummary['outcome'];
  /** The first run's start, and the last one's end. */
  startedAt: number;
  updatedAt: number;
  runs: number;
  /** Roughly what its runs, spans and journals take up, as JSON. */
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

/** A part of a run's closed spans, or of its journal. */
interface Page {
  session: string;
  startedAt: number;
  page: number;
}

/** What is looked up of a run's journal, whose signals are in pages. */
export interface JournalRecord {
  session: string;
  origin: string;
  startedAt: number;
  /** The harness's id for the run. */
  id?: string;
  parentId?: string;
  /** New with each write, so that a copy in memory can be told from what is stored. */
  revision: number;
  /** The session with each id that the run has been called by. */
  names: [string, string][];
  /** The page loads that are in contact with the run, and the tabs that have reported it while it may go on. */
  sources: string[];
  tabs: number[];
  /** Set, to the origin and the latest activity, while the run may go on. */
  openIn?: [string, number];
  /** Set, to the origin, while the run reads as `running`. */
  liveIn?: string;
  /** Set once its ending is known. */
  endedAt?: number;
  /** Its share of its run's `bytes`. */
  bytes: number;
}

/** How much of history an origin takes up. */
export interface UsageRecord {
  origin: string;
  sessions: number;
  /** Of its sessions. */
  bytes: number;
  /** The user has never clicked or typed in it, so it counts towards the allowance that all such origins share. */
  isPooled?: boolean;
}

/** What one transaction of an import did to a session. It is kept until the import ends. */
export interface Change {
  before?: SessionRecord;
  after: SessionRecord;
  /** The start and size of each run that was written, in order. */
  written: [startedAt: number, bytes: number][];
  /** The records, in each of `RUN_STORES`, of the runs that gave way to the one that starts at `by`. */
  replaced: { by: number; records: object[][] }[];
}

interface Schema extends DBSchema {
  sessions: {
    key: string;
    value: SessionRecord;
    indexes: { updatedAt: number; origin: [string, number]; parent: [string, string] };
  };
  runs: { key: [string, number]; value: RunRecord; indexes: { startedAt: number; id: [string, string] } };
  spans: { key: [string, number, number]; value: Page & { spans: Span[] } };
  journals: {
    key: [string, number];
    value: JournalRecord;
    indexes: { names: [string, string]; openIn: [string, number]; liveIn: string; endedAt: number };
  };
  signals: { key: [string, number, number]; value: Page & { signals: Stamped[] } };
  usage: { key: string; value: UsageRecord };
  undo: { key: number; value: Change[] };
  fences: { key: [number, number]; value: Fence & { scope: number } };
}

/** The stores whose keys begin with a session and the start of one of its runs. */
export const RUN_STORES = ['runs', 'spans', 'journals', 'signals'] as const;
export const STORES = ['sessions', ...RUN_STORES, 'usage', 'undo', 'fences'] as const;
export type Database = IDBPDatabase<Schema>;
export type Writing = IDBPTransaction<Schema, typeof STORES, 'readwrite'>;
export type Upgrading = IDBPTransaction<Schema, (typeof STORES)[number][], 'versionchange'>;

export function sessionKey({ origin, id }: { origin: string; id: string }): string {
  return `${origin} ${id}`;
}

/** Every key of an array-keyed store or index that begins with `prefix`. */
export function under(...prefix: (string | number)[]): IDBKeyRange {
  return IDBKeyRange.bound(prefix, [...prefix, []]);
}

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
    async upgrade(db, version, _next, tx) {
      try {
        for (const migrate of MIGRATIONS.slice(version)) await migrate(db, tx);
      } catch {
        // Half a migration must not be kept. Opening then fails, and is tried again.
        if (!tx.error) tx.abort();
      }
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
