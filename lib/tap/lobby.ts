// Most pages have no agent, so none is given the decoders until its traffic has the scent of one. Until they arrive,
// the lobby keeps what they would have wanted to see, and then plays it to them with the times that it had.
import { LIMITS } from '../run/limits';
import type { Host, Router } from './connection';
import { Guest, type Lobby } from './guest';

/** Requests that wait at once. Some are never read, and so never seen to close. */
const MOST_REQUESTS = 500;
/** Finished POSTs that are kept, since a polling agent's prompt is known for one only by a later reply. */
const MOST_POSTS = 8;

export interface Door {
  route: Router;
  /** Takes the decoders, the first time that they come. */
  admit(createRouter: (host: Host) => Router): void;
  /** Repeats a request for the decoders that has had no answer. */
  askAgain(): void;
}

export function createLobby(host: Host): Door {
  const guests = new Set<Guest>();
  let router: Router | undefined;
  let order = 0;

  function keepLatest(most: number, isCounted: (guest: Guest) => boolean): void {
    if (!lobby.isScented && guests.size > most) [...guests].filter(isCounted).slice(0, -most).forEach(lobby.dismiss);
  }

  const lobby: Lobby = {
    isScented: false,
    hasPosted: false,
    room: LIMITS.frame,
    stamp: () => ({ at: host.now(), order: order++ }),
    scent() {
      if (!lobby.isScented) host.notice({ notice: 'scent' });
      lobby.isScented = true;
    },
    dismiss(guest) {
      guests.delete(guest);
      guest.leave();
    },
    tidy: () => keepLatest(MOST_POSTS, (guest) => !guest.isWanted),
  };

  return {
    route(opening) {
      if (router) return router(opening);
      const guest = new Guest(lobby, opening);
      guests.add(guest);
      if (guests.size > 2 * MOST_REQUESTS) keepLatest(MOST_REQUESTS, (other) => other.isRequest);
      return guest;
    },
    admit(createRouter) {
      if (router) return;
      let past: number | undefined;
      const route = createRouter({
        ...host,
        now: () => past ?? host.now(),
        signal: (signal) => host.signal(past ? Object.assign({ lateMs: host.now() - past }, signal) : signal),
      });
      // Any script in the page can send the event that brings them.
      if (typeof route !== 'function') return;
      router = route;
      const steps = [...guests].flatMap((guest) => guest.steps).sort((a, b) => a.order - b.order);
      guests.clear();
      for (const { at, play } of steps) {
        past = at;
        play(route);
      }
      past = undefined;
    },
    askAgain: () => void (lobby.isScented && !router && host.notice({ notice: 'scent' })),
  };
}
