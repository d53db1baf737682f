// Open WebUI: a POST starts a reply, and one socket.io connection tells of all the user's chats.
// Run against 0.11.0. Deltas and tool approvals are from the source of October 2026, and were not run.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { read, type Table } from '../../../decoding/table';
import { socketIo, type Packet } from '../../../framing/socket-io';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { readCompletion, type Completion } from './reply';

interface Request {
  model: string;
  chat_id: string;
  /** The socket's id. Without it, the reply comes as OpenAI's would. */
  session_id: string;
  id: string;
  /** One for each of the models that answer side by side. */
  message_ids: { message_id: string }[];
}

interface Response {
  chat_id: string;
  error: unknown;
  task_id: string;
  task_ids: string[];
}

interface Event {
  chat_id: string;
  message_id: string;
  data: { type: string; data: Completion & { active: boolean } };
}

/** The messages that answer one prompt, side by side. */
interface Turn {
  session: string;
  run: string;
  unfinished: Set<string>;
  /** How often "Continue" has asked for more. Each time has counts of its own. */
  round?: number;
  /** The server has begun to work on it. */
  isHeard?: boolean;
}

interface Page {
  session: string;
  /** Chainlit's socket has the same path. */
  isOurs?: boolean;
  /** By the id of each message, and of each task. */
  turns: Map<string | undefined, Turn>;
  /** By chat, the turn of a prompt that this page did not send. */
  joined: Map<string, Turn>;
  /** The turn that each of the server's questions is about, by the id that its answer will have. */
  questions: Map<string | undefined, Turn>;
}

const STOP = /\/api\/tasks\/(?:chat\/([^/]+)\/stop|stop\/([^/]+))$/;
const TOKEN =
  /^42\["events",\{"chat_id":"(?<session>[^"]*)","message_id":"([^"]*)","data":\{"type":"response:completion","data":\{"type":"([\w.]+\.delta)"/;
const QUESTION = /^(confirmation|input|request:(user_input|elicitation))$/;
const NO_CHANGE =
  /^(chat:(list|title|tags|outlet|reload|message:\w+)|status|source|citation|code_execution|notification|replace|files|embeds|execute(:\w+)?|(terminal|request):[\w:]+)$/;

const EVENTS: Table<Event['data']['data'], [message: string, turn: Turn]> = {
  'chat:completion': readReply,
  'response:completion': readReply,
  'chat:message:error': (_, message, turn) => endReply(message, turn, 'error'),
  'chat:tasks:cancel': (_, message, turn) => endReply(message, turn, 'cancelled'),
  // A reply that waits for an approval has no task until it is answered.
  'chat:active': ({ active }) => (active ? say.ACTIVITY : say.close()),
  message: say.OUTPUT,
  'message:delta': say.OUTPUT,
  'chat:message': say.OUTPUT,
  'chat:message:delta': say.OUTPUT,
  context_compaction: ({ done }) => (done ? say.WAITING : say.COMPACTION),
};

export const openWebUi: Protocol = {
  id: 'open-webui',
  name: 'Open WebUI',
  patterns: { text: /"user-join"/ },
  modelButton: 'button[id^="model-selector-"][id$="-button"]',
  sessionIn: { pattern: /\/c\/([^/?#]+)/, namedLate: true },
  decoder({ session: pageSession }) {
    const page: Page = { session: pageSession, turns: new Map(), joined: new Map(), questions: new Map() };
    return (link) => {
      const { pathname } = link.url;
      if (pathname.includes('/ws/socket.io')) return listenToSocket(link, page);
      if (!isPost(link)) return undefined;
      if (pathname.endsWith('/api/chat/completions')) return listenToPrompt(page);
      if (!page.isOurs) return undefined;
      // Titles, tags and suggestions look like chats to the decoders of model APIs.
      if (/\/api\/v1\/tasks\/\w+\/completions$/.test(pathname)) return { opened: () => say.CLAIM };
      // No event tells of a stop during an approval.
      const [, chat, task] = STOP.exec(pathname) ?? [];
      const session = chat ? decodeURIComponent(chat) : page.turns.get(task)?.session;
      return session ? { opened: () => say.about({ session }, say.STOP, say.end('stopped')) } : undefined;
    };
  },
};

function readReply(reply: Loose<Completion>, message: string, turn: Turn): Facts {
  const word = reply.error ? 'error' : reply.done && 'done';
  return [
    readCompletion(reply, turn.round ? `${message}.${turn.round}` : message),
    word && endReply(message, turn, word),
  ];
}

function endReply(message: string, { unfinished }: Turn, word: string): Facts {
  unfinished.delete(message);
  return unfinished.size === 0 && say.end(word);
}

/** Names a new chat, by the response to its prompt or by its first event, whichever comes first. */
function rename({ session }: Page, turn: Turn, chat: string | undefined): Facts {
  return !!chat && turn.session === session && say.about({ session }, say.rename((turn.session = chat)));
}

function listenToPrompt(page: Page): Listener {
  let turn: Turn;
  return {
    sent(frame) {
      const { model, chat_id, session_id, id, message_ids: all } = frame.json<Request>() ?? {};
      if (!session_id || !id) return say.RELEASE;
      page.isOurs = true;
      // "Continue" asks for more of a message.
      const earlier = page.turns.get(id);
      const messages = Array.isArray(all) ? all.map(({ message_id = id }) => message_id) : [id];
      turn = {
        session: chat_id || page.session,
        run: earlier?.run ?? id,
        unfinished: new Set(messages),
        round: earlier && (earlier.round ?? 0) + 1,
        isHeard: !!earlier,
      };
      for (const message of messages) page.turns.set(message, turn);
      return [
        say.speaksOf(turn.session),
        earlier ? say.about({ run: turn.run }, say.RESUME) : say.PROMPT,
        say.model(model),
      ];
    },
    head: () => !turn && say.RELEASE,
    received(frame) {
      const { chat_id, error, task_id, task_ids = [task_id] } = frame.json<Response>() ?? {};
      for (const task of task_ids) if (task) page.turns.set(task, turn);
      return error ? say.REFUSED : rename(page, turn, chat_id);
    },
  };
}

function listenToSocket(link: Link, page: Page): Listener | undefined {
  const { turns, joined, questions } = page;

  /** After a reload, or for another tab's prompt. */
  function join(session: string, message: string): Facts {
    const beside = joined.get(session)?.unfinished.size ? joined.get(session) : undefined;
    const turn = beside ?? { session, run: message, unfinished: new Set(), isHeard: true };
    turn.unfinished.add(message);
    turns.set(message, turn);
    joined.set(session, turn);
    return say.about({ session, run: message }, beside ? say.name(message) : say.JOIN);
  }

  function* received({ type: kind, name: event, id: question, data }: Packet): Iterable<Facts> {
    if (kind === 'connect') yield page.isOurs && say.BACK;
    if (event !== 'events' && event !== 'chat-events') return;
    const { chat_id: session, message_id: message, data: { type = '', data: body } = {} } = data<Event>() ?? {};
    if (!session || !message) return;
    page.isOurs = true;
    const isWork = body?.active || (type.endsWith(':completion') && !body?.done);
    if (isWork && !turns.has(message)) yield join(session, message);
    const turn = turns.get(message);
    if (type === 'chat:active' && !isWork) joined.delete(session);
    // Events about a message go on after its end.
    if (!turn?.unfinished.has(message)) return;

    const subject = { session, run: turn.run };
    yield [rename(page, turn, session), isWork && !turn.isHeard && say.about(subject, say.START)];
    turn.isHeard ||= isWork;
    if (question && QUESTION.test(type)) {
      questions.set(question, turn);
      yield say.about(subject, say.ask(`question.${question}`, { fromTool: true, question: type !== 'confirmation' }));
    } else if (!Object.hasOwn(EVENTS, type) && NO_CHANGE.test(type)) yield say.about(subject, say.ACTIVITY);
    else yield say.about(subject, read(EVENTS, type, body, message, turn));
  }

  return socketIo(link, {
    tokens: TOKEN,
    *sent({ type, name: event, id, data }): Iterable<Facts> {
      page.isOurs ||= event === 'user-join';
      if (event === 'user-join') yield say.CLAIM;
      const { session, run } = (type === 'ack' && questions.get(id)) || {};
      if (session && questions.delete(id))
        yield say.about({ session, run }, say.answer(`question.${id}`, data() === false ? 'denied' : 'granted'));
    },
    received,
    pinged: () => page.isOurs && say.KEEPALIVE,
    dropped: () => (joined.clear(), page.isOurs && say.LOST),
  });
}
