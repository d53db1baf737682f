// The Vercel AI SDK's UI message stream (v5 and later): https://ai-sdk.dev/docs/ai-sdk-ui/stream-protocol
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { chunkReader, isChatRequest, readRequest, type ChatRequest, type Chunk } from './chunks';

interface SocketFrame extends ChatRequest {
  type: string;
  requestId: string;
  body: { model: string };
  chunk: Chunk;
}

const REJOIN_PATH = /\/([^/]+)\/stream$/;
/** Any progress stream may begin so. */
const START = /^\{"type":"start"(\}|,"message(Id|Metadata)")/;
const OWN_CHUNK =
  /^\{"type":"(start-step"\}|(text|reasoning)-(start|delta)","id"|tool-input-\w+","toolCallId"|error","errorText")/;

export const aiSdk: Protocol = {
  id: 'ai-sdk',
  name: 'AI SDK',
  patterns: { text: /\{"type":"(start|start-step|resume)"/ },
  decoder: (page) => (link) => {
    if (link.via === 'websocket') return overSocket(page.session);
    const rejoined = link.method === 'GET' ? REJOIN_PATH.exec(link.url.pathname)?.[1] : undefined;
    return isPost(link) || rejoined ? overHttp(link, page.session, rejoined) : undefined;
  },
};

function overHttp(link: Link, pageSession: string, rejoined: string | undefined): Listener {
  const read = chunkReader(rejoined !== undefined);
  let request: Loose<ChatRequest> | undefined;
  let isOurs = false;
  let isHeard = false;
  /** The first chunk, while it is not known whose stream this is. */
  let held: Loose<Chunk> | undefined;

  function begin(): Facts {
    isOurs = true;
    if (rejoined) return say.rejoin(rejoined);
    return [say.reply(request?.id ?? pageSession), say.about({ agoMs: link.age() }, readRequest(request))];
  }

  return {
    tokens: ['{"type":"text-delta"', '{"type":"reasoning-delta"'],
    sent: (frame) => isChatRequest((request = frame.json<ChatRequest>())) && begin(),
    head({ status, type, header }) {
      if (isOurs) return undefined;
      if (header('x-vercel-ai-ui-message-stream') && status === 200) return begin();
      return !type.includes('event-stream') && say.RELEASE;
    },
    *received(frame): Iterable<Facts> {
      // The app reshaped its request, and another origin hides the header: the chunks are all there is to go by.
      if (!isOurs && !held && START.test(frame.text)) return void (held = frame.json<Chunk>());
      if (!isOurs && !(held && OWN_CHUNK.test(frame.text)))
        return yield !frame.text.startsWith('{"type":"data-') && say.RELEASE;
      if (!isHeard) yield [!isOurs && begin(), !!rejoined && say.CATCH_UP, held && read(held)];
      isHeard = true;
      yield frame.text === '[DONE]' ? say.close('stop') : read(frame.json<Chunk>());
    },
  };
}

/** `WebSocketChatTransport` wraps the same requests and chunks, and tells turns apart by `requestId`. */
function overSocket(pageSession: string): Listener {
  const turns = new Map<string | undefined, { session: string; read: ReturnType<typeof chunkReader> }>();
  let isOurs = false;

  function* readTurn({ type, requestId: reply, chunk }: Loose<SocketFrame>): Iterable<Facts> {
    const turn = turns.get(reply);
    if (!turn) return;
    const subject = { session: turn.session, reply };
    if (type === 'start') return yield say.CATCH_UP;
    if (type === 'chunk') return yield say.about(subject, turn.read(chunk));
    turns.delete(reply);
    yield say.about(
      subject,
      type === 'abort' && say.STOP,
      say.close(type === 'abort' || type === 'error' ? type : undefined),
    );
  }

  return {
    sent(frame) {
      const request = frame.json<SocketFrame>() ?? {};
      const { type, requestId, id: session = pageSession } = request;
      const isSend = type === 'send' && isChatRequest(request);
      isOurs ||= isSend || (type === 'resume' && Boolean(requestId && request.id));
      if (!isOurs) return say.RELEASE;
      if (!isSend && type !== 'resume') return type === 'abort' && readTurn(request);
      turns.set(requestId, { session, read: chunkReader(!isSend) });
      return [
        say.feed(session),
        isSend && say.about({ reply: requestId }, readRequest({ ...request, ...request.body })),
      ];
    },
    received: (frame) => (isOurs ? readTurn(frame.json<SocketFrame>() ?? {}) : say.RELEASE),
  };
}
