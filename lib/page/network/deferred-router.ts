// Most pages have no agent, so the decoders are loaded only when a page's traffic matches an agent's patterns. Until
// they arrive, connections are buffered, and then played to them with their original times.
import { TRAFFIC_LIMITS } from '../../model/limits';
import type { Host, Router } from './connection';
import { BufferedConnection, type SharedBuffer } from './buffered-connection';

/** Requests that wait at once. Some are never read, and so never seen to close. */
const MOST_REQUESTS = 500;
/** Finished POSTs that are kept, since a polling agent's prompt is known for one only by a later reply. */
const MOST_POSTS = 8;

export interface DeferredRouter {
  route: Router;
  /** Whether any traffic has matched an agent's patterns. */
  hasMatch(): boolean;
  /** Takes the decoders, the first time that they come. */
  attach(createRouter: (host: Host) => Router): void;
  /** Repeats a request for the decoders that has had no answer. */
  askAgain(): void;
}

export function createDeferredRouter(host: Host): DeferredRouter {
  const connections = new Set<BufferedConnection>();
  let router: Router | undefined;

  function keepLatest(most: number, isCounted: (connection: BufferedConnection) => boolean): void {
    if (!buffer.hasMatch && connections.size > most)
      [...connections].filter(isCounted).slice(0, -most).forEach(buffer.drop);
  }

  const buffer: SharedBuffer = {
    hasMatch: false,
    hasPosted: false,
    room: TRAFFIC_LIMITS.frame,
    now: host.now,
    match() {
      if (!buffer.hasMatch) host.notice({ notice: 'match' });
      buffer.hasMatch = true;
    },
    drop(connection) {
      connections.delete(connection);
      connection.clear();
    },
    trim: () => keepLatest(MOST_POSTS, (connection) => !connection.isWanted),
  };

  return {
    route(opening) {
      if (router) return router(opening);
      const connection = new BufferedConnection(buffer, opening);
      connections.add(connection);
      if (connections.size > 2 * MOST_REQUESTS) keepLatest(MOST_REQUESTS, (other) => other.isRequest);
      return connection;
    },
    hasMatch: () => buffer.hasMatch || router !== undefined,
    attach(createRouter) {
      if (router) return;
      let past: number | undefined;
      const route = createRouter({
        ...host,
        now: () => past ?? host.now(),
        signal: (signal) => host.signal({ ...(past && { lateMs: host.now() - past }), ...signal }),
      });
      // Any script in the page can send the event that brings them.
      if (typeof route !== 'function') return;
      router = route;
      const steps = [...connections].flatMap((connection) => connection.steps).sort((a, b) => a.order - b.order);
      connections.clear();
      for (const step of steps) {
        past = step.at;
        step.connection.play(step, route);
      }
      past = undefined;
    },
    askAgain: () => void (buffer.hasMatch && !router && host.notice({ notice: 'match' })),
  };
}
