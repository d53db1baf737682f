// A run's spans, and its journal's signals, are stored a page at a time: a change rewrites few, and a read takes few.
import type { Span } from '../../model/timeline';
import { under, type Writing } from './database';
import { bytesOf } from './usage';

const PER_PAGE = 100;

/**
 * Makes a run's pages hold `items`, and returns the bytes that they gained. `before` is what they hold now, so that a
 * page that stays the same is not written.
 */
export async function writePages<T extends object>(
  tx: Writing,
  name: 'spans' | 'signals',
  session: string,
  startedAt: number,
  items: T[],
  before: T[],
): Promise<number> {
  const store = tx.objectStore(name);
  const writes: Promise<unknown>[] = [];
  let gained = 0;
  for (let index = 0; index < Math.max(items.length, before.length); index++) {
    if (items[index] === before[index]) continue;
    const page = Math.floor(index / PER_PAGE);
    let isChanged = false;
    for (; index < (page + 1) * PER_PAGE; index++) {
      const [now, then] = [items[index], before[index]];
      if (now === then || JSON.stringify(now) === JSON.stringify(then)) continue;
      gained += bytesOf(now) - bytesOf(then);
      isChanged = true;
    }
    const held = items.slice(page * PER_PAGE, index--);
    if (held.length === 0) writes.push(store.delete([session, startedAt, page]));
    else if (isChanged) writes.push(store.put({ session, startedAt, page, [name]: held } as never));
  }
  await Promise.all(writes);
  return gained;
}

export async function readSpans(tx: Writing, session: string, startedAt: number): Promise<Span[]> {
  return (await tx.objectStore('spans').getAll(under(session, startedAt))).flatMap(({ spans }) => spans);
}
