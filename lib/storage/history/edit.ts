// What the user can do to history. Pages ask the background for these, so that it can clear alerts too.
import { LIMITS } from '../../model/limits';
import { compact } from '../../model/spans';
import { announceChange } from './changes';
import { RUN_STORES, STORES, under, write, type Writing } from './database';
import { fencePast } from './fences';
import { readSession, readSubagents } from './read';
import { charge, erase } from './usage';

function removeRecords(tx: Writing, key: string): Promise<unknown> {
  return Promise.all([
    tx.objectStore('sessions').delete(key),
    ...RUN_STORES.map((name) => tx.objectStore(name).delete(under(key))),
  ]);
}

async function removeSession(tx: Writing, key: string): Promise<void> {
  const [session] = await Promise.all([tx.objectStore('sessions').get(key), removeRecords(tx, key)]);
  if (session) await charge(tx, session.origin, -1, -session.bytes);
}

/** The fence comes first, so that nothing gets in between. Where storage is full, it has room only afterwards. */
async function eraseForGood(names: string[] | undefined, change: (tx: Writing) => Promise<unknown>): Promise<void> {
  const [fenced] = await Promise.allSettled([fencePast(names)]);
  await erase(change);
  if (fenced.status === 'rejected') await fencePast(names).catch(() => {});
}

/** Deletes a session and its subagents. */
export async function deleteSession(key: string): Promise<void> {
  const session = await readSession(key);
  const keys = [key, ...(session ? await readSubagents(session) : []).map((subagent) => subagent.key)];
  await eraseForGood(keys, (tx) => Promise.all(keys.map((each) => removeSession(tx, each))));
  announceChange(keys);
}

export async function deleteSite(origin: string): Promise<void> {
  await eraseForGood([origin], async (tx) => {
    const keys = await tx.objectStore('sessions').index('origin').getAllKeys(under(origin));
    const [usage] = await Promise.all([
      tx.objectStore('usage').get(origin),
      ...keys.map((key) => removeRecords(tx, key)),
    ]);
    if (usage) await charge(tx, origin, -usage.sessions, -usage.bytes);
  });
  announceChange();
}

export async function deleteEverything(): Promise<void> {
  const stores = STORES.filter((name) => name !== 'fences');
  await eraseForGood(undefined, (tx) => Promise.all(stores.map((name) => tx.objectStore(name).clear())));
  announceChange();
}

/** Sets a session's `name` or remembered `title`. An empty one is removed. */
export async function labelSession(key: string, field: 'name' | 'title', text: string): Promise<void> {
  const label = text.trim().slice(0, LIMITS.name) || undefined;
  const isChanged = await write(async (tx) => {
    const session = await tx.objectStore('sessions').get(key);
    if (!session || session[field] === label) return false;
    const isTitleImported = field === 'title' ? undefined : session.isTitleImported;
    await tx.objectStore('sessions').put(compact({ ...session, [field]: label, isTitleImported }));
    return true;
  });
  if (isChanged) announceChange([key]);
}
