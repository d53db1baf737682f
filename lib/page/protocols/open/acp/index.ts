// The Agent Client Protocol, versions 1 and 2, over a WebSocket or HTTP: https://agentclientprotocol.com
import type { Frame } from '../../../framing/frame';
import { parseJson, type Loose } from '../../../../model/json';
import type { Signal } from '../../../../model/signal';
import { createTurn, peekPhase, type Permission, type Turn, type Update } from './turn';
import type { Link, Listener, Protocol } from '../../protocol';

interface Message {
  id: string | number;
  method: string;
  params: Permission & {
    sessionId: string;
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
  usage: { inputTokens: number; outputTokens: number };
}

interface Session {
  turn: Turn;
  emit(signal: Signal): void;
  /** `replaying` history sends ordinary updates, which are not news. */
  stage?: 'prompted' | 'running' | 'replaying';
}

/** How many frames a socket may spend on a handshake of its own before it speaks JSON-RPC. */
const PREAMBLE = 3;

export const acp: Protocol = {
  id: 'acp',
  name: 'ACP',
  patterns: { text: /"method": ?"session\// },
  watch() {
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

function connect(): (link: Link) => Listener {
  const sessions = new Map<string, Session>();
  /** What to do with the response to each request. The two directions number theirs separately. */
  const ours = new Map<unknown, (response: Loose<Message>) => void>();
  const theirs = new Map<unknown, (response: Loose<Message>) => void>();
  const asked = new Set<string | undefined>();
  let current: Link;

  function sessionOf(id: string): Session {
    const emit = (signal: Signal): void => current.emit(id, signal);
    if (!sessions.has(id)) sessions.set(id, { emit, turn: createTurn(emit) });
    return sessions.get(id)!;
  }

  function configure({ emit }: Session, settings: Loose<Settings> | undefined): void {
    const model = settings?.configOptions?.find(({ category }) => category === 'model')?.currentValue;
    if (model) emit({ type: 'info', model });
  }

  function end(session: Session, { stopReason, usage }: Loose<Work>): void {
    if (usage) session.emit({ type: 'usage', input: usage.inputTokens, output: usage.outputTokens, total: true });
    session.stage = undefined;
    session.turn.end(stopReason);
  }

  function follow(session: Session, work: Loose<Work>, joined: boolean): void {
    // An idle state can be a snapshot from before the prompt.
    if (work.state === 'idle' && session.stage !== 'prompted') end(session, work);
    if (work.state === 'unknown') session.emit({ type: 'lost' });
    if (work.state !== 'running' && work.state !== 'requires_action') return;
    session.stage = 'running';
    session.emit({ type: 'start', joined });
  }

  function sent({ id, method = '', params }: Loose<Message>): void {
    if (!method.startsWith('session/')) return;
    const session = params?.sessionId ? sessionOf(params.sessionId) : undefined;
    const isOpening = /\/(new|load|resume|fork)$/.test(method);
    const isPrompt = method === 'session/prompt';
    const isSteering = session?.stage === 'running';
    if (session && isPrompt) {
      if (!isSteering) session.stage = 'prompted';
      session.emit({ type: 'prompt', queued: isSteering });
    }
    if (method === 'session/cancel' && session?.stage) session.turn.cancel();
    if (session && (method === 'session/load' || params?.replayFrom)) session.stage = 'replaying';
    if (id === undefined) return;

    ours.set(id, ({ result, error }) => {
      const target = result?.sessionId ? sessionOf(result.sessionId) : session;
      if (!target) return;
      configure(target, result);
      if (isOpening && result) target.emit({ type: 'view' });
      if (isOpening && target.stage === 'replaying') target.stage = undefined;
      // In version 1, a turn ends with its response, and that went to the earlier connection.
      if (method === 'session/load') end(target, {});
      // In version 2, a response only accepts the prompt.
      if (isPrompt && (error ? !isSteering : result?.stopReason)) end(target, result ?? { stopReason: 'error' });
    });
  }

  function received({ id, method, params }: Loose<Message>): void {
    if (!params?.sessionId) return;
    const session = sessionOf(params.sessionId);
    const { update, subject } = params;
    if (method === 'session/request_permission' || method === 'elicitation/create') {
      const toolCall = params.toolCall ?? subject?.toolCall ?? subject;
      // After a reconnection, an agent asks again under a new request id, but about the same call.
      const call = toolCall?.toolCallId;
      const ask = call && !asked.has(call) ? call : `${id} ${call ?? ''}`;
      asked.add(call);
      session.turn.ask(ask, { toolCall, options: params.options });
      theirs.set(id, ({ result }) => session.turn.answer(ask, result?.outcome?.optionId));
    }
    if (method !== 'session/update' || !update) return;
    configure(session, update);
    if (update.sessionUpdate === 'replay_complete') session.stage = undefined;
    if (session.stage === 'replaying') return;
    if (update.sessionUpdate === 'state_update') follow(session, update, true);
    else if (update.sessionUpdate === 'subagent_update' && update.sessionId) {
      const child = sessionOf(update.sessionId);
      child.emit({ type: 'info', parent: params.sessionId });
      follow(child, (update.state ?? {}) as Loose<Work>, false);
    } else if (session.stage) session.turn.update(update);
  }

  return (link) => {
    let strangers = 0;
    let request: Loose<Message> | undefined;

    function settle(waiting: typeof ours, response: Loose<Message>): void {
      waiting.get(response.id)?.(response);
      waiting.delete(response.id);
    }

    function read({ text }: Frame, handle: typeof sent, waiting: typeof ours): void {
      current = link;
      if (sessions.size === 0 && !text.includes('"jsonrpc"')) return void (++strangers > PREAMBLE && link.release());
      // A bridge to an agent's standard streams passes on several lines at once, and version 2 has batches.
      for (const line of linesOf(text)) {
        const phase = peekPhase(line);
        if (phase && !line.startsWith('[')) {
          const session = sessions.get(/"sessionId":"([^"]*)"/.exec(line)?.[1] ?? '');
          if (session?.stage && session.stage !== 'replaying') session.emit(phase);
          continue;
        }
        for (const message of [parseJson<Message>(line) ?? []].flat()) {
          if (message.method) handle((request = message));
          else settle(waiting, message);
        }
      }
    }

    return {
      sent: (frame) => read(frame, sent, theirs),
      head({ status }) {
        current = link;
        if (status >= 400 && request) settle(ours, { id: request.id, error: {} });
        if (link.method === 'GET') link.claim();
        else link.release();
      },
      received: (frame) => read(frame, received, ours),
      closed() {
        current = link;
        const only = link.header('acp-session-id');
        for (const [id, { stage, emit }] of sessions) if (stage && id === (only ?? id)) emit({ type: 'lost' });
      },
    };
  };
}

/** The lines of a frame, unless it is one message printed over several. */
function linesOf(text: string): string[] {
  return text.split(/(?<=\})\r?\n(?=\{)/);
}
