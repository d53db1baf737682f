// Kimi Code: https://github.com/MoonshotAI/kimi-code. One socket tells in full of the sessions that the page has opened.
// Of the others it says only whether they are working, and whether they wait for the user.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { isPost, type Listener, type Protocol } from '../../protocol';
import { newAgent, timeOf, type Agent } from './agent';
import { readEvent, type Event } from './events';
import { readChange, readTranscript, type Change, type Transcript } from './transcript';

interface Summary {
  main_turn_active: boolean;
  pending_interaction: string;
  last_turn_reason: string;
}

interface Received {
  type: string;
  session_id: string;
  timestamp: string;
  payload: Event & Summary & { ws_connection_id: string; agent_id: string; seq: number; ops: Change[] };
}

interface Sent {
  type: string;
  payload: { session_id: string; session_ids: string[]; subscriptions: string[] };
}

interface Listed {
  id: string;
  activity: { status: string };
}

interface List {
  items: Listed[];
  groups: { sessions: Listed[] }[];
}

const MAIN = 'main';
const SOCKET = /\/api\/v1\/ws$/;
const PATH = /\/api\/(?:v2\/sessions|v1\/sessions\/(session_[\w-]+)(?:\/(prompts|transcript)|.*(?::|%3A)(abort)))$/;

/** What a page's connections share. */
class Sessions {
  readonly agents = new Map<string, Agent>();
  /** The sessions that the socket tells of in full. */
  readonly followed = new Set<string | undefined>();
  /** The sessions whose latest summary said that they wait for the user. */
  readonly waiting = new Set<string>();

  /** What `read` says of one agent. A subagent is a session of its own to us. */
  about(parent: string, agentId = MAIN, read: (agent: Agent) => Facts): Facts {
    const session = agentId === MAIN ? parent : `${parent}/${agentId}`;
    const isNew = !this.agents.has(session);
    if (isNew) this.agents.set(session, newAgent());
    return say.about({ session }, isNew && session !== parent && say.parent(parent), read(this.agents.get(session)!));
  }

  /** A stop reaches a session's subagents too. */
  stop(parent: string): Facts {
    const children = [...this.agents.keys()].filter((id) => id.startsWith(`${parent}/`));
    return [parent, ...children].map((session) => say.about({ session }, say.STOP));
  }
}

export const kimi: Protocol = {
  id: 'kimi',
  name: 'Kimi Code',
  patterns: { path: /\/api\/v1\/sessions\/session_/, text: /"ws_connection_id"/ },
  // Selectors from 2.1.0
  modelButton: 'button.model-pill',
  sessionTitle: '.ch-ses',
  sessionList: { entry: '[data-session-id]', title: '.t' },
  openBy: { address: 'push', path: '/sessions/{id}' },
  sessionIn: { pattern: /\/sessions\/(session_[\w-]+)/ },
  decoder() {
    const sessions = new Sessions();
    return (link) => {
      if (link.via === 'websocket') return SOCKET.test(link.url.pathname) ? listenSocket(sessions) : undefined;
      const [path, id, action, abort] = PATH.exec(link.url.pathname) ?? [];
      if (id && isPost(link) && abort) return { opened: () => sessions.stop(id) };
      if (id && isPost(link)) return action === 'prompts' ? listenPrompt(id) : undefined;
      // A page of older turns says nothing of the present.
      if (!path || link.method !== 'GET' || action === 'prompts' || link.url.searchParams.has('before_turn'))
        return undefined;
      return {
        received(frame) {
          const { data = {} } = frame.json<{ data: Transcript }>() ?? {};
          if (id) return sessions.about(id, data.agent_id, (agent) => readTranscript(agent, data));
          return readList(sessions, frame.json<{ data: List }>()?.data ?? {});
        },
      };
    };
  },
};

/** A refusal has the status 200, and a `code` other than 0. */
const listenPrompt = (session: string): Listener => ({
  opened: () => [say.speaksOf(session), say.PROMPT],
  received: (frame) => frame.json<{ code: number }>()?.code && say.REFUSED,
});

function listenSocket(sessions: Sessions): Listener {
  let isOurs = false;
  return {
    sent(frame) {
      const { type, payload: { session_id, session_ids, subscriptions } = {} } = frame.json<Sent>() ?? {};
      for (const id of session_ids ?? subscriptions ?? [session_id]) {
        if (type === 'unsubscribe') sessions.followed.delete(id);
        else if (type?.startsWith('subscribe') || type === 'client_hello') sessions.followed.add(id);
      }
    },
    received(frame) {
      const { type = '', session_id: id, timestamp, payload = {} } = frame.json<Received>() ?? {};
      if (!isOurs) {
        isOurs = type === 'server_hello' && payload.ws_connection_id !== undefined;
        return isOurs ? say.feed() : say.RELEASE;
      }
      if (type === 'ping') return say.KEEPALIVE;
      if (!id?.startsWith('session_')) return undefined;

      const facts = sessions.about(id, payload.agent_id ?? payload.agentId, function* (agent): Iterable<Facts> {
        if (type === 'event.session.work_changed') return yield readSummary(sessions, id, agent, payload);
        if (type === 'transcript.reset') agent.seq = 0;
        if (type !== 'transcript.ops') return yield readEvent(type, payload, agent);
        if ((payload.seq ?? Infinity) <= agent.seq) return;
        agent.seq = payload.seq ?? 0;
        for (const change of payload.ops ?? []) yield readChange(agent, change);
      });
      return say.at(payload.time ?? timeOf(timestamp), facts);
    },
    closed() {
      if (!isOurs) return;
      sessions.agents.clear();
      sessions.followed.clear();
    },
  };
}

function* readSummary(
  { followed, waiting }: Sessions,
  id: string,
  agent: Agent,
  summary: Loose<Summary>,
): Iterable<Facts> {
  const { main_turn_active: isWorking, pending_interaction: pending, last_turn_reason } = summary;
  const isWaiting = pending === 'approval' || pending === 'question';
  const isBeginning = !agent.isWorking && !isWaiting;
  agent.isWorking = isWorking;
  // The page may have opened the session since it began to wait.
  if (!isWaiting && waiting.delete(id)) yield say.answer(undefined, 'answered', { vague: true });
  if (followed.has(id)) return;
  if (!isWorking) return yield say.about({ snapshot: true }, say.end(last_turn_reason));
  yield [isBeginning ? say.START : say.JOIN, say.SUMMARISED];
  if (!isWaiting) return;
  waiting.add(id);
  yield say.ask(undefined, { vague: true, question: pending === 'question' });
}

/** The list of sessions is how a page that has just loaded learns which of them wait for the user. */
function* readList(sessions: Sessions, { groups, items = [] }: Loose<List>): Iterable<Facts> {
  for (const { id, activity: { status } = {} } of groups?.flatMap((group) => group.sessions ?? []) ?? items) {
    if (!id?.startsWith('session_') || (status !== 'approval' && status !== 'question')) continue;
    const summary = { main_turn_active: true, pending_interaction: status };
    yield sessions.about(id, MAIN, (agent) => readSummary(sessions, id, agent, summary));
  }
}
