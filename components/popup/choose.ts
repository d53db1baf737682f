// Which session the popup shows.
import { lookOf } from '../../lib/background/alerts/looks';
import type { Ranked } from '../../lib/background/alerts/rank';
import type { Presence } from '../../lib/model/presence';
import { sessionKey, type SessionRecord } from '../../lib/storage/history/database';
import { listSessions, readSession } from '../../lib/storage/history/read';

/** The keys of a tab's sessions: those on screen, and then the others that it hears, most urgent first. */
export function keysInTab(presences: Presence[], live: Ranked[]): string[] {
  const heard = presences.flatMap(({ origin, sessions }) => sessions.map(({ id }) => sessionKey({ origin, id })));
  return [...new Set([...keysOnScreen(presences), ...live.map(({ key }) => key).filter((key) => heard.includes(key))])];
}

function keysOnScreen(presences: Presence[]): string[] {
  return presences.flatMap(({ origin, onScreen: id }) => (id ? [sessionKey({ origin, id })] : []));
}

/**
 * What to open on: the session that the badge is about, and of several, the one on screen in this tab. A badge that says
 * only "working" asks for nothing, so then any session on screen comes first.
 */
export function keysOfBadge(presences: Presence[], live: Ranked[]): string[] {
  const look = live[0]?.alert && lookOf(live[0].alert);
  const badged = live.filter(({ alert }) => alert && lookOf(alert) === look).map(({ key }) => key);
  const own = keysOnScreen(presences).filter((key) => look === 'working' || badged.includes(key));
  return [...own, ...badged.slice(0, 1)];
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
