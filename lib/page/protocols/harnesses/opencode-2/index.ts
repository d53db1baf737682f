// opencode 2: https://opencode.ai. One event stream tells of every session, and replays nothing: after a reload the page
// asks for the busy sessions, and for a session's details, messages and open questions, in any order.
import type { Frame } from '../../../framing/frame';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { readEvent, type Event } from './events';
import { catchUp, type Info, type Message } from './history';
import { open, type Ask, type Sessions } from './session';

const PATH = /\/api\/(?:(event|session\/active)|session\/(ses_\w+)(?:\/(prompt|interrupt|message|permission|form))?)$/;
const DELTA = /^.{0,99}?"type":"session\.[\w.]+\.delta".{0,999}?"data":\{"sessionID":"(ses_\w+)"/;

export const opencode2: Protocol = {
  id: 'opencode-2',
  name: 'opencode 2',
  patterns: { path: /\/api\/session\/(ses_|active$)/, text: /"server\.connected"/ },
  // Selectors from 2.2.5
  modelButton: '[data-action="composer-model"]',
  sessionTitle: 'h1[data-slot="session-title-child"]',
  openBy: { address: 'push' },
  sessionIn: { pattern: /\/session\/(ses_\w+)/ },
  watch() {
    const sessions: Sessions = new Map();
    return (link) => {
      const [path, list, id, action] = PATH.exec(link.url.pathname) ?? [];
      if (list === 'event') return listenEvents(link, sessions);
      // A page of older messages says nothing of the present.
      if (path && link.method === 'GET' && !link.url.searchParams.has('cursor')) {
        return { received: (frame) => readAnswer(link, sessions, frame, id, action) };
      }
      if (!id || !isPost(link)) return undefined;
      if (action === 'interrupt') link.run(id).stopping();
      if (action !== 'prompt') return undefined;
      link.run(id).prompt({ queued: true });
      return {};
    };
  },
};

function listenEvents(link: Link, sessions: Sessions): Listener {
  let isOurs = false;
  return {
    received(frame) {
      const streaming = isOurs ? DELTA.exec(frame.text)?.[1] : undefined;
      if (streaming && sessions.get(streaming)?.isStreaming) return link.run(streaming).beat();
      const event = frame.json<Event>() ?? {};
      if (isOurs) return readEvent(link, sessions, event);
      // opencode 1 opens with the same event, with `properties` in place of `data`.
      if (event.type !== 'server.connected' || !event.data) return link.release();
      isOurs = true;
      link.followAll();
    },
    closed() {
      if (isOurs) sessions.clear();
    },
  };
}

/** Reads one of the answers with which the page catches up. Only the list of busy sessions has no `id`. */
function readAnswer(link: Link, sessions: Sessions, frame: Frame, id?: string, action?: string): void {
  const { data } = frame.json<{ data: object }>() ?? {};
  if (!data) return;
  for (const each of id ? [id] : Object.keys(data).filter((key) => key.startsWith('ses_'))) {
    const session = open(sessions, each);
    if (!id) session.isBusy = true;
    else if (!action) session.info = data as Info;
    else if (action === 'message')
      session.messages = (data as Message[]).toSorted((a, b) => a.time.created - b.time.created);
    else session.asks.push(...(data as Ask[]));
    link.claim();
    catchUp(link.run(each, { replayed: true }), session);
  }
}
