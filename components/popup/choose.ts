// Which session the popup shows.
import type { LiveSession } from '../../lib/background/live/sessions';
import type { Presence } from '../../lib/model/presence';
import { sessionKey, type SessionRecord } from '../../lib/storage/history/database';
import { listSessions, readSession } from '../../lib/storage/history/read';

/** The keys of a tab's sessions: those on screen, and then the others that it hears, most urgent first. */
export function keysInTab(presences: Presence[], live: LiveSession[]): string[] {
  const onScreen = presences.flatMap(({ origin, onScreen: id }) => (id ? [sessionKey({ origin, id })] : []));
  const heard = presences.flatMap(({ origin, sessions }) => sessions.map(({ id }) => sessionKey({ origin, id })));
  return [...new Set([...onScreen, ...live.map(({ key }) => key).filter((key) => heard.includes(key))])];
}

const isRoot = ({ parentId }: SessionRecord): boolean => parentId === undefined;

/** The first of `keys` that is live or stored; or else the latest of `origins`; or else the most urgent, or the latest. */
export async function chooseSession(
  keys: string[],
  liveKeys: string[],
  origins: string[],
): Promise<{ key?: string; stored?: SessionRecord }> {
  for (const key of keys) {
    const stored = await readSession(key);
    if (stored || liveKeys.includes(key)) return { key, stored };
  }
  for (const origin of origins) {
    const [stored] = await listSessions({ origin, limit: 1, keep: isRoot });
    if (stored) return { key: stored.key, stored };
  }
  const [key] = liveKeys;
  const stored = key ? await readSession(key) : (await listSessions({ limit: 1, keep: isRoot }))[0];
  return { key: key ?? stored?.key, stored };
}
