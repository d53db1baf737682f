// Mastra's agent stream, from a thread's subscription or as the answer to one request. Seen on Mastra Studio 1.31.0.
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../../protocol';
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
/** A subscription begins with the open run so far, this soon after its head. */
const REPLAY_MS = 300;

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
  let run: RunWriter | undefined;
  /** Set from the response's head until its first chunk. */
  let headAt: number | undefined;

  return {
    sent(frame) {
      const { memory, threadId = memory?.thread, toolCallId, approved } = frame.json<Body>() ?? {};
      // Other frameworks have an `/agents/…/stream` too. Without a thread, the first chunk has to show whose it is.
      if (!threadId && route === 'stream') return;
      run = link.run((page.thread = threadId ?? page.thread));
      if (approved === false || route === 'decline-tool-call') page.declined = toolCallId;
      if (!threadId) return;
      if (isSubscription) {
        page.subscription = link;
        run.view();
      } else if (route === 'abort') endRun(link, page, run, route);
      else if (route === 'send-message' || route === 'stream') run.prompt({ queued: true });
      if (route === 'stream') run.stream();
    },
    head({ type }) {
      headAt = link.age();
      if (isSubscription) run?.regain();
      else if (type.includes('event-stream')) run?.stream();
    },
    received(frame) {
      if (!run && frame.json<Chunk>()?.from !== 'AGENT') return link.release();
      run ??= link
        .run((page.thread = page.id))
        .stream()
        .prompt({ agoMs: link.age() });
      if (isSubscription && !run.isPrompted && link.age() - headAt! < REPLAY_MS) run.catchUp();
      headAt = undefined;
      const delta = DELTA.exec(frame.text)?.[1];
      const chunk = delta && !(delta === 'text' && run.needsText) ? { type: `${delta}-delta` } : frame.json<Chunk>();
      if (chunk?.type) read(run, chunk);
    },
    closed(how) {
      if (page.subscription !== link) return;
      run?.lose();
      // The page moved away from the thread. Its run may go on, unheard.
      if (how === 'aborted') link.run(page.id).view();
    },
  };
}
