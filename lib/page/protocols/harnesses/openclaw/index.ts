// OpenClaw's Control UI: one WebSocket to the gateway, which carries requests, responses and every session's events.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { read } from '../../../decoding/table';
import type { Listener, Protocol } from '../../protocol';
import { abortOf, readResult, STREAMS, type AgentEvent, type Background, type ToolResult } from './streams';

interface Request {
  id: string;
  method: string;
  params: { key: string; sessionKey: string; sessionKeys: string[]; message: string };
}

interface Message {
  id: string;
  ok: boolean;
  event: string;
  payload: AgentEvent & Ask & History & { state: string; stopReason: string; questions: Ask[] };
}

/** An approval has its addresses in `request`; a question has them itself. */
interface Ask {
  id: string;
  createdAtMs: number;
  ts: number;
  decision: string;
  sessionKey: string;
  request: { sessionKey: string; toolCallId: string };
}

interface History {
  messages: (ToolResult & { role: string; timestamp: number })[];
  inFlightRun: { runId: string; startedAt: number; events: AgentEvent[] };
  sessionInfo: {
    key: string;
    model: string;
    hasActiveRun: boolean;
    lastRunId: string;
    status: string;
    endedAt: number;
  };
}

/** Frames that repeat what others say, or that are large and say nothing of a run. */
const NOISE = /"event":"(sessions\.|session\.message|presence|task)|"stream":"(item|command_output)"|"state":"delta"/;
/** A token's frame repeats the whole text so far. Noise comes between any two, and must not make them unalike. */
const TOKEN = new RegExp(
  String.raw`^.{0,200}?(?:"runId":"(?<session>[^"]*)","stream":"(thinking|assistant)","data":\{"text":"[^"]|${NOISE.source})`,
);

export const openclaw: Protocol = {
  id: 'openclaw',
  name: 'OpenClaw',
  patterns: { text: /"connect\.challenge"/ },
  // Selectors from 2026.9.6
  modelButton: '[data-chat-model-select]',
  decoder: () => (link) => (link.via === 'websocket' ? listen() : undefined),
};

const sessionOf = ({ request, sessionKey }: Loose<Ask> = {}): string | undefined => sessionKey ?? request?.sessionKey;

function listen(): Listener {
  /** The sessions that this socket has told of, whose history has nothing to add. */
  const heard = new Set<string>();
  /** An answer may name no session, and the page lists the asks before it loads their runs. */
  const asks = new Map<string, Loose<Ask>>();
  const background: Background = new Map();
  const requests = new Map<string | undefined, (response: Loose<Message>) => Facts>();
  let isOurs = false;

  function readEvent(event: Loose<AgentEvent>): Facts {
    const { sessionKey: session, runId: run, ts: reportedAt, spawnedBy, stream, data } = event;
    if (!session || !run || event.isHeartbeat) return undefined;
    const parent = !heard.has(session) && say.parent(spawnedBy);
    heard.add(session);
    return say.about({ session, run, reportedAt }, parent, read(STREAMS, stream, data, background));
  }

  function ask(each: Loose<Ask>): Facts {
    const [{ id, createdAtMs: reportedAt, request }, session] = [each, sessionOf(each)];
    if (!id || !session) return undefined;
    asks.set(id, each);
    return say.about({ session, reportedAt }, say.ask(id, { call: request?.toolCallId, question: !request }));
  }

  function answer(each: Loose<Ask>): Facts {
    const { id = '', decision, ts: reportedAt } = each;
    const session = sessionOf(asks.get(id)) ?? sessionOf(each);
    asks.delete(id);
    const verdict = decision?.startsWith('allow') ? 'granted' : 'denied';
    return !!session && say.about({ session, reportedAt }, say.answer(id, decision ? verdict : 'answered'));
  }

  /** Fills the gap that a reload or a lost connection left. */
  function* readHistory(session: string, history: Loose<History>): Iterable<Facts> {
    const { sessionInfo: info = {}, inFlightRun: { runId, startedAt, events = [] } = {}, messages = [] } = history;
    yield say.model(info.model);
    if (runId) {
      // A message that waits behind a run is in flight too, with no events.
      if (events.length > 0) yield say.about({ run: runId, reportedAt: startedAt }, say.START);
      else if (!heard.has(session)) yield say.JOIN;
      yield events.map(readEvent);
      for (const each of asks.values()) if (sessionOf(each) === session) yield ask(each);
    } else if (info.hasActiveRun === false && !heard.has(session)) {
      for (const each of messages)
        if (each.role === 'toolResult') yield say.at(each.timestamp, readResult(each, background));
      if (info.lastRunId) yield say.about({ run: info.lastRunId, reportedAt: info.endedAt }, say.end(info.status));
      yield say.about({ snapshot: true }, say.end());
    }
  }

  return {
    tokens: TOKEN,
    *sent(frame): Iterable<Facts> {
      if (!isOurs) return;
      const { id, method = '', params = {} } = frame.json<Request>() ?? {};
      const session = params.sessionKey ?? params.key;
      if (/^(chat\.send|sessions\.(create|send))$/.test(method) && session && params.message !== undefined) {
        heard.add(session);
        requests.set(id, ({ ok }) => !ok && say.about({ session }, say.REFUSED));
        yield say.about({ session }, say.PROMPT);
      } else if (/^(chat|sessions)\.abort$/.test(method) && session) yield say.about({ session }, say.STOP);
      else if (method === 'sessions.viewers.set')
        yield say.about({ session: params.sessionKeys?.[0] ?? 'none' }, say.VIEW);
      else if (/^chat\.(startup|history)$/.test(method)) {
        requests.set(id, ({ payload = {} }) => {
          const key = payload.sessionInfo?.key;
          return !!key && say.about({ session: key, replayed: true }, readHistory(key, payload));
        });
      } else if (/^(question|\w+\.approval)\.list$/.test(method))
        requests.set(id, ({ payload = {} }) =>
          say.about({ replayed: true }, (payload.questions ?? [payload].flat()).map(ask)),
        );
    },
    *received(frame): Iterable<Facts> {
      const head = frame.text.slice(0, 200);
      if (!isOurs) {
        isOurs = head.includes('"event":"connect.challenge"');
        return yield isOurs ? say.feed() : say.RELEASE;
      }
      const responseId = /^\{"type":"res","id":"([^"]*)"/.exec(head)?.[1];
      if (responseId ? !requests.has(responseId) : NOISE.test(head)) return;

      const message = frame.json<Message>() ?? {};
      const { id, event = '', payload = {} } = message;
      const { sessionKey: session, runId: run, state = '' } = payload;
      yield requests.get(id)?.(message);
      requests.delete(id);
      if (event === 'agent' || event === 'session.tool') yield readEvent(payload);
      else if (/^(question|\w+\.approval)\.requested$/.test(event)) yield ask(payload);
      else if (/^(question|\w+\.approval)\.resolved$/.test(event)) yield answer(payload);
      else if (event === 'tick') yield say.KEEPALIVE;
      else if (event === 'chat' && session && /^(final|aborted|error)$/.test(state))
        yield say.about({ session, run }, state === 'aborted' ? abortOf(payload.stopReason) : say.end(state));
    },
  };
}
