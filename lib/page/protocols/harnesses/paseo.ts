// Paseo, connected straight to its daemon. One WebSocket carries a summary of every agent, and the events of those on
// screen. Runs and asks are read from the summaries, so they are the same for an agent that is off screen.
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { Summaries, type Summarised } from '../../decoding/summaries';
import { ignored, read, type Table } from '../../decoding/table';
import type { Listener, Protocol } from '../protocol';

interface Agent {
  id: string;
  status: string;
  model: string;
  updatedAt: string;
  /** A turn's own id is used again once the agent is restarted. Older daemons name no turn. */
  activeTurn: { startedAt: string };
  pendingPermissions: { id: string; name: string; kind: string; metadata: { toolUseId: string; itemId: string } }[];
  labels: Record<string, string>;
}

interface Item {
  type: string;
  text: string;
  callId: string;
  name: string;
  status: string;
}

interface Message {
  type: string;
  agentId: string;
  agentIds: string[];
  focusedAgentId: string;
  requestId: string;
  response: { behavior: string };
  payload: {
    agentId: string;
    agent: Agent;
    entries: { agent: Agent }[];
    event: { type: string; item: Item };
    accepted: boolean;
    requestId: string;
    resolution: { behavior: string };
  };
}

const ITEMS: Table<Item, [Summarised]> = {
  reasoning: say.REASONING,
  assistant_message: ({ text }, of) => (of.wrote(text), say.OUTPUT),
  compaction: ({ status }) => (status === 'loading' ? say.COMPACTION : say.WAITING),
  tool_call({ callId: id = '', name, status }, { calls }) {
    if (status === 'running') return calls.set(id, name) && say.running(id, name);
    calls.delete(id);
    // A call is said to run while the model is still writing it.
    const outcome = status === 'canceled' ? 'stopped' : undefined;
    return say.result(id, { outcome, failed: status === 'failed', bound: 'always' });
  },
  ...ignored('user_message todo error'),
};

/** A summary says only that the agent is idle again, and not that its turn was stopped. */
const ENDINGS: Record<string, string> = { idle: 'completed', error: 'failed' };

const answer = (id: string | undefined, behavior: string | undefined): Facts =>
  say.answer(id, behavior === 'allow' ? 'granted' : 'denied');

export const paseo: Protocol = {
  id: 'paseo',
  name: 'Paseo',
  patterns: { text: /fetch_agents_req/ },
  // From its source.
  modelButton: '[data-testid="combined-model-selector"]',
  decoder() {
    const agents = new Summaries();
    return ({ via }) => (via === 'websocket' ? listen(agents) : undefined);
  },
};

function listen(agents: Summaries): Listener {
  let isOurs = false;
  let watched: string[] = [];
  /** Summaries can overtake each other. */
  const updatedAt = new Map<string, string>();
  const stopped = new Set<string | undefined>();

  function readAgent(agent: Loose<Agent> = {}, isPicture?: boolean): Facts {
    const { id: session, status = '', updatedAt: at = '', pendingPermissions = [] } = agent;
    if (!session || at < (updatedAt.get(session) ?? '')) return undefined;
    updatedAt.set(session, at);
    const known = agents.of(session);
    const asks = pendingPermissions.map(({ id = '', name: tool, kind, metadata }) => {
      const call = [metadata?.toolUseId, metadata?.itemId].find((each = '') => known.calls.has(each));
      return { id, call, tool, question: kind === 'question' };
    });
    const summary = {
      run: status === 'running' ? (agent.activeTurn?.startedAt ?? known.run ?? at) : undefined,
      endingOf: () => (stopped.delete(session) ? 'stopped' : ENDINGS[status]),
      asks,
      model: agent.model,
      parent: agent.labels?.['paseo.parent-agent-id'],
    };
    return say.about(
      { session },
      known.read(summary, isPicture),
      !!summary.run && !watched.includes(session) && say.SUMMARISED,
    );
  }

  function stop(session: string | undefined): Facts {
    return !!session && !!agents.of(session).run && stopped.add(session) && say.about({ session }, say.STOP);
  }

  const SENT: Table<Message> = {
    fetch_agents_request: say.feed(),
    send_agent_message_request: ({ agentId: session }) => say.about({ session }, say.PROMPT),
    client_heartbeat: ({ focusedAgentId: session }) => !!session && say.about({ session }, say.VIEW),
    cancel_agent_request: ({ agentId }) => stop(agentId),
    agent_permission_response: ({ agentId: session, requestId, response }) =>
      say.about({ session }, answer(requestId, response?.behavior)),
    'agent.timeline.set_subscription.request'({ agentIds = [] }) {
      const changed = [...new Set(watched).symmetricDifference(new Set(agentIds))];
      watched = agentIds;
      return changed.map((session) =>
        say.about({ session }, watched.includes(session) ? agents.of(session).enter() : agents.of(session).leave()),
      );
    },
    ...ignored('*'),
  };

  const RECEIVED: Table<Message['payload']> = {
    fetch_agents_response: ({ entries = [] }) => entries.map(({ agent }) => readAgent(agent, true)),
    agent_update: ({ agent }) => readAgent(agent),
    send_agent_message_response: ({ agentId: session, accepted }) =>
      accepted === false && say.about({ session }, say.REFUSED),
    agent_permission_resolved: ({ agentId: session, requestId, resolution }) =>
      say.about({ session }, answer(requestId, resolution?.behavior)),
    agent_stream({ agentId: session = '', event: { type, item } = {} }) {
      if (type === 'turn_canceled') return stop(session);
      const known = agents.of(session);
      return item && known.run && say.about({ session }, read(ITEMS, item.type, item, known));
    },
    ...ignored('*'),
  };

  return {
    sent(frame) {
      const { message } = (!frame.bytes && frame.json<{ message: Message }>()) || {};
      isOurs ||= message?.type === 'fetch_agents_request';
      return isOurs && read(SENT, message?.type, message);
    },
    received(frame) {
      // A terminal's output is binary.
      const { message } = (isOurs && !frame.bytes && frame.json<{ message: Message }>()) || {};
      return message && read(RECEIVED, message.type, message.payload);
    },
  };
}
