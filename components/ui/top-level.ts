import { familiesOf } from '../../lib/model/family';
import { database, sessionKey, type SessionRecord } from '../../lib/storage/history/database';

/**
 * Gives a test for the sessions that a list shows. A subagent is found inside its parent, so it is listed only if its
 * parent has gone, or if it is the top of a circle of sessions that claim each other as parents.
 */
export async function readTopLevel(): Promise<(session: SessionRecord) => boolean> {
  const { store } = (await database()).transaction('sessions');
  const [keys, subagents] = await Promise.all([store.getAllKeys(), store.index('parent').getAll()]);
  const stored = new Set(keys);
  const listed = new Set<string>();
  for (const family of familiesOf(subagents)) {
    const { key, origin, parentId = '' } = family[0]!;
    const hasParent = stored.has(sessionKey({ origin, id: parentId }));
    if (!hasParent || family.some(({ id }) => id === parentId)) listed.add(key);
  }
  return ({ key, parentId }) => parentId === undefined || listed.has(key);
}
