// The LangGraph server's two streaming APIs. In both, the session is the thread in the address.
import * as say from '../../../decoding/facts';
import { isPost, type Protocol } from '../../protocol';
import { runStream } from './run-stream';
import type { Thread } from './thread';
import { threadStream, type Position } from './thread-stream';

const ROUTE = /(?:\/threads\/([^/]+))?\/(runs\/(?:wait|stream|[^/]+\/(?:stream|cancel))|commands|stream\/events)$/;

export const langGraph: Protocol = {
  id: 'langgraph',
  name: 'LangGraph',
  patterns: { path: /\/runs\/(stream|wait|[^/]+\/stream)$|\/threads\/[^/]+\/(commands|stream\/events)$/ },
  decoder(page) {
    const threads = new Map<string, Thread & Position>();
    return (link) => {
      const [, id, route] = ROUTE.exec(link.url.pathname) ?? [];
      if (!route || !(id || (isPost(link) && route.startsWith('runs')))) return undefined;
      const session = id ?? `${page.session}-langgraph`;
      if (route.endsWith('cancel'))
        return {
          opened: () => [threads.has(session) && say.about({ session }, say.STOP, say.end('abort')), say.RELEASE],
        };
      const thread = threads.get(session) ?? { session, counts: new Map(), told: new Map() };
      threads.set(session, thread);
      return route.startsWith('runs') ? runStream(link, thread) : threadStream(link, thread);
    };
  },
};
