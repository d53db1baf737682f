// chatgpt.com: a POST answered by a stream of patches, which may hand the rest of the turn over to a WebSocket.
// Written from public clients of 2026, and not checked against the real thing.
import type { Loose } from '../../../../model/json';
import type { Signal } from '../../../../model/signal';
import { cutShort, isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { prompt, type Chat } from '../chat';
import { Turn } from './turn';

interface Envelope {
  topic_id: string;
  payload: { type: string; payload: { type: string; conversation_id: string; encoded_item: string } };
  /** What a topic said before the page subscribed. */
  reply: { catchups: Envelope[] };
  command: { type: string; topic_id: string };
}

/** The turns that the socket tells of, by topic. One that is over has no `turn`. */
type Topics = Map<string, { session: string; turn?: Turn }>;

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
  const turn = new Turn(route.endsWith('resume'));
  let chat: Chat | undefined;
  let isHandedOver = false;
  function end(signal: Signal): void {
    if (!isHandedOver) chat?.emit(signal);
    link.release();
  }
  return {
    sent(frame) {
      const { conversation_id: id, model } = frame.json<{ conversation_id: string; model: string }>() ?? {};
      if (route === 'conversation') chat = prompt(link, pageSession, id, { model });
      else if (id) chat = { id, emit: (signal) => link.emit(id, signal), name() {} };
      if (route === 'stop_conversation') end({ type: 'end', outcome: 'stopped' });
    },
    head({ status }) {
      if (status >= 400 || !chat) end({ type: 'end', outcome: turn.isResumed ? 'unknown' : 'failed' });
    },
    received({ text }) {
      const signals = [...turn.read(text)];
      chat?.name(turn.conversation);
      for (const signal of signals) (signal.type === 'end' ? end : chat!.emit)(signal);
      for (const topic of turn.topics.splice(0)) {
        isHandedOver = true;
        topics.set(topic, { session: chat!.id, turn });
      }
    },
    closed: (how) => end(cutShort(how)),
  };
}

function listenToSocket(link: Link, topics: Topics): Listener {
  function read({ topic_id: topic = '', payload: outer }: Loose<Envelope>, replayed?: true): void {
    const { type, conversation_id: id, encoded_item: events = '' } = outer?.payload ?? {};
    if (outer?.type !== TURN_STREAM) return;
    if (id && !topics.has(topic)) topics.set(topic, { session: id, turn: new Turn(true) });
    const entry = topics.get(topic);
    if (!entry?.turn) return;
    const lines = type === 'done' ? ['[DONE]'] : (events.match(/(?<=^data: ?)\S.*/gm) ?? []);
    const signals = lines.flatMap((line) => [...entry.turn!.read(line, replayed)]);
    for (const signal of type === 'heartbeat' ? [{ type: 'beat', keepalive: true } as const] : signals) {
      link.emit(entry.session, signal);
      if (signal.type === 'end') entry.turn = undefined;
    }
  }

  return {
    sent(frame) {
      if (frame.bytes || !frame.text.includes('"topic_id":"conv')) return;
      for (const { command } of [frame.json<Envelope[]>() ?? []].flat()) {
        if (command) link.claim();
        const entry = command?.type === 'unsubscribe' ? topics.get(command.topic_id ?? '') : undefined;
        if (entry?.turn) link.emit(entry.session, { type: 'lost' });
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
