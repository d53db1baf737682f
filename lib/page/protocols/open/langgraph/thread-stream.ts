// Commands, and subscriptions to a thread's events. Each subscription starts with a replay, and several may be open.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { IGNORED, read, type Table } from '../../../decoding/table';
import type { Link, Listener } from '../../protocol';
import * as graph from './thread';
import type { Block, Message, State, Thread, Usage } from './thread';

interface Packet {
  type: string;
  id: number;
  seq: number;
  method: string;
  meta: { applied_through_seq: number };
  params: { namespace: string[]; timestamp: number; data: Data; response: unknown; responses: unknown };
}

interface Data extends State {
  event: string;
  id: string;
  role: string;
  tool_call_id: string;
  tool_name: string;
  message: string;
  output: Message;
  interrupt_id: string;
  metadata: { model: string };
  content: Block;
  delta: Block;
  usage: Usage;
}

/** What a thread's connections share. */
export interface Position {
  /** The latest event of each kind that was told. */
  told: Map<string, { seq: number; timestamp: number }>;
  /** Events up to this one came before this page's prompt. */
  floor?: number;
  /** Events that wait for the answer to `run.start`, which gives the floor. */
  held?: Loose<Packet>[];
  message?: Loose<Data>;
  /** When the graph last began to run, and was last interrupted. Subscriptions may tell of the two in either order. */
  runningAt?: number;
  askedAt?: number;
}

const REPLAY_MS = 1000;

/** The events name no run, but every tab hears the same start. */
const nameOf = ({ runningAt }: Position): Facts => !!runningAt && say.name(`started.${runningAt}`);
const isModels = ({ message }: Position): boolean => /^(ai|assistant)$/.test(message?.role ?? 'ai');
const callOf = (block?: Loose<Block>): Facts =>
  !!block?.type?.startsWith('tool_call') && !!block.id && !!block.name && say.writing(block.id, block.name);

const STEPS: Table<Data, [Thread & Position]> = {
  'tool-started': ({ tool_call_id: id, tool_name: tool }) => say.running(id, tool),
  'tool-output-delta': say.ACTIVITY,
  'tool-finished': ({ tool_call_id: id, output }) => graph.toolEnded(id, output),
  'tool-error': ({ tool_call_id: id, message }) => graph.toolFailed(id, message),
  'message-start': (data, thread) => ((thread.message = data), say.model(data.metadata?.model)),
  'content-block-start': ({ content }, thread) =>
    callOf(content) || (isModels(thread) && read(graph.BLOCKS, content?.type, content)),
  'content-block-delta': ({ content, delta = content }, thread) => isModels(thread) && read(graph.BLOCKS, delta?.type),
  'content-block-finish'({ content = {} }) {
    if (content.type === 'invalid_tool_call') return graph.invalid(content);
    return content.type?.startsWith('server_tool') ? read(graph.BLOCKS, content.type, content) : callOf(content);
  },
  'message-finish': ({ usage }, { message }) => [
    say.usage('request', { id: message?.id, ...graph.countsOf(usage) }),
    say.RUN_ALL,
  ],
  // Its counts come again with the message's finish.
  usage: IGNORED,
  // The lifecycle tells whether the graph survives a model's error.
  error: IGNORED,
};

const METHODS: Table<Data, [Thread & Position]> = {
  values: (state, thread) => graph.readState(thread, state),
  messages: (data, thread) => read(STEPS, data.event, data, thread),
  tools: (data, thread) => read(STEPS, data.event, data, thread),
  // In a replay this may be the first that is heard of a run which history has already.
  'input.requested': ({ interrupt_id: id }, thread) => [graph.interrupt(thread, id), nameOf(thread)],
  'input.answered': (_, thread) => [graph.answer(thread), say.RUN_ALL],
  ...Object.fromEntries(['updates', 'tasks', 'checkpoints', 'custom*', 'debug'].map((each) => [each, say.ACTIVITY])),
};

function lifecycle(thread: Thread & Position, event: string | undefined, at: number, isReplayed: boolean): Facts {
  if (event === 'completed') return graph.succeeded(thread);
  if (event === 'failed') return say.end(event);
  // A resumed run is `interrupted` for a moment too.
  if (event === 'interrupted') return !thread.isInterrupted && say.finish('abort', { waitMs: 3000 });
  thread.runningAt = at;
  // Not every server tells that another page has answered.
  const answered = thread.isInterrupted && at > thread.askedAt! && graph.answer(thread);
  return [answered, !isReplayed && [say.START, nameOf(thread)]];
}

export function threadStream(link: Link, thread: Thread & Position): Listener {
  let startId: number | undefined;
  let isSubscribed = false;

  function* readEvent({ seq = 0, method, params = {} }: Loose<Packet>): Iterable<Facts> {
    const { namespace = [], timestamp = 0, data = {} } = params;
    const kind = `${method} ${namespace.length}`;
    const told = thread.told.get(kind);
    if (seq <= (thread.floor ?? -1) || (told && seq <= told.seq && timestamp <= told.timestamp)) return;
    // A page that subscribes to a thread without a prompt of its own is showing it.
    if (thread.floor === undefined && thread.told.size === 0) yield say.VIEW;
    thread.told.set(kind, { seq, timestamp });
    if (method === 'input.requested' && (thread.askedAt = timestamp) < thread.runningAt!) return;
    const replayed = thread.floor === undefined && link.age() < REPLAY_MS;
    const facts =
      method === 'lifecycle'
        ? namespace.length === 0 && lifecycle(thread, data.event, timestamp, replayed)
        : read(METHODS, method, data, thread);
    yield say.about({ replayed }, say.at(timestamp, facts));
  }

  function started(floor: number): Facts {
    const { held = [] } = thread;
    Object.assign(thread, { floor, held: undefined });
    startId = undefined;
    return held.map(readEvent);
  }

  return {
    sent(frame) {
      const { id, method, params } = frame.json<Packet>() ?? {};
      const own = say.speaksOf(thread.session);
      if (method === 'input.respond') return [own, graph.answer(thread, params?.responses ?? params?.response)];
      if (method !== 'run.start') return undefined;
      [startId, thread.held] = [id, []];
      return [own, graph.prompt(thread)];
    },
    rejected: () => startId !== undefined && started(0),
    *received(frame): Iterable<Facts> {
      const packet = frame.json<Packet>() ?? {};
      if (packet.type === 'event' && packet.params) {
        if (!isSubscribed) yield [say.speaksOf(thread.session), say.BACK];
        isSubscribed = true;
        if (thread.held) thread.held.push(packet);
        else yield readEvent(packet);
      } else if (startId !== undefined && packet.id === startId)
        yield [packet.type === 'error' && say.REFUSED, started(packet.meta?.applied_through_seq ?? 0)];
    },
    closed(how) {
      if (startId !== undefined) return started(0);
      // The client swaps one subscription for another as a matter of course.
      return isSubscribed && (how === 'failed' || (how === 'ended' && link.via === 'websocket')) && say.LOST;
    },
  };
}
