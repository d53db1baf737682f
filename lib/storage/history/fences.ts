// The fences that deleting and pausing leave. See `lib/model/journal/fences.ts`.
import type { Fence } from '../../model/journal/fences';
import { database, type Writing } from './database';

/** Fences of every site have this scope. */
const EVERYWHERE = -1;

/** One of 65,521 groups of sites and sessions. That is too coarse to tell which of them was deleted. */
function scopeOf(name: string): number {
  let hash = 0;
  for (const character of name) hash = (Math.imul(hash, 31) + character.codePointAt(0)!) % 65_521;
  return hash;
}

/** Keeps out all that has happened so far in these sessions or origins, or with none, anywhere. */
export async function fencePast(names?: string[]): Promise<void> {
  const tx = (await database()).transaction('fences', 'readwrite');
  const scopes = names?.map(scopeOf) ?? [EVERYWHERE];
  const clearing = names ? undefined : tx.store.delete(IDBKeyRange.lowerBound([0]));
  await Promise.all([clearing, ...scopes.map((scope) => tx.store.put({ scope, from: 0, to: Date.now() })), tx.done]);
}

/** Opens a fence as recording is paused, and closes it as recording goes on. */
export async function fencePause(isPaused: boolean): Promise<void> {
  const tx = (await database()).transaction('fences', 'readwrite');
  const open = (await tx.store.getAll(within(EVERYWHERE))).find(({ to }) => to === Infinity);
  if (isPaused && !open) await tx.store.put({ scope: EVERYWHERE, from: Date.now(), to: Infinity });
  if (!isPaused && open) await tx.store.put({ ...open, to: Date.now() });
  await tx.done;
}

/** The fences of a session or an origin, or with neither, those of everywhere. */
export function fencesOf(tx: Writing, name?: string): Promise<Fence[]> {
  return tx.objectStore('fences').getAll(within(name === undefined ? EVERYWHERE : scopeOf(name)));
}

const within = (scope: number): IDBKeyRange => IDBKeyRange.bound([scope], [scope, []]);
