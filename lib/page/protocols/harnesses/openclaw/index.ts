// OpenClaw's Control UI: one WebSocket to the gateway, which carries requests, responses and every session's events.
import type { Loose } from '../../../../model/json';
import { LIMITS } from '../../../../model/limits';
import type { RunEnding, Signal } from '../../../../model/signal';
import { readStream, resultOf, type AgentEvent, type ToolResult } from './streams';
import type { Link, Listener, Protocol } from '../../protocol';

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

/** A `chat` event's states, and a session's statuses. */
const ENDINGS: Record<string, RunEnding> = {
  final: 'completed',
  done: 'completed',
  aborted: 'stopped',
  killed: 'stopped',
  error: 'failed',
  failed: 'failed',
  timeout: 'failed',
};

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
  /** Each session that has been active on this socket, with its latest run and its running question tool. */
  const sessions = new Map<string, { run?: string; question?: string }>();
  /** Runs go on sending after their end, when the next may have been prompted. */
  const ended = new Set<string | undefined>();
  const asks = new Map<string, [session: string, signal: Signal]>();
  const requests = new Map<string | undefined, (response: Loose<Message>) => void>();
  let isKnown = false;

  function emit(session: string, signal: Signal): void {
    if (signal.type === 'end' && signal.run) {
      if (ended.size > LIMITS.rememberedIds) ended.clear();
      ended.add(signal.run);
    }
    link.emit(session, signal);
  }

  function enter(session: string, run: string, start: Signal): void {
    if (sessions.get(session)?.run === run) return;
    sessions.set(session, { run });
    emit(session, { ...start, run });
  }

  function readEvent(event: Loose<AgentEvent>, replayed?: boolean): void {
    const { sessionKey: session, runId: run, ts: reportedAt, stream, data, spawnedBy } = event;
    if (!session || !run || event.isHeartbeat || ended.has(run)) return;
    const signal = readStream(event);
    if (!signal) return;
    if (spawnedBy && !sessions.has(session)) emit(session, { type: 'info', parent: spawnedBy });
    // Any `waiting` comes before the model's first word.
    const isStart = signal.type === 'phase' && signal.phase === 'waiting';
    if (signal.type !== 'end') enter(session, run, { type: 'start', joined: !isStart, reportedAt, replayed });
    if (stream === 'tool' && data?.name === 'ask_user') sessions.get(session)!.question = data.toolCallId;
    emit(session, { ...signal, run, reportedAt, replayed });
  }

  function ask(
    { id, createdAtMs: reportedAt, request, sessionKey: session = request?.sessionKey }: Loose<Ask>,
    replayed?: boolean,
  ): void {
    if (!id || !session) return;
    const call = request ? request.toolCallId : sessions.get(session)?.question;
    asks.set(id, [session, { type: 'ask', id, call, reportedAt }]);
    emit(session, { type: 'ask', id, call, reportedAt, replayed });
  }

  function answer({ id = '', decision, ts: reportedAt, request }: Loose<Ask>): void {
    const session = asks.get(id)?.[0] ?? request?.sessionKey;
    asks.delete(id);
    const verdict = decision?.startsWith('allow') ? 'granted' : 'denied';
    if (session) emit(session, { type: 'answer', id, decision: decision ? verdict : 'answered', reportedAt });
  }

  /** Fills the gap that a reload or a lost connection left. */
  function readHistory({ sessionInfo: info = {}, inFlightRun: flight, messages = [] }: Loose<History>): void {
    const { key: session, lastRunId } = info;
    if (!session) return;
    const replay = (signal: Signal): void => emit(session, { ...signal, replayed: true });
    replay({ type: 'info', model: info.model });
    if (flight?.runId && !ended.has(flight.runId)) {
      const start: Signal = { type: 'start', reportedAt: flight.startedAt, replayed: true };
      // A message that waits behind a run is in flight too, with no events.
      if (flight.events?.length) enter(session, flight.runId, start);
      else if (!sessions.has(session)) replay({ type: 'start', joined: true });
      for (const event of flight.events ?? []) readEvent(event, true);
      for (const [asker, signal] of asks.values()) if (asker === session) replay(signal);
    } else if (info.hasActiveRun === false && !sessions.has(session)) {
      for (const message of messages)
        if (message.role === 'toolResult') replay({ ...resultOf(message), reportedAt: message.timestamp });
      const outcome = ENDINGS[info.status ?? ''];
      if (outcome && lastRunId) replay({ type: 'end', outcome, run: lastRunId, reportedAt: info.endedAt });
      replay({ type: 'end', outcome: 'unknown' });
    }
  }

  return {
    sent(frame) {
      if (!isKnown) return;
      const { id, method = '', params = {} } = frame.json<Request>() ?? {};
      const session = params.sessionKey ?? params.key;
      if (/^(chat\.send|sessions\.(create|send))$/.test(method) && session && params.message !== undefined) {
        if (!sessions.has(session)) sessions.set(session, {});
        emit(session, { type: 'prompt', id: params.idempotencyKey, queued: true });
        requests.set(id, ({ ok }) => ok || emit(session, { type: 'end', outcome: 'failed', run: id }));
      } else if (method === 'sessions.viewers.set') emit(params.sessionKeys?.[0] ?? 'none', { type: 'view' });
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
        return isKnown ? link.claim() : link.release();
      }
      const responseId = /^\{"type":"res","id":"([^"]*)"/.exec(head)?.[1];
      if (responseId ? !requests.has(responseId) : NOISE.test(head)) return;
      // A token's frame repeats the whole text so far.
      const [, tokenRun, stream] =
        /"runId":"([^"]*)","stream":"(thinking|assistant)","data":\{"text":"[^"]/.exec(head) ?? [];
      const tail =
        stream && /"sessionKey":"([^"]*)".*?"ts":(\d+)/.exec(frame.text.slice(frame.text.lastIndexOf('"sessionKey"')));
      if (tail && sessions.get(tail[1]!)?.run === tokenRun) {
        return readEvent({ runId: tokenRun, stream, sessionKey: tail[1], ts: Number(tail[2]), data: { text: '…' } });
      }

      const message = frame.json<Message>() ?? {};
      const { id, event = '', payload = {} } = message;
      requests.get(id)?.(message);
      requests.delete(id);
      if (event === 'agent' || event === 'session.tool') readEvent(payload);
      else if (/^(question|\w+\.approval)\.requested$/.test(event)) ask(payload);
      else if (/^(question|\w+\.approval)\.resolved$/.test(event)) answer(payload);
      else if (event === 'tick') link.keepalive();
      else if (event === 'chat' && payload.sessionKey && !ended.has(payload.runId)) {
        const outcome = ENDINGS[payload.state ?? ''];
        if (outcome) emit(payload.sessionKey, { type: 'end', outcome, run: payload.runId });
      }
    },
  };
}
