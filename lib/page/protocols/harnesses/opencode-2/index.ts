// opencode 2: https://opencode.ai. One event stream tells of every session, and replays nothing: after a reload the page
// asks for the busy sessions, and for a session's details, messages and open questions, in any order.
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Frame } from '../../../framing/frame';
import { isPost, type Listener, type Protocol } from '../../protocol';
import { readEvent, type Event } from './events';
import { catchUp, type Info, type Message } from './history';
import { open, type Ask, type Sessions } from './session';

const PATH = /\/api\/(?:(event|session\/active)|session\/(ses_\w+)(?:\/(prompt|interrupt|message|permission|form))?)$/;
const DELTA = /^.{0,99}?"type":"session\.([\w.]+)\.delta".{0,999}?"data":\{"sessionID":"(?<session>ses_\w+)"/;

export const opencode2: Protocol = {
  id: 'opencode-2',
  name: 'opencode 2',
  patterns: { path: /\/api\/session\/(ses_|active$)/, text: /"server\.connected"/ },
  // Selectors from 2.2.5
  modelButton: '[data-action="composer-model"]',
  sessionTitle: 'h1[data-slot="session-title-child"]',
  sessionList: { entry: 'a[data-slot="tab-link"]', title: '[data-slot="tab-title"]' },
  openBy: { address: 'push' },
  sessionIn: { pattern: /\/session\/(ses_\w+)/ },
  decoder() {
    const sessions: Sessions = new Map();
    return (link) => {
      const [path, list, id, action] = PATH.exec(link.url.pathname) ?? [];
      if (list === 'event') return listenEvents(sessions);
      // A page of older messages says nothing of the present.
      if (path && link.method === 'GET' && !link.url.searchParams.has('cursor')) {
        return { received: (frame) => readAnswer(sessions, frame, id, action) };
      }
      if (!id || !isPost(link) || (action !== 'interrupt' && action !== 'prompt')) return undefined;
      return { opened: () => [say.speaksOf(id), action === 'prompt' ? say.PROMPT : say.STOP] };
    };
  },
};

function listenEvents(sessions: Sessions): Listener {
  let isOurs = false;
  return {
    tokens: DELTA,
    received(frame) {
      const event = frame.json<Event>() ?? {};
      if (isOurs) return readEvent(event, sessions);
      // opencode 1 opens with the same event, with `properties` in place of `data`.
      isOurs = event.type === 'server.connected' && Boolean(event.data);
      return isOurs ? say.feed() : say.RELEASE;
    },
    closed() {
      if (isOurs) sessions.clear();
    },
  };
}

/** Reads one of the answers with which the page catches up. Only the list of busy sessions has no `id`. */
function* readAnswer(sessions: Sessions, frame: Frame, id?: string, action?: string): Iterable<Facts> {
  const { data } = frame.json<{ data: object }>() ?? {};
  if (!data) return;
  for (const each of id ? [id] : Object.keys(data).filter((key) => key.startsWith('ses_'))) {
    const session = open(sessions, each);
    if (!id) session.isBusy = true;
    else if (!action) session.info = data as Info;
    else if (action === 'message')
      session.messages = (data as Message[]).toSorted((a, b) => a.time.created - b.time.created);
    else session.asks.push(...(data as Ask[]));
    yield [say.CLAIM, say.about({ session: each, replayed: true }, catchUp(session))];
  }
}
