// The page that llama.cpp's server comes with. It calls Chat Completions and runs the tool loop itself. The chat's id is
// only in the page's address. Resumed streams are from the source of builds after 9222, and were not run.
import type { Loose } from '../../../../model/json';
import type { Frame } from '../../../framing/frame';
import { Reply } from '../../model-apis/loop/reply';
import { isPageRequest, summaryOf, turnOf, type ChatMessage } from '../../model-apis/loop/request';
import { readChunks } from '../../model-apis/openai-chat';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { listenToTool, ToolQueue, type Page } from './tools';

interface Body {
  model: string;
  stream: boolean;
  messages: ChatMessage[];
  tools: unknown[];
  /** The page sends this with every request, and `n_predict` of 0 to fill the server's cache. */
  reasoning_format: string;
  n_predict: number;
}

const CHAT_ID = /#\/chat\/([^/?]+)/;

export const llamaCpp: Protocol = {
  id: 'llama-cpp',
  name: 'llama.cpp',
  modelButton: 'form button[style*="100cqw"]',
  stopButton: 'form button:has(.lucide-square)',
  sessionIn: { pattern: CHAT_ID },
  watch(_pageSession, state) {
    const page: Page = { ...state, queues: new Map() };
    return (link) => {
      const { pathname, searchParams } = link.url;
      if (isPost(link) && pathname.endsWith('/v1/chat/completions')) return listenToRequest(link, page);
      if (isPost(link)) return page.queues.size > 0 ? listenToTool(link, page, chatOnScreen(page)) : undefined;
      const chat = pathname.endsWith('/v1/stream') && searchParams.get('conv_id')?.split('::')[0];
      if (chat && link.method === 'GET') return listenToResumed(link, chat, page);
      if (chat && link.method === 'DELETE' && link.run(chat).isOpen) link.run(chat).end('stopped');
      return undefined;
    };
  },
};

const chatOnScreen = (page: Page): string | undefined => CHAT_ID.exec(page.address())?.[1];

function listenToRequest(link: Link, page: Page): Listener {
  let read: ((frame: Frame) => void) | undefined;
  return {
    sent(frame) {
      const { messages = [], model, stream, tools, ...body }: Loose<Body> = frame.json<Body>() ?? {};
      const isWarmUp = body.n_predict === 0;
      const request = summaryOf({
        turns: messages.map(turnOf),
        model,
        isStreamed: stream,
        tools: tools?.length,
        isWarmUp,
      });
      // A chat that is off screen goes on too, and is known by the calls that its request answers.
      const [earlier, queue] =
        [...page.queues].find(([, each]) => request.results.some(({ call }) => each.has(call))) ?? [];
      const chat = earlier ?? chatOnScreen(page);
      if (!chat || !(body.reasoning_format || isWarmUp)) return link.release();
      link.claim();
      if (isPageRequest(request, [])) return link.release();

      const run = link.run(chat).stream();
      queue?.settle(run, messages);
      if (queue && !request.endsWithUser) run.phase('waiting');
      else run.prompt({ agoMs: link.age() });
      run.model(model);
      page.queues.delete(chat);
      read = readReply(link, chat, page, model);
    },
    received: (frame) => read?.(frame),
  };
}

function listenToResumed(link: Link, chat: string, page: Page): Listener {
  let read: ((frame: Frame) => void) | undefined;
  return {
    // The page also opens this only to see its status, so it counts from its first frame.
    received(frame) {
      if (!read) link.run(chat).resume().start({ joined: true });
      (read ??= readReply(link, chat, page))(frame);
    },
  };
}

/** Calls do not start at the reply's finish, as they do on other pages: each waits for its turn and for the user. */
class QueuingReply extends Reply {
  hasCalls = false;

  override finish(word: unknown): void {
    if (!this.hasCalls || word === 'error') super.finish(word);
  }
}

function readReply(link: Link, chat: string, page: Page, model?: string): (frame: Frame) => void {
  const run = link.run(chat);
  const request = summaryOf({ turns: [], model });
  const reply = new QueuingReply(run, link, {
    session: chat,
    request,
    stage: 'open',
    age: () => 0,
    calls: [],
    attempt: 0,
  });
  const read = readChunks(reply);
  return (frame) => {
    if (/"tool_calls": ?\[\s*\{/.test(frame.text))
      page.queues.set(chat, (page.queues.get(chat) ?? new ToolQueue()).add(frame));
    reply.hasCalls = page.queues.has(chat);
    if (frame.text !== '[DONE]' || !reply.hasCalls) return read(frame);
    // The run outlives this response.
    reply.close();
    link.release();
    page.queues.get(chat)!.askAboutNext(run, page);
  };
}
