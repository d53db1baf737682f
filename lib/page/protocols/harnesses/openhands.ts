// OpenHands: one WebSocket of events for each conversation.
// Written from the source of Agent Canvas 1.6.1 and its server 1.43.1, and not checked against the real thing.
import type { Loose } from '../../../model/json';
import type { RunEnding, Signal, ToolOutcome } from '../../../model/signal';
import { BEAT, OUTPUT, REASONING, type Link, type Listener, type Protocol } from '../protocol';

interface Event {
  kind: string;
  /** The server's local time, with no zone: good for order, and for nothing else. */
  timestamp: string;
  key: string;
  value: string | { execution_status: string; agent: { llm: { model: string } } };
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
const ENDINGS: Record<string, RunEnding> = {
  finished: 'completed',
  paused: 'stopped',
  error: 'failed',
  stuck: 'failed',
};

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

function outcomeOf({ kind, observation }: Loose<Event>): ToolOutcome {
  if (kind === 'UserRejectObservation') return 'denied';
  // An exit code of -1 means that the command is still going.
  return kind === 'AgentErrorEvent' || observation?.is_error || (observation?.exit_code ?? 0) > 0 ? 'failed' : 'ok';
}

function listen(link: Link, session: string, calls: Calls): Listener {
  const emit = (signal: Signal): void => link.emit(session, signal);
  /** The time of the first event, which is the state at connection. Older events are history. */
  let connectedAt: string | undefined;
  /** The server's status, or `prompted` until it says that it is running. */
  let status: string | undefined;
  /** Calls made together are reported together. */
  let batched = false;
  const isActive = (): boolean => status === 'running' || status === 'waiting_for_confirmation';

  function answer(decision: 'granted' | 'denied'): void {
    for (const id of calls.size > 0 ? calls.keys() : ['confirmation']) emit({ type: 'answer', id, decision });
  }

  function onStatus(next: string): void {
    const before = status;
    if (next === before || (before === 'prompted' && next !== 'running')) return;
    status = next;
    if (before === 'waiting_for_confirmation') answer(next === 'running' ? 'granted' : 'denied');
    if (!isActive()) {
      calls.clear();
      // A refusal leaves the agent idle. An ending that came while we were away was not seen.
      const outcome = before === 'waiting_for_confirmation' ? 'stopped' : before && ENDINGS[next];
      return emit({ type: 'end', outcome: outcome || 'unknown' });
    }
    emit({ type: 'start', joined: !before });
    if (next === 'running') {
      if (!before) answer('granted');
      for (const [call, tool] of before ? [] : calls) emit({ type: 'tool', call, tool, replayed: true });
    } else if (calls.size === 0) emit({ type: 'ask', id: 'confirmation' });
    else for (const [call, tool] of calls) emit({ type: 'ask', id: call, call, tool });
  }

  function read(event: Loose<Event>): void {
    const { kind = '', timestamp = '', key, value, tool_call_id: call = '', tool_name: tool } = event;
    const replayed = timestamp < (connectedAt ??= timestamp) || undefined;
    if (RESULT.test(kind)) {
      emit({ type: 'result', call, outcome: outcomeOf(event), batched, replayed });
      calls.delete(call);
    } else if (replayed) return;
    else if (kind === 'StreamingDeltaEvent') emit(event.content ? OUTPUT : event.reasoning_content ? REASONING : BEAT);
    else if (kind === 'ActionEvent' && tool !== 'finish') {
      batched = calls.set(call, tool).size > 1;
      emit({ type: 'tool', call, tool });
    } else if (kind === 'ACPToolCallEvent') {
      emit({ type: 'tool', call, tool: event.tool_kind });
      if (event.status === 'completed' || event.status === 'failed')
        emit({ type: 'result', call, outcome: event.status === 'failed' ? 'failed' : 'ok' });
    } else if (/^(Conversation|Server)ErrorEvent$/.test(kind)) {
      status = 'error';
      emit({ type: 'end', outcome: 'failed' });
    } else if (key === 'execution_status') onStatus(String(value));
    else if (key === 'full_state' && typeof value === 'object') {
      emit({ type: 'info', model: value.agent?.llm?.model });
      if (value.execution_status) onStatus(value.execution_status);
    } else if (kind) emit(BEAT);
  }

  return {
    sent(frame) {
      if (frame.json<{ role: string }>()?.role !== 'user' || isActive()) return;
      status = 'prompted';
      emit({ type: 'prompt' });
    },
    received: (frame) => read(frame.json<Event>() ?? {}),
  };
}
