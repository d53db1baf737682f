// Open WebUI: a POST starts a reply, and one socket.io connection tells of all the user's chats.
// Written from the source of 0.11 and of October 2026, and not checked against the real thing.
import type { Loose } from '../../../../model/json';
import { socketIo, type Packet } from '../../../framing/socket-io';
import type { RunEnding, Signal } from '../../../../model/signal';
import { BEAT, isPost, OUTPUT, type Link, type Listener, type Protocol } from '../../protocol';
import { prompt, type Chat } from '../chat';
import { Reply, type Completion } from './reply';

interface Request {
  model: string;
  chat_id: string;
  /** The socket's id. Without it, the reply comes as OpenAI's would. */
  session_id: string;
  id: string;
  /** One for each of the models that answer side by side. */
  message_ids: { message_id: string }[];
}

interface Event {
  chat_id: string;
  message_id: string;
  data: { type: string; data: Completion & { active: boolean } };
}

interface Turn {
  /** Set if this page sent the prompt. */
  chat?: Chat;
  /** The replies that are not over, by message id. */
  replies: Map<string, Reply>;
}

interface Page {
  id: string;
  /** By chat id. */
  turns: Map<string, Turn>;
  /** Messages that are over, since events about them go on. */
  over: Set<string>;
  /** The chat that each of the server's questions is about, by the id that its answer will have. */
  questions: Map<string, string>;
}

const QUESTION = /^(confirmation|input|request:(user_input|elicitation))$/;

export const openWebUi: Protocol = {
  id: 'open-webui',
  name: 'Open WebUI',
  patterns: { text: /"user-join"/ },
  // From the source of 0.11
  modelButton: 'button[id^="model-selector-"][id$="-button"]',
  sessionIn: { pattern: /\/c\/([^/?#]+)/, namedLate: true },
  watch(id) {
    const page: Page = { id, turns: new Map(), over: new Set(), questions: new Map() };
    return (link) => {
      const { pathname } = link.url;
      if (pathname.includes('/ws/socket.io')) return listenToSocket(link, page);
      if (!isPost(link)) return undefined;
      if (pathname.endsWith('/api/chat/completions')) return listenToPrompt(link, page);
      // Titles, tags and suggestions look like chats to the decoders of model APIs.
      if (/\/api\/v1\/tasks\/\w+\/completions$/.test(pathname)) link.claim();
      // No event tells of a stop during an approval.
      const chat = decodeURIComponent(/\/api\/tasks\/chat\/([^/]+)\/stop$/.exec(pathname)?.[1] ?? '');
      if (chat) link.emit(chat, finish(page, chat, 'stopped'));
      return undefined;
    };
  },
};

function finish({ turns, over }: Page, chat: string, outcome: RunEnding): Signal {
  for (const message of turns.get(chat)?.replies.keys() ?? []) over.add(message);
  turns.delete(chat);
  return { type: 'end', outcome };
}

/** Names a new chat, by the response to its prompt or by its first event, whichever comes first. */
function name({ id: standIn, turns }: Page, id: string): void {
  const turn = turns.get(standIn)!;
  turns.delete(standIn);
  turns.set(id, turn);
  turn.chat!.name(id);
}

function listenToPrompt(link: Link, page: Page): Listener {
  let chat: Chat | undefined;
  const fail = (): void => chat?.emit(finish(page, chat.id, 'failed'));
  return {
    sent(frame) {
      const { model, chat_id, session_id, id, message_ids: all } = frame.json<Request>() ?? {};
      if (!session_id || !id) return link.release();
      const messages = Array.isArray(all) ? all.map(({ message_id = id }) => message_id) : [id];
      finish(page, chat_id || page.id, 'unknown');
      chat = prompt(link, page.id, chat_id, { model, run: id });
      page.turns.set(chat.id, { chat, replies: new Map(messages.map((message) => [message, new Reply()])) });
    },
    head: ({ status }) => (!chat ? link.release() : status >= 400 ? fail() : undefined),
    received(frame) {
      const { chat_id, error } = frame.json<{ chat_id: string; error: unknown }>() ?? {};
      if (error) fail();
      else if (chat_id && chat && page.turns.get(page.id)?.chat === chat) name(page, chat_id);
    },
    closed: (how) => (how === 'failed' ? fail() : undefined),
  };
}

function listenToSocket(link: Link, page: Page): Listener | undefined {
  const { turns, over, questions } = page;
  const tellAll = (signal: Signal): void => turns.forEach((_, chat) => link.emit(chat, signal));

  function received({ name: event, id: question, data }: Packet): void {
    if (event !== 'events' && event !== 'chat-events') return;
    const { chat_id: chat, message_id: message, data: { type = '', data: body } = {} }: Loose<Event> = data() ?? {};
    if (!chat || !message) return;
    const emit = (signal: Signal): void => link.emit(chat, signal);
    if (turns.get(page.id)?.replies.has(message)) name(page, chat);

    const isCompletion = type === 'chat:completion' || type === 'response:completion';
    if (!turns.get(chat)?.replies.has(message)) {
      // After a reload or a lost connection, or for another tab's prompt.
      if (over.has(message) || !(body?.active || (isCompletion && !body?.done))) return;
      if (!turns.has(chat)) {
        turns.set(chat, { replies: new Map() });
        emit({ type: 'start', run: message, joined: true });
      }
      turns.get(chat)!.replies.set(message, new Reply());
    }
    const { replies } = turns.get(chat)!;
    const reply = replies.get(message)!;
    function end(outcome: RunEnding): void {
      over.add(message!);
      if (replies.delete(message!) && replies.size === 0) emit(finish(page, chat!, outcome));
    }

    if (isCompletion) for (const signal of reply.read(body ?? {}, message)) emit(signal);
    if (type === 'chat:message:error' || (isCompletion && body?.error)) end('failed');
    else if (isCompletion && body?.done) end('completed');
    else if (type === 'chat:tasks:cancel') emit(finish(page, chat, 'stopped'));
    // A reply that waits for an approval has no task until it is answered.
    else if (type === 'chat:active' && !body?.active && !reply.isAsking) end('unknown');
    else if (question && QUESTION.test(type)) {
      questions.set(question, chat);
      emit({ type: 'ask', id: `question ${question}`, call: reply.onlyCall });
    } else if (!isCompletion) emit(/^(chat:)?message(:delta)?$/.test(type) ? OUTPUT : BEAT);
  }

  return socketIo(link, {
    sent({ type, name: event, id = '', data }) {
      if (event === 'user-join') link.claim();
      const chat = type === 'ack' && questions.get(id);
      if (!chat) return;
      questions.delete(id);
      link.emit(chat, { type: 'answer', id: `question ${id}`, decision: data() === false ? 'denied' : 'granted' });
    },
    received,
    pinged: () => tellAll({ type: 'beat', keepalive: true }),
    dropped() {
      tellAll({ type: 'lost' });
      turns.clear();
    },
  });
}
