// opencode's server: https://opencode.ai/docs/server. One event stream tells of every session, and replays nothing:
// after a reload the page asks for the messages, the busy sessions and the open questions, in any order.
import type { Frame } from '../../../framing/frame';
import type { Loose } from '../../../../model/json';
import type { RunEnding, Signal } from '../../../../model/signal';
import { endingOf, readHistory, readPart, readStep, type Info, type Message, type Part } from './messages';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';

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
  /** The ids of the latest prompt, of the one that began the run, and of the latest model request. */
  prompt?: string;
  run?: string;
  step?: string;
  ending?: RunEnding;
  /** History with no end. It waits for word that the session is busy, as a server that died leaves the same. */
  unfinished?: Signal[];
  /** Questions that were open when the page loaded. */
  asks?: Signal[];
}

type Sessions = Map<string, Session>;

const PATH = /\/(?:session\/(ses_\w+)\/(prompt_async|abort|message)|(event|session\/status|permission|question))$/;
const PEEK = /"payload":\{(?:"id":"\w+",)?"type":"(?:sync"|message\.part\.delta","properties":\{"sessionID":"(\w+))/;

const open = (sessions: Sessions, id: string): Session => sessions.get(id) ?? sessions.set(id, {}).get(id)!;

function askOf({ id = '', tool, permission }: Loose<Ask>): Signal {
  return { type: 'ask', id, call: tool?.callID, tool: permission };
}

export const opencode: Protocol = {
  id: 'opencode',
  name: 'opencode',
  patterns: { path: /\/session\/(ses_|status)|\/(permission|question)$/, text: /"server\.connected"/ },
  // Selectors from 1.19.5
  modelButton: '[data-action="prompt-model"]',
  sessionIn: { pattern: /\/session\/(ses_\w+)/ },
  watch() {
    const sessions: Sessions = new Map();
    return (link) => {
      const [, id = '', action, list] = PATH.exec(link.url.pathname) ?? [];
      if (link.method === 'GET' && list === 'event') return listenEvents(link, sessions);
      // A page of older messages says nothing of the present.
      if (link.method === 'GET' && (list ?? action) && !link.url.searchParams.has('before')) {
        return { received: (frame) => catchUp(link, sessions, frame, id), closed() {} };
      }
      if (!isPost(link)) return undefined;
      if (action === 'abort' && sessions.has(id)) open(sessions, id).ending = 'stopped';
      if (action !== 'prompt_async') return undefined;

      const wasBusy = sessions.get(id)?.isBusy;
      if (!wasBusy) sessions.set(id, { isBusy: true });
      link.emit(id, { type: 'prompt', queued: true });
      const refuse = (signal: Signal): unknown => wasBusy || (sessions.delete(id) && link.emit(id, signal));
      return {
        head: ({ status }) => status >= 400 && refuse({ type: 'end', outcome: 'failed' }),
        closed: (how) => how === 'failed' && refuse({ type: 'lost' }),
      };
    };
  },
};

/** Reads one of the answers with which the page catches up. `id` is set for a session's messages. */
function catchUp(link: Link, sessions: Sessions, frame: Frame, id: string): void {
  function update(id: string | undefined, change: (session: Session) => unknown): void {
    if (!id?.startsWith('ses_')) return;
    const session = open(sessions, id);
    change(session);
    const { isBusy, unfinished = [], asks = [] } = session;
    if (!isBusy) return;
    session.run ??= unfinished[0]?.run;
    session.unfinished = undefined;
    if (session.run && unfinished.length === 0) link.emit(id, { type: 'start', run: session.run });
    for (const signal of [...unfinished, ...asks]) link.emit(id, signal);
  }

  const body = frame.json<Record<string, { type: string }> | (Message & Ask)[]>() ?? [];
  if (!Array.isArray(body)) {
    for (const [key, status] of Object.entries(body))
      if (status?.type !== 'idle') update(key, (it) => (it.isBusy = true));
  } else if (!id) {
    for (const ask of body) update(ask.sessionID, (it) => (it.asks = [...(it.asks ?? []), askOf(ask)]));
  } else {
    const history = readHistory(body);
    link.emit(id, { type: 'view' });
    if (history[0]?.type === 'start') update(id, (it) => (it.unfinished = history));
    else for (const signal of history) link.emit(id, signal);
  }
}

/**
 * When an event was made. Its id begins with the low 36 bits of that time, and `near` is any recent time on the same
 * clock. Approvals and statuses have no other.
 */
function timeOf(id: string | undefined, near: number): number | undefined {
  const sinceMs = parseInt(id?.slice(4, 13) ?? '', 16) - (near % 2 ** 36);
  return sinceMs > -60_000 && sinceMs < 86_400_000 ? near + sinceMs : undefined;
}

function listenEvents(link: Link, sessions: Sessions): Listener {
  let isOurs = false;
  let near = NaN;
  function tellBusy(signal: Signal): void {
    for (const [id, { isBusy, run }] of sessions) if (isBusy || run) link.emit(id, signal);
  }

  return {
    received(frame) {
      const peeked = isOurs && PEEK.exec(frame.text);
      if (peeked) return void (peeked[1] && link.emit(peeked[1], { type: 'beat' }));
      const body = frame.json<Event & { payload: Event }>();
      const { id, type, properties = {} } = body?.payload ?? body ?? {};
      if (!(isOurs ||= type === 'server.connected')) return link.release();
      link.claim();
      if (type === 'server.heartbeat') tellBusy({ type: 'beat', keepalive: true });
      const { sessionID, time } = properties;
      if (!sessionID) return;
      if (typeof time === 'number') near = time;
      const reportedAt = timeOf(id, near);
      for (const signal of readEvent(sessions, sessionID, type, properties)) {
        link.emit(sessionID, { ...signal, reportedAt: signal.reportedAt ?? reportedAt });
      }
    },
    closed() {
      if (!isOurs) return;
      tellBusy({ type: 'lost' });
      for (const session of sessions.values()) session.isBusy = false;
    },
  };
}

function* readEvent(sessions: Sessions, id: string, type = '', event: Loose<Event['properties']>): Generator<Signal> {
  const session = open(sessions, id);
  const { info = {}, status, requestID = '' } = event;
  switch (type) {
    case 'session.created':
    case 'session.updated':
      if (info.parentID) yield { type: 'info', parent: info.parentID };
      return;
    case 'session.status':
      if (status?.type === 'idle') {
        sessions.delete(id);
        if (session.isBusy || session.run) yield { type: 'end', outcome: session.ending ?? 'completed' };
        return;
      }
      if (!session.isBusy) sessions.set(id, { isBusy: true, prompt: session.prompt });
      if (status?.type === 'retry') yield { type: 'retry', attempt: status.attempt };
      else if (session.isRetrying) yield { type: 'phase', phase: 'waiting' };
      open(sessions, id).isRetrying = status?.type === 'retry';
      return;
    case 'session.error':
      // A run can outlive an error, as when it compacts a context that overflowed. One before its first step cannot.
      session.ending = endingOf(event.error ?? {});
      if (session.run) return;
      sessions.delete(id);
      return yield { type: 'end', outcome: session.ending };
    case 'message.updated': {
      // A prompt is sent again after each step, with a summary of the changes.
      if (info.role === 'user') return void (info.summary || (session.prompt = info.id));
      const isNew = info.id !== session.step && !info.finish && !info.time?.completed;
      if (isNew) Object.assign(session, { step: info.id, ending: undefined });
      if (isNew && !session.run) {
        session.run = info.parentID;
        yield { type: 'start', run: session.run, joined: session.prompt !== session.run };
      }
      return yield* readStep(info, isNew);
    }
    case 'message.part.updated':
      yield* readPart(event.part ?? {}, false, session.ending === 'stopped');
      if (event.part?.state?.status === 'running') yield { type: 'beat' };
      return;
    case 'message.part.delta':
      return yield { type: 'beat' };
    case 'permission.asked':
    case 'question.asked':
      return yield askOf(event);
    case 'permission.replied':
      return yield { type: 'answer', id: requestID, decision: event.reply === 'reject' ? 'denied' : 'granted' };
    case 'question.replied':
    case 'question.rejected':
      return yield { type: 'answer', id: requestID, decision: type.endsWith('replied') ? 'answered' : 'denied' };
  }
}
