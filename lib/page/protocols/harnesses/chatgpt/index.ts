// chatgpt.com: a POST answered by a stream of patches, which may hand the rest of the turn over to a WebSocket.
// Written from public clients of 2026, and not checked against the real thing.
import type { Loose } from '../../../../model/json';
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../../protocol';
import { Turn } from './turn';

interface Envelope {
  topic_id: string;
  payload: { type: string; payload: { type: string; conversation_id: string; encoded_item: string } };
  /** What a topic said before the page subscribed. */
  reply: { catchups: Envelope[] };
  command: { type: string; topic_id: string };
}

/** The turns that the socket tells of, by topic. A turn that `beganHere` is only a moment behind in a catch-up. */
type Topics = Map<string, { session: string; turn: Turn; beganHere: boolean }>;

const ROUTE = /\/backend-(?:api|anon)\/(?:f\/)?(conversation|conversation\/resume|stop_conversation)$/;
const TURN_STREAM = 'conversation-turn-stream';

export const chatGpt: Protocol = {
  id: 'chatgpt',
  name: 'ChatGPT',
  patterns: { path: /\/backend-(api|anon)\/(f\/)?conversation/ },
  modelButton: '[data-testid="model-switcher-dropdown-button"], button.__composer-pill[aria-haspopup="menu"]',
  sessionIn: { pattern: /\/c\/(?!WEB)([^/?#]+)/, namedLate: true },
  watch(pageSession) {
    const topics: Topics = new Map();
    return (link) => {
      if (link.via === 'websocket') return listenToSocket(link, topics);
      const route = isPost(link) && ROUTE.exec(link.url.pathname)?.[1];
      return route ? listenToRequest(link, route, pageSession, topics) : undefined;
    };
  },
};

function listenToRequest(link: Link, route: string, pageSession: string, topics: Topics): Listener {
  let run: RunWriter | undefined;
  let turn: Turn;
  return {
    sent(frame) {
      const { conversation_id: id, model } = frame.json<{ conversation_id: string; model: string }>() ?? {};
      turn = new Turn(!id, route !== 'conversation');
      if (route === 'conversation')
        run = link
          .run(id || pageSession)
          .stream()
          .prompt();
      else if (id && route === 'stop_conversation') link.run(id).end('stopped');
      else if (id) run = link.run(id).resume();
      run?.model(model);
    },
    head: () => (run ? undefined : link.release()),
    received({ text }) {
      turn.read(run!, text);
      if (turn.topics.length === 0) return;
      for (const topic of turn.topics.splice(0)) topics.set(topic, { session: run!.id, turn, beganHere: true });
      link.release();
    },
  };
}

function listenToSocket(link: Link, topics: Topics): Listener {
  function read({ topic_id: topic = '', payload: outer }: Loose<Envelope>, isCatchUp = false): void {
    const { type, conversation_id: id, encoded_item: events = '' } = outer?.payload ?? {};
    if (outer?.type !== TURN_STREAM) return;
    if (id && !topics.has(topic)) topics.set(topic, { session: id, turn: new Turn(false, true), beganHere: false });
    const entry = topics.get(topic);
    if (!entry || entry.turn.isOver) return;
    const run = link.run(entry.session, { replayed: isCatchUp && !entry.beganHere }).follow();
    if (type === 'heartbeat') return run.keepalive();
    for (const line of type === 'done' ? ['[DONE]'] : (events.match(/(?<=^data: ?)\S.*/gm) ?? []))
      entry.turn.read(run, line);
  }

  return {
    sent(frame) {
      if (frame.bytes || !frame.text.includes('"topic_id":"conv')) return;
      for (const { command } of [frame.json<Envelope[]>() ?? []].flat()) {
        if (command) link.claim();
        const entry = command?.type === 'unsubscribe' ? topics.get(command.topic_id ?? '') : undefined;
        if (entry && !entry.turn.isOver) link.run(entry.session).leave();
      }
    },
    received(frame) {
      if (frame.bytes || !frame.text.includes(TURN_STREAM)) return;
      for (const envelope of [frame.json<Envelope[]>() ?? []].flat()) {
        for (const earlier of envelope.reply?.catchups ?? []) read(earlier, true);
        read(envelope);
      }
    },
  };
}
