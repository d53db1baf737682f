// The Agent Client Protocol, versions 1 and 2, over a WebSocket or HTTP: https://agentclientprotocol.com
import { parseJson, type Loose } from '../../../../model/json';
import type { Frame } from '../../../framing/frame';
import type { Link, Listener, Protocol, RunWriter } from '../../protocol';
import { peekPhase, Turns, type Permission, type Update } from './turn';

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
  usage: {
    inputTokens: number;
    outputTokens: number;
    cachedReadTokens: number;
    cachedWriteTokens: number;
    totalTokens: number;
  };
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
  /** Sessions that are `replaying` history send ordinary updates, which are not news. */
  const stages = new Map<string, 'prompted' | 'running' | 'replaying' | undefined>();
  /** What to do with the response to each request. The two directions number theirs separately. */
  const ours = new Map<unknown, (response: Loose<Message>) => void>();
  const theirs = new Map<unknown, (response: Loose<Message>) => void>();
  const asked = new Set<string | undefined>();
  const turns = new Turns();
  let current: Link;

  function configure(run: RunWriter, settings: Loose<Settings> | undefined): void {
    run.model(settings?.configOptions?.find(({ category }) => category === 'model')?.currentValue);
  }

  function end(run: RunWriter, { stopReason, usage }: Loose<Work>): void {
    if (usage) {
      const {
        inputTokens = 0,
        outputTokens: output = 0,
        cachedReadTokens: cached,
        cachedWriteTokens: written,
        totalTokens = 0,
      } = usage;
      // Agents differ on whether the input includes the cache. The total tells.
      const withCache = inputTokens + (cached ?? 0) + (written ?? 0);
      run.usage({ input: totalTokens >= withCache + output ? withCache : inputTokens, output, cached, total: true });
    }
    stages.set(run.id, undefined);
    run.end(stopReason);
  }

  function follow(run: RunWriter, work: Loose<Work>, joined: boolean): void {
    // An idle state can be a snapshot from before the prompt.
    if (work.state === 'idle' && stages.get(run.id) !== 'prompted') end(run, work);
    if (work.state === 'unknown') run.lose();
    if (work.state !== 'running' && work.state !== 'requires_action') return;
    stages.set(run.id, 'running');
    run.start({ joined });
  }

  function sent({ id, method = '', params }: Loose<Message>): void {
    if (!method.startsWith('session/')) return;
    const session = params?.sessionId;
    const isOpening = /\/(new|load|resume|fork)$/.test(method);
    const isPrompt = method === 'session/prompt';
    const isSteering = stages.get(session ?? '') === 'running';
    if (session && isPrompt) {
      if (!isSteering) stages.set(session, 'prompted');
      current.run(session).prompt({ queued: isSteering });
    }
    if (session && method === 'session/cancel') current.run(session).stopping();
    if (session && (method === 'session/load' || params.replayFrom)) stages.set(session, 'replaying');
    if (id === undefined) return;

    ours.set(id, ({ result, error }) => {
      const target = result?.sessionId ?? session;
      if (!target) return;
      const run = current.run(target);
      configure(run, result);
      if (isOpening && result) run.view();
      if (isOpening && stages.get(target) === 'replaying') stages.set(target, undefined);
      // In version 1, a turn ends with its response, and that went to the earlier connection.
      if (method === 'session/load') end(run, {});
      else if (isOpening) run.regain();
      // In version 2, a response only accepts the prompt.
      if (isPrompt && (error ? !isSteering : result?.stopReason)) end(run, result ?? { stopReason: 'error' });
    });
  }

  function received({ id, method, params }: Loose<Message>): void {
    const { sessionId: session, update, subject } = params ?? {};
    if (!params || !session) return;
    const run = current.run(session);
    if (method === 'session/request_permission' || method === 'elicitation/create') {
      const toolCall = params.toolCall ?? subject?.toolCall ?? subject;
      // After a reconnection, an agent asks again under a new request id, but about the same call.
      const call = toolCall?.toolCallId;
      const ask = call && !asked.has(call) ? call : `${id}/${call ?? ''}`;
      asked.add(call);
      turns.ask(run, ask, { toolCall, options: params.options }, method === 'elicitation/create' || undefined);
      theirs.set(id, ({ result }) => turns.answer(current.run(session), ask, result?.outcome?.optionId));
    }
    if (method !== 'session/update' || !update) return;
    configure(run, update);
    if (update.sessionUpdate === 'replay_complete') stages.set(session, undefined);
    if (stages.get(session) === 'replaying') return;
    if (update.sessionUpdate === 'state_update') follow(run, update, true);
    else if (update.sessionUpdate === 'subagent_update' && update.sessionId) {
      const child = current.run(update.sessionId);
      child.parent(session);
      follow(child, (update.state ?? {}) as Loose<Work>, false);
    } else if (stages.get(session)) turns.update(run, update);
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
      if (stages.size === 0 && !text.includes('"jsonrpc"')) return void (++strangers > PREAMBLE && link.release());
      // A bridge to an agent's standard streams passes on several lines at once, and version 2 has batches.
      for (const line of linesOf(text)) {
        const phase = peekPhase(line);
        if (phase && !line.startsWith('[')) {
          const session = /"sessionId":"([^"]*)"/.exec(line)?.[1] ?? '';
          if (stages.get(session) && stages.get(session) !== 'replaying') link.run(session).phase(phase);
          continue;
        }
        for (const message of [parseJson<Message>(line) ?? []].flat()) {
          if (message.method) handle((request = message));
          else settle(waiting, message);
        }
      }
    }

    /** Over HTTP, a stream may be for one session. */
    function lose(): void {
      const only = link.header('acp-session-id');
      for (const [id, stage] of stages) if (stage && id === (only ?? id)) link.run(id).lose();
    }

    return {
      sent: (frame) => read(frame, sent, theirs),
      rejected() {
        current = link;
        if (request) settle(ours, { id: request.id, error: {} });
      },
      head: () => (link.method === 'GET' ? link.claim() : link.release()),
      received: (frame) => read(frame, received, ours),
      closed: lose,
    };
  };
}

/** The lines of a frame, unless it is one message printed over several. */
function linesOf(text: string): string[] {
  return text.split(/(?<=\})\r?\n(?=\{)/);
}
