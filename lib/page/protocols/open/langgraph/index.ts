// The LangGraph server's two streaming APIs. In both, the session is the thread in the address.
import type { Evidence } from '../../../../model/signal';
import { isPost, type Link, type Protocol } from '../../protocol';
import { runStream } from './run-stream';
import { Thread } from './thread';
import { threadStream, type Position } from './thread-stream';

interface Known {
  thread: Thread;
  position: Position;
  /** The request that tells its run. */
  teller?: Link;
}

const ROUTE = /(?:\/threads\/([^/]+))?\/(runs\/(?:wait|stream|[^/]+\/(?:stream|cancel))|commands|stream\/events)$/;

export const langGraph: Protocol = {
  id: 'langgraph',
  name: 'LangGraph',
  patterns: { path: /\/runs\/(stream|wait|[^/]+\/stream)$|\/threads\/[^/]+\/(commands|stream\/events)$/ },
  watch(pageSession) {
    const threads = new Map<string, Known>();
    return (link) => {
      const [, id, route] = ROUTE.exec(link.url.pathname) ?? [];
      if (!route || !(id || (isPost(link) && route.startsWith('runs')))) return undefined;
      const session = id ?? `${pageSession}-langgraph`;
      if (route.endsWith('cancel') && !threads.has(session)) return undefined;
      const known: Known = threads.get(session) ?? { thread: new Thread(), position: { told: new Map() } };
      threads.set(session, known);

      const isRun = route.startsWith('runs');
      if (isRun) known.teller = link;
      function speak(evidence?: Evidence): Thread {
        // A run that was cancelled or replaced may go on streaming for a while.
        if (isRun && known.teller !== link) return new Thread();
        known.thread.emit = (signal) => link.emit(session, { ...signal, ...evidence });
        return known.thread;
      }
      if (route.endsWith('cancel')) return void speak().reset('stopped');
      return isRun ? runStream(link, speak) : threadStream(link, speak, known.position);
    };
  },
};
