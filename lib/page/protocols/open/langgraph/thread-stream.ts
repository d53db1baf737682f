// Commands, and subscriptions to a thread's events. Each subscription starts with a replay, and several may be open.
import type { Loose } from '../../../../model/json';
import type { Link, Listener, RunWriter } from '../../protocol';
import {
  answer,
  call,
  count,
  end,
  interrupt,
  readBlock,
  readState,
  runCalls,
  toolEnded,
  type Message,
  type State,
  type Thread,
  type Usage,
} from './thread';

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
  content: { type: string; id: string; name: string };
  delta: { type: string };
  usage: Usage;
}

/** What a thread's connections share. */
export interface Position {
  /** The latest event of each kind that was told. */
  told: Map<string, { seq: number; timestamp: number }>;
  /** Events up to this one came before this page's prompt. */
  floor?: number;
  /** Events that wait for the answer to `run.start`, which gives the floor. */
  held?: (() => void)[];
  /** A page that subscribes to a thread without a prompt of its own is showing it. */
  isViewed?: boolean;
  message?: Loose<Data>;
}

const REPLAY_MS = 1000;

export function threadStream(link: Link, own: RunWriter, thread: Thread & Position): Listener {
  let startId: number | undefined;
  let isSubscribed = false;

  function onEvent({ seq = 0, method, params: { namespace, timestamp = 0, data = {} } = {} }: Loose<Packet>): void {
    const kind = `${method} ${namespace?.length}`;
    const told = thread.told.get(kind);
    if (seq <= (thread.floor ?? -1) || (told && seq <= told.seq && timestamp <= told.timestamp)) return;
    thread.told.set(kind, { seq, timestamp });
    const replayed = thread.floor === undefined && link.age() < REPLAY_MS;
    const run = own.with({ reportedAt: timestamp, replayed });
    const { event = '', content, tool_call_id: id } = data;
    if (thread.floor === undefined && !thread.isViewed) run.view();
    thread.isViewed = true;

    if (method === 'values') readState(run, thread, data);
    else if (method === 'input.requested') interrupt(run, thread, data.interrupt_id);
    else if (method === 'input.answered') {
      answer(run, thread);
      run.runAll();
    } else if (method === 'lifecycle') {
      if (namespace?.length) return;
      if (event === 'completed' || event === 'failed') end(run, thread, event);
      // A resumed run is `interrupted` for a moment too.
      else if (event === 'interrupted' && !run.isAsking) run.mayEnd('stopped', 3000);
      // These events name no run, but every tab hears the same start.
      else if (event !== 'interrupted' && !replayed) run.start().name(`started.${timestamp}`);
    } else if (event === 'tool-started') {
      call(run, id, data.tool_name);
      runCalls(run, thread);
    } else if (event === 'tool-finished' || event === 'tool-error')
      toolEnded(run, id, data.message, event === 'tool-error', data.output);
    else if (event === 'message-start') {
      thread.message = data;
      run.model(data.metadata?.model);
    } else if (event === 'message-finish') {
      count(run, thread.message?.id, data.usage);
      runCalls(run, thread);
    } else if (content?.type?.startsWith('tool_call')) call(run, content.id, content.name);
    else if (/^(ai|assistant)$/.test(thread.message?.role ?? 'ai'))
      readBlock(run, event === 'content-block-start' ? content?.type : data.delta?.type);
  }

  function onStarted(floor: number): void {
    const { held = [] } = thread;
    Object.assign(thread, { floor, held: undefined });
    startId = undefined;
    for (const tell of held) tell();
  }

  return {
    sent(frame) {
      const { id, method, params } = frame.json<Packet>() ?? {};
      if (method === 'input.respond') answer(own, thread, params?.responses ?? params?.response);
      if (method !== 'run.start') return;
      [startId, thread.held] = [id, []];
      own.prompt();
    },
    rejected: () => startId !== undefined && onStarted(0),
    received(frame) {
      const packet = frame.json<Packet>() ?? {};
      if (packet.type === 'event' && packet.params) {
        link.claim();
        if (!isSubscribed) own.regain();
        isSubscribed = true;
        if (thread.held) thread.held.push(() => onEvent(packet));
        else onEvent(packet);
      } else if (startId !== undefined && packet.id === startId) {
        if (packet.type === 'error') own.refuse();
        onStarted(packet.meta?.applied_through_seq ?? 0);
      }
    },
    closed(how) {
      if (startId !== undefined) onStarted(0);
      // The client swaps one subscription for another as a matter of course.
      else if (isSubscribed && (how === 'failed' || (how === 'ended' && link.via === 'websocket'))) own.lose();
    },
  };
}
