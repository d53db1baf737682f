// chatgpt.com: a POST answered by a stream of patches, which may hand the rest of the turn over to a WebSocket.
// Written from public clients of 2026, and not checked against the real thing.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { MORE_TEXT } from '../../../framing/patches';
import { isPost, type Listener, type Protocol } from '../../protocol';
import { Turn, type Message } from './turn';

interface Request {
  conversation_id: string;
  model: string;
  action: string;
  messages: Message[];
}

interface Envelope {
  topic_id: string;
  payload: { type: string; payload: { type: string; conversation_id: string; encoded_item: string } };
  /** What a topic said before the page subscribed. */
  reply: { catchups: Envelope[] };
  command: { type: string; topic_id: string };
}

/** The turns that the socket tells of, by topic. A turn that `beganHere` is only a moment behind in a catch-up. */
type Topics = Map<string | undefined, { turn: Turn; beganHere?: boolean }>;

const ROUTE = /\/backend-(?:api|anon)\/(?:f\/)?(conversation|conversation\/resume|stop_conversation)$/;
const TURN_STREAM = 'conversation-turn-stream';

export const chatGpt: Protocol = {
  id: 'chatgpt',
  name: 'ChatGPT',
  patterns: { path: /\/backend-(api|anon)\/(f\/)?conversation/ },
  modelButton: '[data-testid="model-switcher-dropdown-button"], button.__composer-pill[aria-haspopup="menu"]',
  sessionIn: { pattern: /\/c\/(?!WEB)([^/?#]+)/, namedLate: true },
  decoder(page) {
    const topics: Topics = new Map();
    const latest = new Map<string | undefined, Turn>();
    return (link) => {
      if (link.via === 'websocket') return listenToSocket(topics);
      const route = isPost(link) && ROUTE.exec(link.url.pathname)?.[1];
      return route ? listenToRequest(route, page.session, topics, latest) : undefined;
    };
  },
};

function listenToRequest(
  route: string,
  pageSession: string,
  topics: Topics,
  latest: Map<string | undefined, Turn>,
): Listener {
  let turn: Turn;
  return {
    tokens: MORE_TEXT,
    sent(frame) {
      const { conversation_id: session, model, action, messages } = frame.json<Request>() ?? {};
      if (route === 'stop_conversation') return !!session && say.about({ session }, say.STOP, say.end('stopped'));
      const isPrompt = route === 'conversation';
      if (!session && !(isPrompt && model)) return say.RELEASE;
      const answer = messages?.at(-1)?.metadata?.jit_plugin_data?.from_client;
      const goesOn = !isPrompt || !!answer || action === 'continue';
      turn = new Turn(session || undefined, !isPrompt, goesOn ? latest.get(session) : undefined);
      if (!isPrompt) return say.rejoin(session!);
      return [
        say.reply(session || pageSession),
        goesOn ? say.RESUME : say.PROMPT,
        say.model(model),
        !!answer && say.answer(undefined, JSON.stringify(answer).includes('"type":"deny"') ? 'denied' : 'granted'),
      ];
    },
    head: () => !turn && say.RELEASE,
    *received({ text }): Iterable<Facts> {
      yield turn.read(text);
      latest.set(turn.session, turn);
      for (const topic of turn.topics) topics.set(topic, { turn, beganHere: true });
      // The stream that hands a turn over ends as any other does.
      if (turn.topics.length > 0) yield say.RELEASE;
    },
  };
}

function listenToSocket(topics: Topics): Listener {
  function* read({ topic_id: topic, payload: outer }: Loose<Envelope>, isCatchUp = false): Iterable<Facts> {
    const { type, conversation_id: id, encoded_item: events = '' } = outer?.payload ?? {};
    if (outer?.type !== TURN_STREAM) return;
    if (id && !topics.has(topic)) topics.set(topic, { turn: new Turn(id, true) });
    const { turn, beganHere } = topics.get(topic) ?? {};
    const [session, replayed] = [turn?.session, isCatchUp && !beganHere];
    if (!turn || !session || turn.isOver) return;
    const lines = type === 'done' ? ['[DONE]'] : (events.match(/(?<=^data: ?)\S.*/gm) ?? []);
    yield [say.feed(session), type === 'heartbeat' && say.KEEPALIVE];
    for (const line of lines) yield say.about({ replayed }, turn.read(line, replayed));
    // The chat's next turn may not use this socket.
    if (turn.isOver) yield say.speaksOf(session);
  }

  return {
    *sent(frame): Iterable<Facts> {
      if (frame.bytes || !frame.text.includes('"topic_id":"conv')) return;
      for (const { command } of [frame.json<Envelope[]>() ?? []].flat()) {
        const turn = command?.type === 'unsubscribe' ? topics.get(command.topic_id)?.turn : undefined;
        yield [command && say.CLAIM, turn && !turn.isOver && say.about({ session: turn.session }, say.LEFT)];
      }
    },
    received(frame) {
      if (frame.bytes || !frame.text.includes(TURN_STREAM)) return undefined;
      const envelopes = [frame.json<Envelope[]>() ?? []].flat();
      return envelopes.map((each) => [each.reply?.catchups?.map((earlier) => read(earlier, true)), read(each)]);
    },
  };
}
