// Mastra's agent stream, from a thread's subscription or as the answer to one request. Seen on Mastra Studio 1.31.0.
import { cutShort, isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { chunkReader, endRun, type Chunk, type Shared } from './chunks';

interface Body {
  threadId: string;
  memory: { thread: string };
  toolCallId: string;
  approved: boolean;
}

interface Page extends Shared {
  id: string;
  /** The thread of the latest request, for those that name only their run. */
  thread: string;
  subscription?: Link;
}

const ROUTE =
  /\/agents\/[^/]+\/(?:threads\/)?(subscribe|abort|send-message|send-tool-approval|(resume-)?stream|(approve|decline)-tool-call)$/;
const DELTA = /^\{"type":"(text|reasoning|tool-call)-delta"/;
/** A subscription begins with the open run so far, in one burst and with no mark. A pause this long ends it. */
const REPLAY_GAP_MS = 50;

export const mastra: Protocol = {
  id: 'mastra',
  name: 'Mastra Studio',
  patterns: { path: /\/agents\/[^/]+\/./ },
  // Selectors from 1.31.0. The first of the two lists picks the provider.
  modelButton: 'form button[role="combobox"] ~ button[role="combobox"]',
  watch(id) {
    const page: Page = { id, thread: id, parents: new Map(), asks: new Map() };
    return (link) => {
      const route = isPost(link) && ROUTE.exec(link.url.pathname)?.[1];
      return route ? listen(link, route, page) : undefined;
    };
  },
};

function listen(link: Link, route: string, page: Page): Listener {
  const isSubscription = route === 'subscribe';
  const read = chunkReader(link, page);
  let thread = '';
  let isReplay = isSubscription;
  let heardAt = 0;
  /** This request's own stream has begun, and has neither ended the run nor paused it. */
  let isStreaming = false;

  return {
    sent(frame) {
      const { memory, threadId = memory?.thread, toolCallId, approved } = frame.json<Body>() ?? {};
      // Other frameworks have an `/agents/…/stream` too. Without a thread, the first chunk has to show whose it is.
      if (!threadId && route === 'stream') return;
      thread = page.thread = threadId ?? page.thread;
      if (approved === false || route === 'decline-tool-call') page.declined = toolCallId;
      if (!threadId) return;
      if (isSubscription) {
        page.subscription = link;
        link.emit(thread, { type: 'view' });
      } else if (route === 'abort') endRun(link, page, thread, 'stopped');
      else if (route === 'send-message' || route === 'stream') link.emit(thread, { type: 'prompt', queued: true });
      isStreaming = route === 'stream';
    },
    head({ status }) {
      heardAt = link.age();
      // No run has this id, so only a prompt that got no run is ended.
      if (status >= 400 && thread) link.emit(thread, { type: 'end', outcome: 'failed', run: 'refused' });
    },
    received(frame) {
      isReplay &&= link.age() - heardAt < REPLAY_GAP_MS;
      if (isReplay) heardAt = link.age();
      if (!thread) {
        if (frame.json<Chunk>()?.from !== 'AGENT') return link.release();
        link.emit((thread = page.thread = page.id), { type: 'prompt', agoMs: link.age() });
      }
      const delta = DELTA.exec(frame.text)?.[1];
      if (delta && isReplay) return;
      const chunk = delta ? { type: `${delta}-delta` } : frame.json<Chunk>();
      if (chunk?.type) isStreaming = read(thread, chunk, isReplay);
    },
    closed(how) {
      if (page.subscription === link) {
        link.lose();
        // The page moved away from the thread. Its run may go on, unheard.
        if (how === 'aborted') link.emit(page.id, { type: 'view' });
      } else if (isSubscription) return;
      else if (isStreaming) link.emit(thread, cutShort(how));
      else if (how === 'failed' && thread) link.emit(thread, { type: 'lost' });
    },
  };
}
