// LibreChat: a POST starts a run, and the page reads its events over XHR, from that response or from a stream that it
// can leave and take up again. Run against 0.8.8-rc1. The events that mark a tool's start are from later source.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { isPost, type Listener, type Protocol } from '../../protocol';
import { askId, createEventReader, TOKENS } from './events';

interface Request {
  conversationId: string;
  endpoint: string;
  model: string;
  text: string;
  actionId: string;
  decisions: { tool_call_id: string; decision: string }[];
}

const ROUTE = /\/api\/agents\/chat\/(?:stream\/([^/]+)|([^/]+))$/;

export const libreChat: Protocol = {
  id: 'librechat',
  name: 'LibreChat',
  patterns: { path: /\/agents\/chat\// },
  modelButton: '[data-testid="model-selector-button"]',
  sessionIn: { pattern: /\/c\/(?!new\b)([^/?#]+)/, namedLate: true },
  decoder: (page) => (link) => {
    // A stream has its conversation's id.
    const [, stream, action] = ROUTE.exec(link.url.pathname) ?? [];
    if (stream && link.method === 'GET') return listenToStream(decodeURIComponent(stream));
    if (!action || !isPost(link)) return undefined;
    if (action !== 'abort' && action !== 'resume') return listenToPrompt(page.session);
    return { sent: (frame) => [readCommand(action, frame.json<Request>() ?? {}), say.RELEASE] };
  },
};

function listenToPrompt(pageSession: string): Listener {
  let session: string | undefined;
  let read: ReturnType<typeof createEventReader> | undefined;
  return {
    tokens: TOKENS,
    sent(frame) {
      const { conversationId: id, endpoint, model, text } = frame.json<Request>() ?? {};
      if (!endpoint || text === undefined) return say.RELEASE;
      session = id && id !== 'new' ? id : pageSession;
      return [say.speaksOf(session), say.PROMPT, say.model(model)];
    },
    head({ type }) {
      if (!session) return say.RELEASE;
      if (type.includes('event-stream')) read = createEventReader();
      return read && say.reply(session);
    },
    received(frame) {
      const { streamId, message } =
        (session === pageSession && frame.json<{ streamId: string; message: Request }>()) || {};
      const id = streamId ?? message?.conversationId;
      return [!!id && say.rename((session = id)), read?.(frame)];
    },
  };
}

/** The run goes on when the page leaves its stream. */
function listenToStream(session: string): Listener {
  return {
    tokens: TOKENS,
    opened: () => say.feed(session),
    received: createEventReader(),
    closed: (how) => how === 'aborted' && say.LEFT,
  };
}

function readCommand(action: string, { conversationId: session, actionId, decisions = [{}] }: Loose<Request>): Facts {
  if (session && action === 'abort') return say.about({ session }, say.STOP, say.end('stopped'));
  if (!session || !actionId) return undefined;
  return decisions.map(({ tool_call_id: call, decision = '' }) =>
    say.about(
      { session },
      say.answer(askId(actionId, call), /^(reject|respond)$/.test(decision) ? 'denied' : 'granted'),
    ),
  );
}
