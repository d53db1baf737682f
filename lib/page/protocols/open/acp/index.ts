// The Agent Client Protocol, versions 1 and 2, over a WebSocket or HTTP: https://agentclientprotocol.com
import { parseJson, type Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Frame } from '../../../framing/frame';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { countsOf, Turns, type Permission, type Update, type Usage } from './turn';

interface Message {
  id: string | number;
  method: string;
  params: Permission & {
    sessionId: string;
    prompt: object[];
    replayFrom: object;
    subject: Permission & { toolCallId: string };
    update: Update & Settings & Work & { sessionId: string };
  };
  result: Settings & Work & { sessionId: string; outcome: { optionId: string } };
  error: object;
}

interface Settings {
  configOptions: { category: string; currentValue: string }[];
}

interface Work {
  state: string;
  stopReason: string;
  usage: Usage;
}

/** How many frames a socket may spend on a handshake of its own before it speaks JSON-RPC. */
const PREAMBLE = 3;
/** A frame that is one message, and a token. */
const TOKEN = /^\{(?=.*?"sessionId":"(?<session>[^"]*)").*?"sessionUpdate":"agent_(thought|message)_chunk".*\s*$/;

export const acp: Protocol = {
  id: 'acp',
  name: 'ACP',
  patterns: { text: /"method": ?"session\// },
  decoder() {
    // Over HTTP, one connection is many requests.
    const connections = new Map<string, (link: Link) => Listener>();
    return (link) => {
      if (link.via === 'websocket') return connect()(link);
      const id = link.header('acp-connection-id');
      if (!id) return undefined;
      if (!connections.has(id)) connections.set(id, connect());
      return connections.get(id)!(link);
    };
  },
};

const modelOf = (settings: Loose<Settings> | undefined): Facts =>
  say.model(settings?.configOptions?.find(({ category }) => category === 'model')?.currentValue);

const endOf = ({ stopReason, usage }: Loose<Work>): Facts => [
  usage && say.usage('run', countsOf(usage)),
  say.end(stopReason),
];

function connect(): (link: Link) => Listener {
  /** The state that the agent last gave for each session. Version 1 gives none. */
  const states = new Map<string, string | undefined>();
  /** The sessions whose updates are not work: they are history, or a greeting before the first prompt. */
  const muted = new Map<string, 'history' | 'greeting'>();
  /** The requests that have no response yet. The two directions number theirs separately. */
  const ours = new Map<unknown, { method: string; session?: string }>();
  const theirs = new Map<unknown, { ask: string; session: string }>();
  const turns = new Turns();

  /** Whether the prompt with this `id` is behind an earlier one. */
  function isQueued(session: string, id: unknown): boolean {
    const [first = id] =
      ours.entries().find(([, each]) => each.session === session && each.method === 'session/prompt') ?? [];
    return first !== id || (states.get(session) ?? 'idle') !== 'idle';
  }

  function* readState(session: string, work: Loose<Work>, before = states.get(session)): Iterable<Facts> {
    const { state } = work;
    if (!state) return;
    states.set(session, state);
    if (state === 'idle') return yield say.about({ snapshot: true }, endOf(work));
    if (state !== 'running' && state !== 'requires_action')
      return yield state === 'unknown' ? say.LOST : say.unknown(state);
    muted.delete(session);
    yield before === 'idle' ? say.START : say.JOIN;
    // The request may have gone to another client.
    if (state === 'requires_action') yield say.ask(undefined, { vague: true });
    else if (before === 'requires_action') yield say.answer(undefined, 'answered', { vague: true });
  }

  return (link) => {
    const speakOf = isPost(link) ? say.speaksOf : say.feed;
    let strangers = 0;
    let isRpc = false;
    let sentId: unknown;

    function* sent({ id, method, params, result }: Loose<Message>): Iterable<Facts> {
      const asked = !method && theirs.get(id);
      if (asked) theirs.delete(id);
      if (asked) return yield [speakOf(asked.session), turns.answer(asked.ask, result?.outcome?.optionId)];
      if (!method?.startsWith('session/')) return;
      const session = params?.sessionId;
      if (id !== undefined) ours.set((sentId = id), { method, session });
      if (!session) return;
      if (method === 'session/load' || params.replayFrom) muted.set(session, 'history');
      if (method === 'session/cancel') yield [speakOf(session), say.STOP];
      if (method !== 'session/prompt' || !Array.isArray(params.prompt)) return;
      muted.delete(session);
      // In version 1, nothing marks the end of work that this connection did not ask for.
      yield [speakOf(session), !states.has(session) && !isQueued(session, id) && say.end(), say.PROMPT];
    }

    function* readResponse({ id, result, error }: Loose<Message>): Iterable<Facts> {
      const { method = '', session: own } = ours.get(id) ?? {};
      const session = method && (result?.sessionId ?? own);
      const ofPrompt = (session && isQueued(session, id)) || undefined;
      ours.delete(id);
      if (!session) return;
      yield [speakOf(session), modelOf(result)];
      // In version 2, a response only accepts the prompt.
      if (method === 'session/prompt' && (error || result?.stopReason))
        yield say.about({ ofPrompt }, endOf(result ?? { stopReason: 'error' }));
      if (!/\/(new|load|resume|fork)$/.test(method)) return;
      // Over HTTP, history comes on another stream, and may be heard after this response.
      if (method !== 'session/load' || link.via === 'websocket') muted.delete(session);
      yield result && say.VIEW;
      if (method === 'session/new') {
        muted.set(session, 'greeting');
        yield say.usage('session', { cost: 0 });
      }
      // In version 1, a turn's end went to the earlier connection. Some agents send the history only now.
      else if (method === 'session/load') yield [say.about({ snapshot: true }, say.end()), say.CATCH_UP];
      else yield say.BACK;
    }

    function* received(message: Loose<Message>): Iterable<Facts> {
      const { id, method, params = {} } = message;
      const { sessionId: session, update, subject, options } = params;
      if (!method) return yield readResponse(message);
      if (!session) return;
      if (method === 'session/request_permission' || method === 'elicitation/create') {
        const toolCall = params.toolCall ?? subject?.toolCall ?? subject;
        // After a reconnection, an agent asks again under a new request id, but about the same call.
        const ask = toolCall?.toolCallId ?? `${id}`;
        theirs.set(id, { ask, session });
        muted.delete(session);
        yield [speakOf(session), turns.ask(ask, { toolCall, options }, method === 'elicitation/create' || undefined)];
      }
      if (method !== 'session/update' || !update?.sessionUpdate) return;
      const { sessionUpdate: kind, sessionId: child } = update;
      yield [speakOf(session), modelOf(update)];
      if (kind === 'replay_complete') muted.delete(session);
      if (muted.get(session) === 'history' || (muted.has(session) && kind === 'agent_message_chunk')) return;
      if (kind === 'state_update') yield readState(session, update);
      else if (kind === 'subagent_update' && child) {
        const work = (update.state ?? {}) as Loose<Work>;
        yield [speakOf(child), say.parent(session), readState(child, work, states.get(child) ?? 'idle')];
      } else yield turns.update(update);
    }

    function* read({ text }: Frame, handle: typeof sent): Iterable<Facts> {
      isRpc ||= text.includes('"jsonrpc"');
      if (!isRpc) return yield ++strangers > PREAMBLE && say.RELEASE;
      // A bridge to an agent's standard streams passes on several lines at once, and version 2 has batches.
      for (const line of text.split(/(?<=\})\r?\n(?=\{)/))
        for (const message of [parseJson<Message>(line) ?? []].flat()) yield handle(message);
    }

    return {
      tokens: TOKEN,
      sent: (frame) => read(frame, sent),
      rejected: () => void ours.delete(sentId),
      head() {
        const only = link.header('acp-session-id');
        return link.method !== 'GET' ? say.RELEASE : only ? say.feed(only) : say.CLAIM;
      },
      received: (frame) => read(frame, received),
    };
  };
}
