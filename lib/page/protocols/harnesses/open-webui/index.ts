// Open WebUI: a POST starts a reply, and one socket.io connection tells of all the user's chats.
// Run against 0.11.0. Deltas and tool approvals are from the source of October 2026, and were not run.
import type { Loose } from '../../../../model/json';
import { socketIo, type Packet } from '../../../framing/socket-io';
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../../protocol';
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

interface Event {
  chat_id: string;
  message_id: string;
  data: { type: string; data: Completion & { active: boolean } };
}

interface Page {
  id: string;
  /** The messages that each chat's run still waits for. */
  replies: Map<string, Set<string>>;
  /** Messages that are over, since events about them go on. */
  over: Set<string>;
  /** The chat that each of the server's questions is about, by the id that its answer will have. */
  questions: Map<string, string>;
}

const QUESTION = /^(confirmation|input|request:(user_input|elicitation))$/;
const NO_CHANGE =
  /^(chat:(active|list|title|tags|outlet|reload|message:\w+)|status|source|citation|code_execution|notification|replace|files|embeds|execute(:\w+)?|(terminal|request):[\w:]+)$/;

export const openWebUi: Protocol = {
  id: 'open-webui',
  name: 'Open WebUI',
  patterns: { text: /"user-join"/ },
  modelButton: 'button[id^="model-selector-"][id$="-button"]',
  sessionIn: { pattern: /\/c\/([^/?#]+)/, namedLate: true },
  watch(id) {
    const page: Page = { id, replies: new Map(), over: new Set(), questions: new Map() };
    return (link) => {
      const { pathname } = link.url;
      if (pathname.includes('/ws/socket.io')) return listenToSocket(link, page);
      if (!isPost(link)) return undefined;
      if (pathname.endsWith('/api/chat/completions')) return listenToPrompt(link, page);
      // Titles, tags and suggestions look like chats to the decoders of model APIs.
      if (/\/api\/v1\/tasks\/\w+\/completions$/.test(pathname)) link.claim();
      // No event tells of a stop during an approval.
      const chat = decodeURIComponent(/\/api\/tasks\/chat\/([^/]+)\/stop$/.exec(pathname)?.[1] ?? '');
      if (chat) end(page, link.run(chat), 'stopped');
      return undefined;
    };
  },
};

function forget({ replies, over }: Page, chat: string): void {
  for (const message of replies.get(chat) ?? []) over.add(message);
  replies.delete(chat);
}

function end(page: Page, run: RunWriter, word: string | undefined): void {
  forget(page, run.id);
  run.end(word);
}

/** Names a new chat, by the response to its prompt or by its first event, whichever comes first. */
function rename(link: Link, { id: standIn, replies }: Page, id: string): void {
  replies.set(id, replies.get(standIn)!).delete(standIn);
  link.run(standIn).rename(id);
}

function listenToPrompt(link: Link, page: Page): Listener {
  let run: RunWriter | undefined;
  return {
    sent(frame) {
      const { model, chat_id, session_id, id, message_ids: all } = frame.json<Request>() ?? {};
      if (!session_id || !id) return link.release();
      run = link.run(chat_id || page.id).prompt();
      run.name(id);
      run.model(model);
      forget(page, run.id);
      page.replies.set(run.id, new Set(Array.isArray(all) ? all.map(({ message_id = id }) => message_id) : [id]));
    },
    head: () => (run ? undefined : link.release()),
    received(frame) {
      const { chat_id, error } = frame.json<{ chat_id: string; error: unknown }>() ?? {};
      if (error) end(page, run!, 'error');
      else if (chat_id && run?.id === page.id) rename(link, page, chat_id);
    },
  };
}

function listenToSocket(link: Link, page: Page): Listener | undefined {
  const { replies, over, questions } = page;

  function received({ type: kind, name: event, id: question, data }: Packet): void {
    if (kind === 'connect') for (const run of link.runs()) run.regain();
    if (event !== 'events' && event !== 'chat-events') return;
    const { chat_id: chat, message_id: message, data: { type = '', data: body } = {} }: Loose<Event> = data() ?? {};
    if (!chat || !message) return;
    if (replies.get(page.id)?.has(message)) rename(link, page, chat);

    const run = link.run(chat);
    const isCompletion = type === 'chat:completion' || type === 'response:completion';
    if (!replies.get(chat)?.has(message)) {
      // After a reload, or for another tab's prompt.
      if (over.has(message) || !(body?.active || (isCompletion && !body?.done))) return;
      if (!run.isOpen || run.isLost) replies.delete(chat);
      if (replies.has(chat)) run.name(message);
      else run.with({ run: message }).start({ joined: true });
      replies.set(chat, (replies.get(chat) ?? new Set<string>()).add(message));
    }
    function endReply(word: string | undefined): void {
      over.add(message!);
      if (replies.get(chat!)!.delete(message!) && replies.get(chat!)!.size === 0) end(page, run, word);
    }

    if (isCompletion) readCompletion(run, body ?? {}, message);
    if (type === 'chat:message:error' || (isCompletion && body?.error)) endReply('error');
    else if (isCompletion && body?.done) endReply('done');
    else if (type === 'chat:tasks:cancel') end(page, run, 'cancelled');
    // A reply that waits for an approval has no task until it is answered.
    else if (type === 'chat:active' && !body?.active && !run.isAsking) endReply(undefined);
    else if (question && QUESTION.test(type)) {
      questions.set(question, chat);
      run.ask(`question.${question}`, { fromTool: true, question: type !== 'confirmation' });
    } else if (/^(chat:)?message(:delta)?$/.test(type)) run.phase('output');
    else if (type === 'context_compaction') run.phase(body?.done ? 'waiting' : 'compaction');
    else if (NO_CHANGE.test(type)) run.beat();
    else if (!isCompletion) link.unknown(type);
  }

  return socketIo(link, {
    sent({ type, name: event, id = '', data }) {
      if (event === 'user-join') link.claim();
      const chat = type === 'ack' && questions.get(id);
      if (!chat) return;
      questions.delete(id);
      link.run(chat).answer(`question.${id}`, data() === false ? 'denied' : 'granted');
    },
    received,
    pinged: () => link.runs().forEach((run) => run.keepalive()),
    dropped: () => link.runs().forEach((run) => run.lose()),
  });
}
