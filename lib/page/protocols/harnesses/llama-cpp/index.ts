// The page that llama.cpp's server comes with. It calls Chat Completions and runs the tool loop itself. The chat's id is
// only in the page's address. Resumed streams are from the source of builds after 9222, and were not run.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Reader } from '../../model-apis/loop';
import { Reply } from '../../model-apis/loop/reply';
import { isPageRequest, summaryOf, turnOf, type ChatMessage } from '../../model-apis/loop/request';
import { chunkReader, tokenOf } from '../../model-apis/openai-chat';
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
  decoder(state) {
    const page: Page = { ...state, queues: new Map() };
    return (link) => {
      const { pathname, searchParams } = link.url;
      if (isPost(link) && pathname.endsWith('/v1/chat/completions')) return listenToRequest(link, page);
      if (isPost(link)) return page.queues.size > 0 ? listenToTool(page, chatOnScreen(page)) : undefined;
      const chat = pathname.endsWith('/v1/stream') && searchParams.get('conv_id')?.split('::')[0];
      if (chat && link.method === 'GET') return listenToResumed(link, chat, page);
      if (chat && link.method === 'DELETE') return { opened: () => [say.speaksOf(chat), say.STOP, say.end('abort')] };
      return undefined;
    };
  },
};

/** A call's arguments are needed whole, to know the request that runs it. */
const tokens = (text: string): string | undefined => (text.includes('"arguments"') ? undefined : tokenOf(text));

const chatOnScreen = (page: Page): string | undefined => CHAT_ID.exec(page.address())?.[1];

function listenToRequest(link: Link, page: Page): Listener {
  let read: Reader | undefined;
  return {
    tokens,
    *sent(frame): Iterable<Facts> {
      const { messages = [], model, stream, tools, ...body }: Loose<Body> = frame.json<Body>() ?? {};
      const isWarmUp = body.n_predict === 0;
      const request = summaryOf({ turns: messages.map(turnOf), model, isStreamed: stream, tools, isWarmUp });
      // A chat that is off screen goes on too, and is known by the calls that its request answers.
      const [earlier, queue] =
        [...page.queues].find(([, each]) => request.results.some(({ call }) => each.has(call))) ?? [];
      const chat = earlier ?? chatOnScreen(page);
      if (!chat || !(body.reasoning_format || isWarmUp)) return yield say.RELEASE;
      if (isPageRequest(request, [])) return yield [say.CLAIM, say.RELEASE];

      const goesOn = queue && !request.endsWithUser;
      // A new prompt takes the place of the calls that the page had left.
      yield say.about({ session: chat }, queue?.settle(messages), page.queues.delete(chat) && !goesOn && say.end());
      yield [say.reply(chat), goesOn ? [say.RESUME, say.WAITING] : say.PROMPT, say.model(model)];
      read = replyReader(new QueuingReply(chat, request, link), page);
    },
    received: (frame) => read?.(frame),
  };
}

function listenToResumed(link: Link, chat: string, page: Page): Listener {
  let read: Reader | undefined;
  return {
    tokens,
    // The page also opens this only to see its status, so it counts from its first frame.
    received: (frame) => [
      !read && [say.rejoin(chat), say.JOIN],
      (read ??= replyReader(new QueuingReply(chat, summaryOf({ turns: [] }), link), page))(frame),
    ],
  };
}

/** Calls do not start at the reply's finish, as they do on other pages: each waits for its turn and for the user. */
class QueuingReply extends Reply {
  override finish(word: unknown): Facts {
    return (this.calls.length === 0 || word === 'error') && super.finish(word);
  }
}

function replyReader(reply: Reply, page: Page): Reader {
  const read = chunkReader(reply);
  return (frame) => {
    const queue = page.queues.get(reply.session);
    if (/"tool_calls": ?\[\s*\{/.test(frame.text))
      page.queues.set(reply.session, (queue ?? new ToolQueue()).add(frame));
    // With calls to run, the run outlives this response.
    return frame.text === '[DONE]' && queue && reply.stage !== 'over'
      ? [reply.closed(), queue.takeUpNext(page), say.RELEASE]
      : read(frame);
  };
}
