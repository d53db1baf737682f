// LibreChat: a POST starts a run, and the page reads its events over XHR, from that response or from a stream that it
// can leave and take up again. Written from the source of 2026, and not checked against the real thing;
// only its step events were recorded, from `@librechat/agents` 4.1.1.
import { cutShort, isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { prompt, type Chat } from '../chat';
import { askId, createEventReader } from './events';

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
  // From the source of 2026
  modelButton: '[data-testid="model-selector-button"]',
  sessionIn: { pattern: /\/c\/(?!new\b)([^/?#]+)/, namedLate: true },
  watch: (pageSession) => (link) => {
    // A stream has its conversation's id.
    const [, stream, action] = ROUTE.exec(link.url.pathname) ?? [];
    if (stream && link.method === 'GET') return listenToStream(link, decodeURIComponent(stream));
    if (!action || !isPost(link)) return undefined;
    return action === 'abort' || action === 'resume' ? listenToUser(link, action) : listenToPrompt(link, pageSession);
  },
};

function listenToPrompt(link: Link, pageSession: string): Listener {
  const read = createEventReader(link);
  let chat: Chat | undefined;
  let isStream = false;
  return {
    sent(frame) {
      const { conversationId: id, endpoint, model, text } = frame.json<Request>() ?? {};
      if (endpoint && text !== undefined) chat = prompt(link, pageSession, id === 'new' ? undefined : id, { model });
    },
    head({ status, type }) {
      isStream = type.includes('event-stream');
      if (!chat) link.release();
      else if (status >= 400) chat.emit({ type: 'end', outcome: 'failed' });
    },
    received(frame) {
      if (chat?.id === pageSession) {
        const { streamId, message } = frame.json<{ streamId: string; message: Request }>() ?? {};
        chat.name(streamId ?? message?.conversationId);
      }
      if (isStream) for (const signal of read(frame)) chat?.emit(signal);
    },
    closed(how) {
      if (isStream) chat?.emit(cutShort(how));
      else if (how === 'failed') chat?.emit({ type: 'end', outcome: 'failed' });
    },
  };
}

function listenToStream(link: Link, session: string): Listener {
  const read = createEventReader(link);
  return {
    // Only a run that is over has no stream.
    head: ({ status }) => (status === 404 ? link.emit(session, { type: 'end', outcome: 'unknown' }) : undefined),
    received(frame) {
      for (const signal of read(frame)) link.emit(session, signal);
    },
    // The run goes on when the page leaves it.
    closed: () => link.emit(session, { type: 'lost' }),
  };
}

function listenToUser(link: Link, action: 'abort' | 'resume'): Listener {
  return {
    sent(frame) {
      const { conversationId: session, actionId, decisions = [{}] } = frame.json<Request>() ?? {};
      if (session && action === 'abort') link.emit(session, { type: 'end', outcome: 'stopped' });
      for (const { tool_call_id: call, decision = '' } of session && actionId ? decisions : []) {
        const isRefused = /^(reject|respond)$/.test(decision);
        link.emit(session!, { type: 'answer', id: askId(actionId!, call), decision: isRefused ? 'denied' : 'granted' });
      }
      link.release();
    },
  };
}
