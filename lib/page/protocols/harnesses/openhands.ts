// OpenHands: one WebSocket of events for each conversation.
// Written from the source of Agent Canvas 1.20.0 and of its server, and not checked against the real thing.
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { read, type Table } from '../../decoding/table';
import type { Link, Listener, Protocol } from '../protocol';

/** What each of a conversation's models has used since it began. */
interface Stats {
  usage_to_metrics: Record<
    string,
    {
      accumulated_cost: number;
      accumulated_token_usage: Record<
        'prompt_tokens' | 'completion_tokens' | 'cache_read_tokens' | 'reasoning_tokens',
        number
      >;
    }
  >;
}

interface Event {
  id: string;
  kind: string;
  /** The server's local time, with no zone: good for order, and for nothing else. */
  timestamp: string;
  key: string;
  value: string | (Stats & { execution_status: string; agent: { llm: { model: string } }; stats: Stats });
  content: string;
  reasoning_content: string;
  tool_name: string;
  tool_call_id: string;
  observation: { is_error: boolean; exit_code: number };
  /** Of an external agent's call. Its `title` is free text. */
  tool_kind: string;
  status: string;
}

/** From server 1.45, a socket at another address wraps each event, and sends tokens apart from them. */
interface Envelope {
  type: string;
  event: Event;
  /** The event's place in the log, and the last that is sent as history. */
  seq: number;
  through_seq: number;
  from_seq: number;
}

const ROUTE = /\/sockets\/(?:events|session)\/([^/]+)$|\/conversations?\/([^/]+)\/events\/search$/;
/** History has all come by the first live event after this long. */
const HISTORY_MS = 5000;
const RESULT = /^(ObservationEvent|UserRejectObservation|AgentErrorEvent)$/;

export const openHands: Protocol = {
  id: 'openhands',
  name: 'OpenHands',
  patterns: { path: /\/sockets\/(events|session)\/|\/events\/search$/ },
  modelButton: '[data-testid="chat-input-llm-model"], [data-testid="chat-input-llm-profile"]',
  sessionIn: { pattern: /\/conversations\/([^/?#]+)/ },
  decoder() {
    /** The page fetches a conversation's latest events before it connects. */
    let loaded: { session: string; calls: Facts } | undefined;
    return (link) => {
      const [, socket, session] = ROUTE.exec(link.url.pathname) ?? [];
      if (socket && link.via === 'websocket') return listen(link, socket, loaded?.session === socket && loaded.calls);
      if (!session) return undefined;
      return { received: (frame) => void (loaded = { session, calls: unanswered(frame.json<{ items: Event[] }>()) }) };
    };
  },
};

function unanswered({ items = [] }: Loose<{ items: Event[] }> = {}): Facts {
  const answered = new Set(items.filter(({ kind = '' }) => RESULT.test(kind)).map((event) => event.tool_call_id));
  const calls = items.filter(({ kind, tool_call_id }) => kind === 'ActionEvent' && !answered.has(tool_call_id));
  return say.about({ replayed: true, snapshot: true }, calls.map(callOf));
}

const callOf = ({ tool_call_id: call, tool_name: tool }: Loose<Event>): Facts =>
  tool === 'finish' ? say.ACTIVITY : say.running(call, tool);

function usageOf({ usage_to_metrics: models = {} }: Loose<Stats> = {}): Facts {
  const total = { input: 0, output: 0, cached: 0, reasoning: 0, cost: 0 };
  for (const { accumulated_cost: cost = 0, accumulated_token_usage: tokens } of Object.values(models).map(
    (each) => each ?? {},
  )) {
    total.input += tokens?.prompt_tokens ?? 0;
    total.output += tokens?.completion_tokens ?? 0;
    total.cached += tokens?.cache_read_tokens ?? 0;
    total.reasoning += tokens?.reasoning_tokens ?? 0;
    total.cost += cost;
  }
  // A model with no known price costs 0.
  return say.usage('session', { ...total, cost: total.cost || undefined });
}

/** The status that the server last gave on this socket. */
interface Server {
  status?: string;
  /** The calls that had no result when the page loaded. */
  calls: Facts;
}

const isActive = (status?: string): boolean => status === 'running' || status === 'waiting_for_confirmation';

function* readStatus(status: string | undefined, id: string | undefined, server: Server): Iterable<Facts> {
  const before = server.status;
  if (!status || status === before) return;
  server.status = status;
  const wasAsking = before === 'waiting_for_confirmation';
  if (wasAsking && status !== 'paused') yield say.answer(undefined, status === 'running' ? 'granted' : 'denied');
  // A refusal leaves the agent idle. An ending that came while we were away was not seen.
  const word = wasAsking || (before && status === 'paused') ? 'stopped' : before && status;
  if (!isActive(status)) return yield say.about({ snapshot: true }, say.end(word));
  // A run has no id, but every tab hears the same event as it starts.
  if (!before) yield [say.JOIN, status === 'running' && say.answer(undefined, 'granted'), server.calls];
  else if (!isActive(before)) yield [say.START, say.name(id)];
  if (status !== 'running') yield say.ask(id, { all: true, question: false });
}

const EVENTS: Table<Event, [Server]> = {
  StreamingDeltaEvent: ({ content, reasoning_content }) =>
    content ? say.OUTPUT : reasoning_content ? say.REASONING : say.ACTIVITY,
  ActionEvent: callOf,
  // Calls made together are reported together. An exit code of -1 means that the command is still going.
  ObservationEvent: ({ tool_call_id: call, observation: { is_error, exit_code = 0 } = {} }) =>
    say.result(call, { failed: is_error || exit_code > 0, bound: 'batch' }),
  AgentErrorEvent: ({ tool_call_id: call }) => say.result(call, { failed: true, bound: 'batch' }),
  UserRejectObservation: ({ tool_call_id: call }) => say.result(call, { outcome: 'denied' }),
  ACPToolCallEvent: ({ tool_call_id: call, tool_kind: tool, status }) =>
    say.about(
      { snapshot: true },
      say.running(call, tool),
      (status === 'completed' || status === 'failed') && say.result(call, { failed: status === 'failed' }),
    ),
  CondensationRequest: say.COMPACTION,
  Condensation: say.WAITING,
  ConversationErrorEvent: say.end('error'),
  ServerErrorEvent: say.end('error'),
  ConversationStateUpdateEvent({ id, key, value }, server) {
    if (typeof value !== 'object') return key === 'execution_status' && readStatus(value, id, server);
    if (key !== 'full_state') return key === 'stats' && usageOf(value);
    const { stats, agent, execution_status: status } = value;
    return [stats && usageOf(stats), say.model(agent?.llm?.model), readStatus(status, id, server)];
  },
  MessageEvent: say.ACTIVITY,
  SystemPromptEvent: say.ACTIVITY,
  PauseEvent: say.ACTIVITY,
  InterruptEvent: say.ACTIVITY,
  TokenEvent: say.ACTIVITY,
  HookExecutionEvent: say.ACTIVITY,
  LLMCompletionLogEvent: say.ACTIVITY,
  CondensationSummaryEvent: say.ACTIVITY,
};

function listen(link: Link, session: string, calls: Facts): Listener {
  const server: Server = { calls };
  /** The time of the first event, which is the state at connection. Older events are history. */
  let connectedAt: string | undefined;
  let historyEnd: number | undefined;
  return {
    sent(frame) {
      const { role, content } = frame.json<{ role: string; content: unknown }>() ?? {};
      return (
        role === 'user' && (connectedAt !== undefined || Array.isArray(content)) && [say.feed(session), say.PROMPT]
      );
    },
    received(frame) {
      const message = frame.json<Event & Envelope>() ?? {};
      const { type, seq = Infinity, through_seq = -1, from_seq, event = message } = message;
      if (type === 'sync') historyEnd = from_seq === undefined ? -1 : through_seq;
      const { kind = '', timestamp = '' } = event;
      if (type === 'delta') return connectedAt !== undefined && (kind === 'reasoning' ? say.REASONING : say.OUTPUT);
      if (connectedAt === undefined ? !Object.hasOwn(EVENTS, kind) : !kind) return undefined;
      connectedAt ??= timestamp;
      const replayed = (historyEnd === undefined ? timestamp < connectedAt : seq <= historyEnd) || undefined;
      // The server's clock may be set back later, as it is each autumn.
      if (!replayed && link.age() > HISTORY_MS) connectedAt = '';
      if (replayed && !RESULT.test(kind)) return undefined;
      return [say.feed(session), say.about({ replayed, snapshot: replayed }, read(EVENTS, kind, event, server))];
    },
  };
}
