// OpenClaw's Control UI: one WebSocket to the gateway, which carries requests, responses and every session's events.
import type { Loose } from '../../../../model/json';
import type { Link, Listener, Protocol } from '../../protocol';
import { isBeginning, readResult, readStream, type AgentEvent, type Background, type ToolResult } from './streams';

interface Request {
  id: string;
  method: string;
  params: { key: string; sessionKey: string; sessionKeys: string[]; message: string; idempotencyKey: string };
}

interface Message {
  id: string;
  ok: boolean;
  event: string;
  payload: AgentEvent & Ask & History & { state: string; questions: Ask[] };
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

export const openclaw: Protocol = {
  id: 'openclaw',
  name: 'OpenClaw',
  patterns: { text: /"connect\.challenge"/ },
  // Selectors from 2026.9.6
  modelButton: '[data-chat-model-select]',
  watch: () => (link) => (link.via === 'websocket' ? listen(link) : undefined),
};

function listen(link: Link): Listener {
  /** The latest run of each session that has been active on this socket. */
  const latest = new Map<string, string | undefined>();
  const asks = new Map<string, Loose<Ask>>();
  const background: Background = new Map();
  const requests = new Map<string | undefined, (response: Loose<Message>) => void>();
  let isKnown = false;

  function readEvent(event: Loose<AgentEvent>, replayed?: boolean): void {
    const { sessionKey: session, runId, ts: reportedAt, spawnedBy } = event;
    if (!session || !runId || event.isHeartbeat) return;
    const run = link.run(session, { run: runId, reportedAt, replayed });
    if (!latest.has(session)) run.parent(spawnedBy);
    if (latest.get(session) !== runId && isBeginning(event)) run.start();
    latest.set(session, runId);
    if (!readStream(run, event, background)) link.unknown(event.stream);
  }

  const sessionOf = ({ request, sessionKey }: Loose<Ask> = {}): string | undefined => sessionKey ?? request?.sessionKey;

  function ask(each: Loose<Ask>, replayed?: boolean): void {
    const [{ id, createdAtMs: reportedAt, request }, session] = [each, sessionOf(each)];
    if (!id || !session) return;
    asks.set(id, each);
    link.run(session, { reportedAt, replayed }).ask(id, { call: request?.toolCallId, question: !request });
  }

  function answer(each: Loose<Ask>): void {
    const { id = '', decision, ts: reportedAt } = each;
    const session = sessionOf(asks.get(id)) ?? sessionOf(each);
    asks.delete(id);
    const verdict = decision?.startsWith('allow') ? 'granted' : 'denied';
    if (session) link.run(session, { reportedAt }).answer(id, decision ? verdict : 'answered');
  }

  /** Fills the gap that a reload or a lost connection left. */
  function readHistory({ sessionInfo: info = {}, inFlightRun: flight, messages = [] }: Loose<History>): void {
    const { key: session, lastRunId } = info;
    if (!session) return;
    const past = link.run(session, { replayed: true });
    past.model(info.model);
    if (flight?.runId) {
      // A message that waits behind a run is in flight too, with no events.
      if (flight.events?.length) past.with({ run: flight.runId, reportedAt: flight.startedAt }).start();
      else if (!latest.has(session)) past.start({ joined: true });
      if (flight.events?.length) latest.set(session, flight.runId);
      for (const event of flight.events ?? []) readEvent(event, true);
      for (const each of asks.values()) if (sessionOf(each) === session) ask(each, true);
    } else if (info.hasActiveRun === false && !latest.has(session)) {
      for (const message of messages) {
        if (message.role === 'toolResult')
          readResult(past.with({ reportedAt: message.timestamp }), message, background);
      }
      if (lastRunId) past.with({ run: lastRunId, reportedAt: info.endedAt }).end(info.status);
      past.end(undefined);
    }
  }

  return {
    sent(frame) {
      if (!isKnown) return;
      const { id, method = '', params = {} } = frame.json<Request>() ?? {};
      const session = params.sessionKey ?? params.key;
      if (/^(chat\.send|sessions\.(create|send))$/.test(method) && session && params.message !== undefined) {
        if (!latest.has(session)) latest.set(session, undefined);
        const run = link.run(session).prompt({ queued: true });
        requests.set(id, ({ ok }) => ok || run.refuse());
      } else if (method === 'sessions.viewers.set') link.run(params.sessionKeys?.[0] ?? 'none').view();
      else if (/^chat\.(startup|history)$/.test(method)) requests.set(id, ({ payload = {} }) => readHistory(payload));
      else if (/^(question|\w+\.approval)\.list$/.test(method)) {
        requests.set(id, ({ payload = {} }) =>
          (payload.questions ?? [payload].flat()).forEach((each) => ask(each, true)),
        );
      }
    },
    received(frame) {
      const head = frame.text.slice(0, 200);
      if (!isKnown) {
        isKnown = head.includes('"event":"connect.challenge"');
        return isKnown ? link.followAll() : link.release();
      }
      const responseId = /^\{"type":"res","id":"([^"]*)"/.exec(head)?.[1];
      if (responseId ? !requests.has(responseId) : NOISE.test(head)) return;
      // A token's frame repeats the whole text so far.
      const [, tokenRun, stream] =
        /"runId":"([^"]*)","stream":"(thinking|assistant)","data":\{"text":"[^"]/.exec(head) ?? [];
      const tail =
        stream && /"sessionKey":"([^"]*)".*?"ts":(\d+)/.exec(frame.text.slice(frame.text.lastIndexOf('"sessionKey"')));
      if (tail)
        return readEvent({ runId: tokenRun, stream, sessionKey: tail[1], ts: Number(tail[2]), data: { text: '…' } });

      const message = frame.json<Message>() ?? {};
      const { id, event = '', payload = {} } = message;
      requests.get(id)?.(message);
      requests.delete(id);
      if (event === 'agent' || event === 'session.tool') readEvent(payload);
      else if (/^(question|\w+\.approval)\.requested$/.test(event)) ask(payload);
      else if (/^(question|\w+\.approval)\.resolved$/.test(event)) answer(payload);
      else if (event === 'tick') link.keepalive();
      else if (event === 'chat' && payload.sessionKey && /^(final|aborted|error)$/.test(payload.state ?? '')) {
        link.run(payload.sessionKey, { run: payload.runId }).end(payload.state);
      }
    },
  };
}
