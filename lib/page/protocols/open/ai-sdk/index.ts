// The Vercel AI SDK's UI message stream (v5 and later): https://ai-sdk.dev/docs/ai-sdk-ui/stream-protocol
import type { Loose } from '../../../../model/json';
import { isChatRequest, Turn, type ChatRequest, type Chunk } from './turn';
import { cutShort, isPost, type Link, type Listener, type Protocol } from '../../protocol';

interface SocketFrame extends ChatRequest {
  type: string;
  requestId: string;
  body: { model: string };
  chunk: Chunk;
}

const RESUME_PATH = /\/([^/]+)\/stream$/;
const FIRST_CHUNK = /^\{"type":"start(-step)?"(\}|,"message(Id|Metadata)")/;
const TEXT_DELTA = '{"type":"text-delta"';
const REASONING_DELTA = '{"type":"reasoning-delta"';

export const aiSdk: Protocol = {
  id: 'ai-sdk',
  name: 'AI SDK',
  patterns: { text: /\{"type":"(start|start-step|resume)"/ },
  watch: (pageSession) => (link) => {
    if (link.via === 'websocket') return overSocket(link, pageSession);
    const resumed = link.method === 'GET' ? RESUME_PATH.exec(link.url.pathname)?.[1] : undefined;
    return isPost(link) || resumed ? overHttp(link, pageSession, resumed) : undefined;
  },
};

function overHttp(link: Link, pageSession: string, resumed: string | undefined): Listener {
  let request: Loose<ChatRequest> | undefined;
  let turn: Turn | undefined;
  const begin = (): Turn =>
    resumed ? new Turn(link, resumed).resume() : new Turn(link, request?.id ?? pageSession).ask(request, link.age());

  return {
    deltas: [TEXT_DELTA, REASONING_DELTA],
    sent(frame) {
      request = frame.json<ChatRequest>();
      if (isChatRequest(request)) turn = begin();
    },
    head({ status, type, header }) {
      if (header('x-vercel-ai-ui-message-stream') && status === 200) turn ??= begin();
      if (status >= 400) turn?.close({ type: 'end', outcome: 'failed' });
      if (status >= 400 || (!turn && !type.includes('event-stream'))) link.release();
    },
    received(frame) {
      const { text } = frame;
      // The app reshaped its request, and another origin hides the header: the first chunk is all there is to go by.
      if (!turn && !FIRST_CHUNK.test(text)) return link.release();
      turn ??= begin();
      if (text.startsWith(TEXT_DELTA)) turn.phase('output');
      else if (text.startsWith(REASONING_DELTA)) turn.phase('reasoning');
      else turn.chunk(text === '[DONE]' ? { type: 'finish' } : (frame.json<Chunk>() ?? {}));
    },
    closed: (how) => turn?.close(cutShort(how)),
  };
}

/** `WebSocketChatTransport` wraps the same requests and chunks, and tells turns apart by `requestId`. */
function overSocket(link: Link, pageSession: string): Listener {
  const turns = new Map<string | undefined, Turn>();
  let isOurs = false;
  return {
    sent(frame) {
      const request = frame.json<SocketFrame>() ?? {};
      const { type, requestId, id = pageSession } = request;
      const isSend = type === 'send' && isChatRequest(request);
      isOurs ||= isSend || (type === 'resume' && Boolean(requestId && request.id));
      if (!isOurs) link.release();
      else if (isSend) turns.set(requestId, new Turn(link, id).ask({ ...request, ...request.body }, 0));
      else if (type === 'resume') turns.set(requestId, new Turn(link, id));
      else if (type === 'abort') turns.get(requestId)?.close(cutShort('aborted'));
    },
    received(frame) {
      if (!isOurs) return link.release();
      const { type, requestId, chunk = {} } = frame.json<SocketFrame>() ?? {};
      const turn = turns.get(requestId);
      if (type === 'start') turn?.resume();
      else if (type === 'chunk') turn?.chunk(chunk);
      else if (turns.delete(requestId)) turn?.close({ type: 'end', outcome: type === 'error' ? 'failed' : 'unknown' });
    },
    closed: () => turns.forEach((turn) => turn.close({ type: 'lost' })),
  };
}
