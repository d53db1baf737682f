// opencode's server: https://opencode.ai/docs/server. One event stream tells of every session, and replays nothing:
// after a reload the page asks for the messages, the busy sessions and the open questions, in any order.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Frame } from '../../../framing/frame';
import { isPost, type Listener, type Protocol } from '../../protocol';
import { askOf, readEvent, type Ask, type Event, type Session } from './events';
import { historyOf, readHistory, type Message } from './messages';

type Sessions = Map<string, Session>;

const PATH = /\/(?:session\/(ses_\w+)\/(prompt_async|abort|message)|(event|session\/status|permission|question))$/;
/** Each event is followed by a copy of itself. */
const COPY = /^.{0,400}?"payload":\{(?:"id":"\w+",)?"type":"sync"/;

const open = (sessions: Sessions, id: string): Session => sessions.get(id) ?? sessions.set(id, {}).get(id)!;

export const opencode: Protocol = {
  id: 'opencode',
  name: 'opencode',
  patterns: { path: /\/session\/(ses_|status)|\/(permission|question)$/, text: /"server\.connected"/ },
  // Selectors from 1.19.5
  modelButton: '[data-action="prompt-model"]',
  sessionTitle: 'h1[data-slot="session-title-child"]',
  sessionList: { entry: 'a[data-slot="tab-link"]', title: '[data-slot="tab-title"]' },
  openBy: { address: 'push' },
  sessionIn: { pattern: /\/session\/(ses_\w+)/ },
  decoder() {
    const sessions: Sessions = new Map();
    return (link) => {
      const [, id = '', action, list] = PATH.exec(link.url.pathname) ?? [];
      if (link.method === 'GET' && list === 'event') return listenEvents(sessions);
      // A page of older messages says nothing of the present.
      if (link.method === 'GET' && (list ?? action) && !link.url.searchParams.has('before'))
        return { received: (frame) => catchUp(sessions, frame, id) };
      if (!isPost(link) || (action !== 'abort' && action !== 'prompt_async')) return undefined;
      if (action === 'abort') open(sessions, id).error = 'stopped';
      else if (!sessions.get(id)?.isBusy) sessions.delete(id);
      return { opened: () => [say.speaksOf(id), action === 'abort' ? say.STOP : say.PROMPT] };
    };
  },
};

/** Reads one of the answers with which the page catches up. `id` is set for a session's messages. */
function* catchUp(sessions: Sessions, frame: Frame, id: string): Iterable<Facts> {
  function update(id: string | undefined, change: (session: Session) => Session): Facts {
    if (!id?.startsWith('ses_')) return undefined;
    const session = open(sessions, id);
    const { isBusy, unfinished, asks = [] } = Object.assign(session, change(session));
    if (!isBusy) return undefined;
    Object.assign(session, { unfinished: undefined, isFollowed: session.isFollowed || Boolean(unfinished) });
    const past = unfinished ? readHistory(unfinished) : say.GOES_ON;
    return say.about({ session: id }, past, say.about({ snapshot: true }, asks.map(askOf)));
  }

  const body = frame.json<Record<string, { type: string }> | (Message & Ask)[]>() ?? [];
  if (!Array.isArray(body)) {
    for (const [key, status] of Object.entries(body))
      if (status?.type !== 'idle') yield update(key, () => ({ isBusy: true, isRetrying: status?.type === 'retry' }));
  } else if (!id) {
    for (const each of body) yield update(each.sessionID, ({ asks = [] }) => ({ asks: [...asks, each] }));
  } else {
    const history = historyOf(body as Loose<Message>[]);
    yield [say.speaksOf(id), say.VIEW];
    if (history?.end) yield readHistory(history);
    else if (history) yield update(id, () => ({ unfinished: history, promptedAt: history.promptedAt }));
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

function listenEvents(sessions: Sessions): Listener {
  let isOurs = false;
  let near = NaN;
  return {
    tokens: /"type":"message\.part\.delta","properties":\{"sessionID":"(?<session>\w+)/,
    received(frame) {
      if (isOurs && COPY.test(frame.text)) return undefined;
      const body = frame.json<Event & { payload: Event }>();
      const { id, type = '', properties = {} } = body?.payload ?? body ?? {};
      // opencode 2 opens with the same event, with `data` in place of `properties`.
      isOurs ||= type === 'server.connected' && !(body && 'data' in body);
      if (type === 'server.connected' || !isOurs) return isOurs ? say.feed() : say.RELEASE;
      const { sessionID: session, time = properties.info?.time?.created } = properties;
      if (!session) return type === 'server.heartbeat' && say.KEEPALIVE;
      if (typeof time === 'number' && !(time < near)) near = time;
      const reportedAt = timeOf(id, near || sessions.get(session)?.promptedAt);
      const facts = readEvent(type, properties, open(sessions, session));
      if (properties.status?.type === 'idle') sessions.delete(session);
      return say.about({ session, reportedAt }, facts);
    },
    closed() {
      if (isOurs) for (const session of sessions.values()) session.isBusy = session.isFollowed = false;
    },
  };
}
