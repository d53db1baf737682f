// OpenHands: one WebSocket of events for each conversation.
// Written from the source of Agent Canvas 1.6.1 and its server 1.43.1, and not checked against the real thing.
import type { Loose } from '../../../model/json';
import type { Usage } from '../../../model/signal';
import type { Result } from '../../run-writer/steps';
import type { Link, Listener, Protocol } from '../protocol';

/** What each of a conversation's models has used since it began. */
interface Stats {
  usage_to_metrics: Record<
    string,
    {
      accumulated_cost: number;
      accumulated_token_usage: Record<'prompt_tokens' | 'completion_tokens' | 'cache_read_tokens', number>;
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

const ROUTE = /\/sockets\/events\/([^/]+)$|\/conversations?\/([^/]+)\/events\/search$/;
const RESULT = /^(ObservationEvent|UserRejectObservation|AgentErrorEvent)$/;
const NO_CHANGE =
  /^(StreamingDelta|Action|Message|SystemPrompt|ConversationStateUpdate|Pause|Interrupt|Token|HookExecution|LLMCompletionLog|CondensationSummary)Event$/;

/** The tool of each call that has no result yet. */
type Calls = Map<string, string | undefined>;

export const openHands: Protocol = {
  id: 'openhands',
  name: 'OpenHands',
  patterns: { path: /\/sockets\/events\/|\/events\/search$/ },
  // From the source of Agent Canvas 1.6.1.
  modelButton: '[data-testid="chat-input-llm-model"], [data-testid="chat-input-llm-profile"]',
  sessionIn: { pattern: /\/conversations\/([^/?#]+)/ },
  watch() {
    /** The page fetches a conversation's latest events before it connects. */
    let loaded: { session: string; calls: Calls } | undefined;
    return (link) => {
      const [, socket, session] = ROUTE.exec(link.url.pathname) ?? [];
      if (socket && link.via === 'websocket')
        return listen(link, socket, loaded?.session === socket ? loaded.calls : new Map());
      if (!session) return undefined;
      return { received: (frame) => void (loaded = { session, calls: openCalls(frame.json<{ items: Event[] }>()) }) };
    };
  },
};

function openCalls({ items = [] }: Loose<{ items: Event[] }> = {}): Calls {
  const calls: Calls = new Map();
  for (const { kind, tool_call_id: call = '', tool_name } of items)
    if (kind === 'ActionEvent') calls.set(call, tool_name);
  for (const { kind = '', tool_call_id: call = '' } of items) if (RESULT.test(kind)) calls.delete(call);
  return calls;
}

function totalOf({ usage_to_metrics: models = {} }: Loose<Stats> = {}): Required<Usage> {
  const total = { input: 0, output: 0, cached: 0, cost: 0 };
  for (const { accumulated_cost: cost = 0, accumulated_token_usage: tokens } of Object.values(models).map(
    (each) => each ?? {},
  )) {
    total.input += tokens?.prompt_tokens ?? 0;
    total.output += tokens?.completion_tokens ?? 0;
    total.cached += tokens?.cache_read_tokens ?? 0;
    total.cost += cost;
  }
  return total;
}

/** Calls made together are reported together. */
function resultOf({ kind, observation }: Loose<Event>): Result {
  if (kind === 'UserRejectObservation') return { outcome: 'denied' };
  // An exit code of -1 means that the command is still going.
  return {
    failed: kind === 'AgentErrorEvent' || Boolean(observation?.is_error) || (observation?.exit_code ?? 0) > 0,
    batched: true,
  };
}

function listen(link: Link, session: string, calls: Calls): Listener {
  const run = link.run(session).follow();
  const past = run.with({ replayed: true });
  /** The time of the first event, which is the state at connection. Older events are history. */
  let connectedAt: string | undefined;
  /** The server's status, or `prompted` until it says that it is running. */
  let status: string | undefined;
  const isActive = (): boolean => status === 'running' || status === 'waiting_for_confirmation';

  /** What the conversation had used at the latest count. */
  let used = totalOf();

  function count(stats: Loose<Stats>, id: string | undefined): void {
    const [before, now] = [used, (used = totalOf(stats))];
    const since = (key: keyof Usage): number => now[key] - before[key];
    // A model with no known price costs 0.
    if (since('input') > 0)
      run.usage({
        id,
        input: since('input'),
        output: since('output'),
        cached: since('cached'),
        cost: since('cost') || undefined,
      });
  }

  function answer(decision: 'granted' | 'denied'): void {
    for (const id of calls.size > 0 ? calls.keys() : ['confirmation']) run.answer(id, decision);
  }

  function onStatus(next: string, eventId: string | undefined): void {
    const before = status;
    if (next === before || (before === 'prompted' && next !== 'running')) return;
    status = next;
    if (before === 'waiting_for_confirmation') answer(next === 'running' ? 'granted' : 'denied');
    if (!isActive()) {
      calls.clear();
      // A refusal leaves the agent idle. An ending that came while we were away was not seen.
      return run.end(
        before === 'waiting_for_confirmation' || (before && next === 'paused') ? 'stopped' : before && next,
      );
    }
    // A run has no id, but every tab hears the same event as it starts.
    run.start({ joined: !before }).name(before && eventId);
    if (next === 'running') {
      if (!before) answer('granted');
      for (const [call, tool] of before ? [] : calls) past.running(call, tool);
    } else if (calls.size === 0) run.ask('confirmation');
    else for (const [call, tool] of calls) run.ask(call, { call, tool, question: false });
  }

  function read(event: Loose<Event>): void {
    const { kind = '', timestamp = '', key, value, tool_call_id: call = '', tool_name: tool } = event;
    const isOld = timestamp < (connectedAt ??= timestamp);
    if (RESULT.test(kind)) {
      (isOld ? past : run).result(call, resultOf(event));
      calls.delete(call);
    } else if (isOld) return;
    else if (kind === 'StreamingDeltaEvent' && (event.content || event.reasoning_content))
      run.phase(event.content ? 'output' : 'reasoning');
    else if (kind === 'ActionEvent' && tool !== 'finish') {
      calls.set(call, tool);
      run.running(call, tool);
    } else if (kind === 'ACPToolCallEvent') {
      run.running(call, event.tool_kind);
      if (event.status === 'completed' || event.status === 'failed')
        run.result(call, { failed: event.status === 'failed' });
    } else if (kind === 'CondensationRequest' || kind === 'Condensation')
      run.phase(kind === 'Condensation' ? 'waiting' : 'compaction');
    else if (/^(Conversation|Server)ErrorEvent$/.test(kind)) run.end((status = 'error'));
    else if (key === 'execution_status') onStatus(String(value), event.id);
    else if (key === 'stats' && typeof value === 'object') count(value, event.id);
    else if (key === 'full_state' && typeof value === 'object') {
      if (value.stats) used = totalOf(value.stats);
      run.model(value.agent?.llm?.model);
      if (value.execution_status) onStatus(value.execution_status, event.id);
    } else if (NO_CHANGE.test(kind)) run.beat();
    else if (kind) link.unknown(kind);
  }

  return {
    sent(frame) {
      if (frame.json<{ role: string }>()?.role !== 'user' || isActive()) return;
      status = 'prompted';
      run.prompt();
    },
    received: (frame) => read(frame.json<Event>() ?? {}),
  };
}
