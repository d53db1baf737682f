// Each origin has its own allowance of history, so that none can crowd out another. A page can make up origins by the
// thousand, from ports and subdomains, but it cannot make the user click in them. So origins that were
// never clicked in share one allowance, the pool.
import { LIMITS } from '../../model/limits';
import { database, write, type UsageRecord, type Writing } from './database';

/** The key of the sum of all pooled origins. */
const POOL = '*';

export type Shortage = 'siteBytes' | 'siteSessions' | 'pool';

export interface Allowance {
  isPooled: boolean;
  /** What is left of it. */
  sessions: number;
  bytes: number;
}

export const bytesOf = (value: object | undefined): number => (value ? JSON.stringify(value).length : 0);

/** The latest update of the counts in each transaction. An update reads and then writes, so two must not overlap. */
const charging = new WeakMap<Writing, Promise<void>>();
/** Updates of the counts that must wait until their transaction's deletions have made room. */
const deferred = new WeakMap<Writing, [origin: string, sessions: number, bytes: number][]>();

/** Counts what an origin has gained, or lost. One with nothing left is forgotten. */
export function charge(tx: Writing, origin: string, sessions: number, bytes: number): Promise<void> {
  if (deferred.get(tx)?.push([origin, sessions, bytes])) return Promise.resolve();
  const turn = Promise.resolve(charging.get(tx)).then(() => add(tx, origin, sessions, bytes));
  charging.set(tx, turn);
  return turn;
}

async function add(tx: Writing, origin: string, sessions: number, bytes: number): Promise<void> {
  if (sessions === 0 && bytes === 0) return;
  const store = tx.objectStore('usage');
  const before = (await store.get(origin)) ?? { origin, sessions: 0, bytes: 0 };
  const after = { ...before, sessions: before.sessions + sessions, bytes: before.bytes + bytes };
  await (after.bytes > 0 ? store.put(after) : store.delete(origin));
  if (before.isPooled) await add(tx, POOL, sessions, bytes);
}

/** Runs deletions, even where storage is too full to write the new counts until they are done. */
export async function erase(change: (tx: Writing) => Promise<unknown>): Promise<void> {
  try {
    await write(change);
  } catch (error) {
    if ((error as Error).name !== 'QuotaExceededError') throw error;
    const charges: [string, number, number][] = [];
    await write((tx) => (deferred.set(tx, charges), change(tx)), { onlyDeletes: true });
    // If there is still no room, the site is counted as larger than it is, until all of it is deleted.
    await write((tx) => Promise.all(charges.map((each) => charge(tx, ...each)))).catch(() => {});
  }
}

/** Moves an origin, with all that it holds, into the pool or out of it. */
export async function setPooled(tx: Writing, origin: string, isPooled: boolean): Promise<void> {
  const usage = await tx.objectStore('usage').get(origin);
  if (!usage || (usage.isPooled ?? false) === isPooled) return;
  const sign = isPooled ? 1 : -1;
  await tx.objectStore('usage').put({ ...usage, isPooled });
  await charge(tx, POOL, sign * usage.sessions, sign * usage.bytes);
}

/** `isTouched` means that the user has clicked or typed in the page that asks. */
export async function allowanceOf(
  store: { get(origin: string): Promise<UsageRecord | undefined> },
  origin: string,
  isTouched: boolean,
): Promise<Allowance> {
  const own = await store.get(origin);
  const isPooled = !isTouched && (!own || own.isPooled === true);
  const { sessions = 0, bytes = 0 } = (isPooled ? await store.get(POOL) : own) ?? {};
  return { isPooled, sessions: LIMITS.siteSessions - sessions, bytes: LIMITS.siteBytes - bytes };
}

/** The limit that keeps an origin's new runs out of history, if any does. */
export async function shortageOf(origin: string, isTouched: boolean): Promise<Shortage | undefined> {
  const { store } = (await database()).transaction('usage');
  const { isPooled, sessions, bytes } = await allowanceOf(store, origin, isTouched);
  if (sessions > 0 && bytes > 0) return undefined;
  return isPooled ? 'pool' : bytes > 0 ? 'siteSessions' : 'siteBytes';
}
