// Kimi Code: https://github.com/MoonshotAI/kimi-code. One socket tells in full of the sessions that the page has opened.
// Of the others it says only whether they are working, and whether they wait for the user.
import type { Loose } from '../../../../model/json';
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../../protocol';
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

  /** A subagent is a session of its own to us. */
  open(link: Link, session: string, agentId = MAIN): [RunWriter, Agent] {
    const id = agentId === MAIN ? session : `${session}/${agentId}`;
    const run = link.run(id);
    if (!this.agents.has(id) && id !== session) run.parent(session);
    return [run, this.agents.get(id) ?? this.agents.set(id, newAgent()).get(id)!];
  }
}

export const kimi: Protocol = {
  id: 'kimi',
  name: 'Kimi Code',
  patterns: { path: /\/api\/v1\/sessions\/session_/, text: /"ws_connection_id"/ },
  // Selectors from 2.1.0
  modelButton: 'button.model-pill',
  sessionTitle: '.ch-ses',
  openBy: { address: 'push', path: '/sessions/{id}' },
  sessionIn: { pattern: /\/sessions\/(session_[\w-]+)/ },
  watch() {
    const sessions = new Sessions();
    return (link) => {
      if (link.via === 'websocket') return SOCKET.test(link.url.pathname) ? listenSocket(link, sessions) : undefined;
      const [path, id, action, abort] = PATH.exec(link.url.pathname) ?? [];
      if (id && isPost(link)) {
        if (abort) link.run(id).stopping();
        return action === 'prompts' ? listenPrompt(link.run(id).prompt({ queued: true })) : undefined;
      }
      // A page of older turns says nothing of the present.
      if (!path || link.method !== 'GET' || action === 'prompts' || link.url.searchParams.has('before_turn'))
        return undefined;
      return {
        received(frame) {
          const { data = {} } = frame.json<{ data: Transcript }>() ?? {};
          if (id) readTranscript(...sessions.open(link, id, data.agent_id), data);
          else readList(link, sessions, frame.json<{ data: List }>()?.data ?? {});
        },
      };
    };
  },
};

/** A refusal has the status 200, and a `code` other than 0. */
const listenPrompt = (run: RunWriter): Listener => ({
  received(frame) {
    if (frame.json<{ code: number }>()?.code) run.refuse();
  },
});

function listenSocket(link: Link, sessions: Sessions): Listener {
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
        return isOurs ? link.followAll() : link.release();
      }
      if (type === 'ping') return link.keepalive();
      if (!id?.startsWith('session_')) return;

      const [writer, agent] = sessions.open(link, id, payload.agent_id ?? payload.agentId);
      const run = writer.with({ reportedAt: payload.time ?? timeOf(timestamp) });
      if (type === 'event.session.work_changed') {
        readSummary(run, payload, sessions.followed.has(id));
      } else if (type !== 'transcript.ops') {
        if (type === 'transcript.reset') agent.seq = 0;
        if (!readEvent(run, agent, type, payload)) link.unknown(type);
      } else if ((payload.seq ?? Infinity) > agent.seq) {
        agent.seq = payload.seq ?? 0;
        for (const change of payload.ops ?? []) if (!readChange(run, agent, change)) link.unknown(change.op);
      }
    },
    closed() {
      if (!isOurs) return;
      sessions.agents.clear();
      sessions.followed.clear();
    },
  };
}

function readSummary(run: RunWriter, summary: Loose<Summary>, isFollowed: boolean): void {
  const { main_turn_active: isWorking, pending_interaction: pending, last_turn_reason } = summary;
  const need = pending === 'approval' || pending === 'question' ? pending : undefined;
  // The page may have opened the session since it began to wait.
  if (!need) run.needsUser(undefined);
  if (isFollowed) return;
  if (isWorking && (!run.isOpen || run.isLost)) run.start({ joined: need !== undefined || run.isOpen });
  if (isWorking && need) run.needsUser(need);
  if (!isWorking && run.isOpen && !run.isPrompted) run.end(last_turn_reason);
}

/** The list of sessions is how a page that has just loaded learns which of them wait for the user. */
function readList(link: Link, { followed }: Sessions, { groups, items = [] }: Loose<List>): void {
  for (const { id, activity: { status } = {} } of groups?.flatMap(({ sessions = [] }) => sessions) ?? items) {
    if (!id?.startsWith('session_') || (status !== 'approval' && status !== 'question')) continue;
    readSummary(link.run(id), { main_turn_active: true, pending_interaction: status }, followed.has(id));
  }
}
