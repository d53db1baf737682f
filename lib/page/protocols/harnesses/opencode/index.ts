// opencode's server: https://opencode.ai/docs/server. One event stream tells of every session, and replays nothing:
// after a reload the page asks for the messages, the busy sessions and the open questions, in any order.
import type { Loose } from '../../../../model/json';
import type { Frame } from '../../../framing/frame';
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../../protocol';
import {
  errorWord,
  historyOf,
  readHistory,
  readPart,
  readStep,
  type History,
  type Info,
  type Message,
  type Part,
} from './messages';

interface Ask {
  id: string;
  sessionID: string;
  permission: string;
  tool: { callID: string };
}

interface Event {
  id: string;
  type: string;
  properties: Ask & {
    time: number;
    info: Info;
    part: Part;
    status: { type: string; attempt: number };
    error: { name: string };
    requestID: string;
    reply: string;
  };
}

/** What is remembered of a session until it is idle. */
interface Session {
  isBusy?: boolean;
  isRetrying?: boolean;
  /** The latest prompt, and the latest model request. */
  prompt?: Loose<Info>;
  step?: Loose<Info>;
  /** The word for an error that no step has followed. */
  error?: string;
  /** History with no end. It waits for word that the session is busy, as a server that died leaves the same. */
  unfinished?: History;
  /** A recent time on the server's clock, from history. */
  promptedAt?: number;
  /** Questions that were open when the page loaded. */
  asks?: Loose<Ask>[];
}

type Sessions = Map<string, Session>;

const PATH = /\/(?:session\/(ses_\w+)\/(prompt_async|abort|message)|(event|session\/status|permission|question))$/;
const PEEK = /"payload":\{(?:"id":"\w+",)?"type":"(?:sync"|message\.part\.delta","properties":\{"sessionID":"(\w+))/;

/** The families of events that tell of runs, and those of them that say nothing new. */
const OF_RUNS = /^(session|message|permission|question)\./;
const IGNORED = /^session\.(idle|diff|deleted|compacted|next\..*)$|\.removed$/;

const open = (sessions: Sessions, id: string): Session => sessions.get(id) ?? sessions.set(id, {}).get(id)!;

function ask(run: RunWriter, { id = '', tool, permission }: Loose<Ask>): void {
  run.ask(id, { call: tool?.callID, tool: permission, question: permission === undefined });
}

export const opencode: Protocol = {
  id: 'opencode',
  name: 'opencode',
  patterns: { path: /\/session\/(ses_|status)|\/(permission|question)$/, text: /"server\.connected"/ },
  // Selectors from 1.19.5
  modelButton: '[data-action="prompt-model"]',
  sessionTitle: 'h1[data-slot="session-title-child"]',
  openBy: { address: 'push' },
  sessionIn: { pattern: /\/session\/(ses_\w+)/ },
  watch() {
    const sessions: Sessions = new Map();
    return (link) => {
      const [, id = '', action, list] = PATH.exec(link.url.pathname) ?? [];
      if (link.method === 'GET' && list === 'event') return listenEvents(link, sessions);
      // A page of older messages says nothing of the present.
      if (link.method === 'GET' && (list ?? action) && !link.url.searchParams.has('before')) {
        return { received: (frame) => catchUp(link, sessions, frame, id) };
      }
      if (!isPost(link)) return undefined;
      if (action === 'abort' && sessions.has(id)) {
        open(sessions, id).error = 'aborted';
        link.run(id).stopping();
      }
      if (action !== 'prompt_async') return undefined;
      if (link.run(id).prompt({ queued: true }).isPrompted) sessions.delete(id);
      return {};
    };
  },
};

/** Reads one of the answers with which the page catches up. `id` is set for a session's messages. */
function catchUp(link: Link, sessions: Sessions, frame: Frame, id: string): void {
  function update(id: string | undefined, change: (session: Session) => unknown): void {
    if (!id?.startsWith('ses_')) return;
    const [session, run] = [open(sessions, id), link.run(id)];
    change(session);
    if (!session.isBusy) return;
    if (session.unfinished) readHistory(run, session.unfinished);
    else if (run.isLost) run.start({ joined: true });
    session.unfinished = undefined;
    for (const each of session.asks ?? []) ask(run, each);
    if (run.isOpen) session.asks = undefined;
  }

  const body = frame.json<Record<string, { type: string }> | (Message & Ask)[]>() ?? [];
  if (!Array.isArray(body)) {
    // The answer lists only one project's sessions, so one that it leaves out is not ended for good.
    for (const run of link.runs()) if (run.isLost && (body[run.id]?.type ?? 'idle') === 'idle') run.leave();
    for (const [key, status] of Object.entries(body))
      if (status?.type !== 'idle') update(key, (it) => (it.isBusy = true));
  } else if (!id) {
    for (const each of body) update(each.sessionID, (it) => (it.asks = [...(it.asks ?? []), each]));
  } else {
    const history = historyOf(body);
    link.run(id).view();
    if (history?.end) readHistory(link.run(id), history);
    else if (history) update(id, (it) => Object.assign(it, { unfinished: history, promptedAt: history.promptedAt }));
  }
}

/**
 * When an event was made. Its id begins with the low 36 bits of that time, and `near` is any recent time on the same
 * clock. Approvals and statuses have no other.
 */
function timeOf(id: string | undefined, near = NaN): number | undefined {
  const sinceMs = parseInt(id?.slice(4, 13) ?? '', 16) - (near % 2 ** 36);
  return sinceMs > -60_000 && sinceMs < 86_400_000 ? near + sinceMs : undefined;
}

function listenEvents(link: Link, sessions: Sessions): Listener {
  let isOurs = false;
  let near = NaN;
  return {
    received(frame) {
      const peeked = isOurs && PEEK.exec(frame.text);
      if (peeked) return void (peeked[1] && link.run(peeked[1]).beat());
      const body = frame.json<Event & { payload: Event }>();
      const { id, type = '', properties = {} } = body?.payload ?? body ?? {};
      if (!(isOurs ||= type === 'server.connected')) return link.release();
      link.followAll();
      if (type === 'server.heartbeat') link.keepalive();
      const { sessionID, time = properties.info?.time?.created } = properties;
      if (!sessionID) return;
      if (typeof time === 'number' && !(time < near)) near = time;
      const run = link.run(sessionID, { reportedAt: timeOf(id, near || sessions.get(sessionID)?.promptedAt) });
      if (!readEvent(run, sessions, type, properties) && OF_RUNS.test(type) && !IGNORED.test(type)) link.unknown(type);
    },
    closed() {
      if (isOurs) for (const session of sessions.values()) session.isBusy = false;
    },
  };
}

/** Returns false for an event that it does not know. */
function readEvent(run: RunWriter, sessions: Sessions, type: string, event: Loose<Event['properties']>): boolean {
  const session = open(sessions, run.id);
  const { info = {}, status, requestID = '' } = event;
  if (type === 'session.created' || type === 'session.updated') run.parent(info.parentID);
  else if (type === 'session.status' && status?.type === 'idle') {
    sessions.delete(run.id);
    if (session.isBusy || session.step) run.end(session.error ?? session.step?.finish ?? 'stop');
  } else if (type === 'session.status') {
    if (status?.type !== 'busy' && status?.type !== 'retry') return false;
    if (status?.type === 'retry') run.retry(status.attempt);
    else if (session.isRetrying) run.phase('waiting');
    Object.assign(session, { isBusy: true, isRetrying: status?.type === 'retry' });
  } else if (type === 'session.error') {
    // A run can outlive an error, as when it compacts a context that overflowed. One before its first step cannot.
    session.error = errorWord(event.error ?? {});
    if (session.error === 'aborted') run.stopping();
    if (run.isPrompted) run.end(session.error);
  } else if (type === 'message.updated') readMessage(run, session, info);
  else if (type === 'message.part.updated' && session.step?.summary !== true) readPart(run, event.part ?? {}, false);
  else if (type === 'message.part.updated' || type === 'message.part.delta') run.beat();
  else if (type === 'permission.asked' || type === 'question.asked') ask(run, event);
  else if (type === 'permission.replied') run.answer(requestID, event.reply === 'reject' ? 'denied' : 'granted');
  else if (type === 'question.replied' || type === 'question.rejected')
    run.answer(requestID, type.endsWith('replied') ? 'answered' : 'denied');
  else return false;
  return true;
}

function readMessage(run: RunWriter, session: Session, info: Loose<Info>): void {
  // A prompt is sent again after each step, with a summary of the changes.
  if (info.role === 'user') return void (info.summary || (session.prompt = info));
  const { step, prompt } = session;
  const isNew = info.id !== step?.id && !info.finish && !info.time?.completed;
  if (isNew && (!step || !run.isOpen || run.isLost)) {
    const isBeginning = !step && prompt?.id === info.parentID;
    run
      .with({ run: info.parentID, ...(isBeginning && prompt?.time && { reportedAt: prompt.time.created }) })
      .start({ joined: !isBeginning });
  } else if (isNew) run.name(info.parentID);
  if (isNew) session.error = undefined;
  if (isNew || info.id === step?.id) session.step = info;
  readStep(run, info, isNew);
}
