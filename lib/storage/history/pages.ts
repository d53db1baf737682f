// A run's spans, and its journal's signals, are stored a page at a time: a change rewrites few, and a read takes few.
import type { Span } from '../../model/timeline';
import { under, type Writing } from './database';

const PER_PAGE = 100;

/** Makes a run's pages hold `items`. `before` is what they hold now, so that a page that stays the same is not written. */
export function writePages<T>(
  tx: Writing,
  name: 'spans' | 'signals',
  session: string,
  startedAt: number,
  items: T[],
  before: T[],
): Promise<unknown> {
  const store = tx.objectStore(name);
  const isSame = (a: T | undefined, b: T | undefined): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);
  const writes: Promise<unknown>[] = [];
  for (let page = 0; page * PER_PAGE < Math.max(items.length, before.length); page++) {
    const [now, then] = [items, before].map((all) => all.slice(page * PER_PAGE, (page + 1) * PER_PAGE)) as [T[], T[]];
    if (now.length === 0) writes.push(store.delete([session, startedAt, page]));
    else if (now.length !== then.length || !now.every((item, index) => isSame(item, then[index]))) {
      writes.push(store.put({ session, startedAt, page, [name]: now } as never));
    }
  }
  return Promise.all(writes);
}

export async function readSpans(tx: Writing, session: string, startedAt: number): Promise<Span[]> {
  return (await tx.objectStore('spans').getAll(under(session, startedAt))).flatMap(({ spans }) => spans);
}
