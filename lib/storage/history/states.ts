// The runs that have not been seen to end, and who tells them.
import { database, under, write, type StateRecord } from './database';

export async function readState(key: string): Promise<StateRecord | undefined> {
  return (await database()).get('states', key);
}

/** The sessions of an origin with an open run, the most recently active first. */
export async function openStates(origin: string, limit: number): Promise<StateRecord[]> {
  const index = (await database()).transaction('states').store.index('openIn');
  const records: StateRecord[] = [];
  for await (const { value } of index.iterate(under(origin), 'prev')) if (records.push(value) >= limit) break;
  return records;
}

/** Every session whose run reads as `running`. */
export async function liveStates(): Promise<StateRecord[]> {
  return (await database()).getAllFromIndex('states', 'liveIn');
}

/** Lets the next frame that speaks of a session tell its run. */
export function disown(key: string): Promise<void> {
  return write(async (tx) => {
    const stored = await tx.objectStore('states').get(key);
    if (stored) await tx.objectStore('states').put({ ...stored, isOwned: false });
  });
}

/** After a restart, a browser may give the old tabs' ids to other tabs. */
export function forgetTellers(): Promise<void> {
  return write(async (tx) => {
    for await (const cursor of tx.objectStore('states').index('openIn')) {
      if (cursor.value.teller) await cursor.update({ ...cursor.value, teller: undefined, isOwned: false });
    }
  });
}
