// A page that is reloaded may never speak of a session again. An unseen ending is kept for it, so that it is still
// listed, until it is seen or its tab leaves the site.
import type { Presence } from '../../model/presence';
import { sessionKey } from '../../storage/history/database';
import type { LiveSession } from '../live/sessions';
import type { Kept, Memory } from './memory';

/** A page can reload as often as it likes. */
export const MOST_KEPT = 100;

/** The origin of each open tab's page, by tab id. It is empty where the browser keeps that from us. */
export type Sites = Map<number, string>;

export function keep(session: LiveSession): Kept {
  const { id, protocol, model, last, failure, status, origin } = session;
  const { tabId, frameId, isOnScreen } = session.frames[0]!;
  // Only a page can say that a run is still going.
  const state = status.state === 'disconnected' ? status.state : 'idle';
  const sessions = [{ id, protocol, model, last, failure, status: { state } as const }];
  return { tabId, frameId, origin, sessions, onScreen: isOnScreen ? id : undefined };
}

/** `presences`, and one more for each unseen ending that none of them has. */
export function withKept(presences: Presence[], memory: Memory): Presence[] {
  const reported = new Set(
    presences.flatMap(({ origin, sessions }) => sessions.map(({ id }) => sessionKey({ origin, id }))),
  );
  const missing = Object.entries(memory).flatMap(([key, { unseen, kept }]) =>
    unseen && kept && !reported.has(key) ? [kept] : [],
  );
  const standIns = missing.slice(-MOST_KEPT).map((kept): Presence => {
    // Until the new page says otherwise, it shows what the old one did.
    const page = presences.find(({ tabId, origin }) => tabId === kept.tabId && origin === kept.origin);
    return { ...kept, source: '', frameId: page?.frameId ?? kept.frameId, onScreen: page?.onScreen ?? kept.onScreen };
  });
  return [...presences, ...standIns];
}
