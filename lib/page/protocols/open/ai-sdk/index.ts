// The Vercel AI SDK's UI message stream (v5 and later): https://ai-sdk.dev/docs/ai-sdk-ui/stream-protocol
import type { Loose } from '../../../../model/json';
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../../protocol';
import { chunkReader, isChatRequest, readRequest, type ChatRequest, type Chunk } from './chunks';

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
  let run: RunWriter | undefined;
  let read: (chunk: Loose<Chunk>) => void;
  let isHeard = false;

  function begin(): RunWriter {
    link.claim();
    const begun = link.run(resumed ?? request?.id ?? pageSession);
    if (resumed) begun.resume();
    else readRequest(begun.stream(), request, link.age());
    read = chunkReader(link, begun, resumed !== undefined);
    return begun;
  }

  return {
    deltas: [TEXT_DELTA, REASONING_DELTA],
    needsDeltas: () => run?.isInTags ?? false,
    sent(frame) {
      request = frame.json<ChatRequest>();
      if (isChatRequest(request)) run = begin();
    },
    head({ status, type, header }) {
      if (header('x-vercel-ai-ui-message-stream') && status === 200) run ??= begin();
      if (!run && !type.includes('event-stream')) link.release();
    },
    received(frame) {
      const { text } = frame;
      // The app reshaped its request, and another origin hides the header: the first chunk is all there is to go by.
      if (!run && !FIRST_CHUNK.test(text)) return link.release();
      run ??= begin();
      if (resumed && !isHeard) run.catchUp();
      isHeard = true;
      if (text.startsWith(TEXT_DELTA) && !run.needsText) read({ type: 'text-delta' });
      else if (text.startsWith(REASONING_DELTA)) read({ type: 'reasoning-delta' });
      else if (text === '[DONE]') run.done('stop');
      else read(frame.json<Chunk>() ?? {});
    },
  };
}

/** `WebSocketChatTransport` wraps the same requests and chunks, and tells turns apart by `requestId`. */
function overSocket(link: Link, pageSession: string): Listener {
  const turns = new Map<string | undefined, { run: RunWriter; read(chunk: Loose<Chunk>): void }>();
  let isOurs = false;
  return {
    sent(frame) {
      const request = frame.json<SocketFrame>() ?? {};
      const { type, requestId, id = pageSession } = request;
      const isSend = type === 'send' && isChatRequest(request);
      isOurs ||= isSend || (type === 'resume' && Boolean(requestId && request.id));
      if (!isOurs) return link.release();
      if (type === 'abort') turns.get(requestId)?.run.done(type);
      if (type === 'abort') turns.delete(requestId);
      if (!isSend && type !== 'resume') return;
      const run = link.run(id).follow();
      turns.set(requestId, { run, read: chunkReader(link, run, !isSend) });
      if (isSend) readRequest(run, { ...request, ...request.body }, 0);
    },
    received(frame) {
      if (!isOurs) return link.release();
      const { type, requestId, chunk = {} } = frame.json<SocketFrame>() ?? {};
      const turn = turns.get(requestId);
      if (type === 'start') turn?.run.catchUp();
      else if (type === 'chunk') turn?.read(chunk);
      else if (type === 'error' && turns.delete(requestId)) turn!.run.end(type);
      else if (turns.delete(requestId)) turn!.run.closed('ended', false);
    },
  };
}
