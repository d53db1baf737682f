// LibreChat: a POST starts a run, and the page reads its events over XHR, from that response or from a stream that it
// can leave and take up again. Run against 0.8.8-rc1. The events that mark a tool's start are from later source.
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../../protocol';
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
  let run: RunWriter | undefined;
  let read: ReturnType<typeof createEventReader> | undefined;
  return {
    sent(frame) {
      const { conversationId: id, endpoint, model, text } = frame.json<Request>() ?? {};
      if (endpoint && text !== undefined) run = link.run(id && id !== 'new' ? id : pageSession).prompt();
      run?.model(model);
    },
    head({ type }) {
      if (!run) link.release();
      else if (type.includes('event-stream')) read = createEventReader(link, run.stream());
    },
    received(frame) {
      const { streamId, message } =
        (run?.id === pageSession && frame.json<{ streamId: string; message: Request }>()) || {};
      const id = streamId ?? message?.conversationId;
      if (id) run!.rename(id);
      read?.(frame);
    },
  };
}

function listenToStream(link: Link, session: string): Listener {
  const run = link.run(session).resume();
  return {
    received: createEventReader(link, run),
    // The run goes on when the page leaves it.
    closed(how) {
      if (how === 'aborted') run.leave();
      else run.lose();
      link.release();
    },
  };
}

function listenToUser(link: Link, action: 'abort' | 'resume'): Listener {
  return {
    sent(frame) {
      const { conversationId: session, actionId, decisions = [{}] } = frame.json<Request>() ?? {};
      if (session && action === 'abort') link.run(session).end(action);
      for (const { tool_call_id: call, decision = '' } of session && actionId ? decisions : []) {
        link.run(session!).answer(askId(actionId!, call), /^(reject|respond)$/.test(decision) ? 'denied' : 'granted');
      }
      link.release();
    },
  };
}
