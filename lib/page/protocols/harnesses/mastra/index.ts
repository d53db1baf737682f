// Mastra's agent stream, from a thread's subscription or as the answer to one request. Seen on Mastra Studio 1.31.0.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { ofSubagents, readChunk, type Chunk, type Shared } from './chunks';

interface Body {
  threadId: string;
  memory: { thread: string };
  toolCallId: string;
  approved: boolean;
  messages: string | { content: string | Part[] }[];
}

interface Part {
  type: string;
  toolCallId: string;
  result: unknown;
  output: { value: unknown };
}

interface Page extends Shared {
  id: string;
  /** The thread of the latest request, for those that name only their run. */
  thread: string;
  /** The latest of each thread. What follows a prompt on it is live. */
  subscriptions: Map<string | undefined, { isPrompted?: boolean }>;
}

const ROUTE =
  /\/agents\/[^/]+\/(threads\/subscribe|(?:threads\/)?(?:abort|send-message|send-tool-approval)|(?:resume-)?stream|(?:approve|decline)-tool-call)$/;
const TOKENS = ['{"type":"text-delta"', '{"type":"reasoning-delta"', '{"type":"tool-call-delta"'];
/** A subscription begins with the open run so far, this soon after its head. */
const REPLAY_MS = 300;

export const mastra: Protocol = {
  id: 'mastra',
  name: 'Mastra Studio',
  patterns: { path: /\/agents\/[^/]+\/./ },
  // Selectors from 1.31.0. The first of the two lists picks the provider.
  modelButton: 'form button[role="combobox"] ~ button[role="combobox"]',
  decoder({ session: id }) {
    const page: Page = { id, thread: id, starts: new Map(), subscriptions: new Map() };
    return (link) => {
      const route = isPost(link) && ROUTE.exec(link.url.pathname)?.[1];
      if (!route) return undefined;
      if (route.endsWith('subscribe')) return subscription(link, page);
      return /stream|tool-call/.test(route) ? stream(link, route, page) : command(route, page);
    };
  },
};

/** A request that ends with the results of the page's own tools carries the run on. */
function resume({ messages }: Loose<Body>, session: string, page: Page): Facts {
  const resultsIn = ({ content }: { content?: string | Loose<Part>[] }): Loose<Part>[] =>
    Array.isArray(content) ? content.filter(({ type }) => type === 'tool-result') : [];
  const all = Array.isArray(messages) ? messages.map(resultsIn) : [];
  const results = all.slice(all.findLastIndex((each) => each.length === 0) + 1).flat();
  if (results.length === 0) return undefined;
  page.resumed = session;
  return [
    say.RESUME,
    results.map(({ toolCallId, output, result = output?.value }) =>
      say.result(toolCallId, { output: result, bound: 'always' }),
    ),
  ];
}

/** A help desk has such addresses too, so a command counts only in a thread that the page has subscribed to. */
function command(route: string, page: Page): Listener {
  return {
    sent(frame) {
      const body = frame.json<Body>() ?? {};
      const { threadId: session, toolCallId, approved } = body;
      if (toolCallId) page.declined = approved ? undefined : toolCallId;
      const subscribed = page.subscriptions.get(session);
      if (!session || !subscribed) return say.RELEASE;
      const stop = [say.STOP, say.end('abort')];
      if (route.endsWith('abort')) return [say.speaksOf(session), ofSubagents(page, session, stop), stop];
      subscribed.isPrompted ||= route.endsWith('send-message');
      return [say.speaksOf(session), route.endsWith('send-message') ? say.PROMPT : resume(body, session, page)];
    },
  };
}

function subscription(link: Link, page: Page): Listener {
  const own: { isPrompted?: boolean } = {};
  let session: string;
  let headAt = 0;
  let isHeard = false;

  return {
    tokens: TOKENS,
    sent(frame) {
      const thread = frame.json<Body>()?.threadId;
      if (!thread) return say.RELEASE;
      session = page.thread = thread;
      page.subscriptions.set(session, own);
      return [say.speaksOf(session), say.VIEW];
    },
    head: () => ((headAt = link.age()), session ? [say.feed(session), say.BACK] : say.RELEASE),
    *received(frame): Iterable<Facts> {
      const isReplay = !own.isPrompted && link.age() - headAt < REPLAY_MS;
      if (isReplay && !isHeard) yield say.CATCH_UP;
      isHeard = true;
      const chunk = frame.json<Chunk>();
      if (chunk?.type) yield readChunk(chunk, { shared: page, session, isReplay });
    },
    closed(how) {
      if (page.subscriptions.get(session) !== own) return say.RELEASE;
      // The page moved away from the thread. Its run may go on, unheard.
      return how === 'aborted' && [say.LEFT, page.thread === session && say.about({ session: page.id }, say.VIEW)];
    },
  };
}

function stream(link: Link, route: string, page: Page): Listener {
  let session = page.thread;
  let body: Loose<Body> = {};
  let isOurs = false;

  function begin(): Facts {
    [isOurs, page.thread] = [true, session];
    const first = route === 'stream' && (resume(body, session, page) ?? say.PROMPT);
    return [say.reply(session), say.about({ agoMs: link.age() }, first)];
  }

  return {
    tokens: TOKENS,
    sent(frame) {
      body = frame.json<Body>() ?? {};
      const { memory, threadId = memory?.thread, toolCallId } = body;
      if (toolCallId) page.declined = route === 'decline-tool-call' ? toolCallId : undefined;
      session = threadId ?? (route === 'stream' ? page.id : session);
      // Other frameworks have an `/agents/…/stream` too. Without Mastra's `memory`, the first chunk shows whose it is.
      return !!memory?.thread && begin();
    },
    received(frame) {
      const chunk = frame.json<Chunk>();
      if (!isOurs && chunk?.from !== 'AGENT') return say.RELEASE;
      return [!isOurs && begin(), !!chunk?.type && readChunk(chunk, { shared: page, session, isReplay: false })];
    },
  };
}
