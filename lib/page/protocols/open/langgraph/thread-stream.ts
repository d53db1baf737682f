// Commands, and subscriptions to a thread's events. Each subscription starts with a replay, and several may be open.
import type { Loose } from '../../../../model/json';
import type { Evidence } from '../../../../model/signal';
import type { Link, Listener } from '../../protocol';
import type { State, Thread, Usage } from './thread';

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

export function threadStream(link: Link, speak: (evidence?: Evidence) => Thread, position: Position): Listener {
  let startId: number | undefined;

  function onEvent({ seq = 0, method, params: { namespace, timestamp = 0, data = {} } = {} }: Loose<Packet>): void {
    const kind = `${method} ${namespace?.length}`;
    const told = position.told.get(kind);
    if (seq <= (position.floor ?? -1) || (told && seq <= told.seq && timestamp <= told.timestamp)) return;
    position.told.set(kind, { seq, timestamp });
    const replayed = position.floor === undefined && link.age() < REPLAY_MS;
    const thread = speak({ reportedAt: timestamp, replayed });
    const { event = '', content, tool_call_id: call } = data;
    if (position.floor === undefined && !position.isViewed) thread.emit({ type: 'view' });
    position.isViewed = true;

    if (method === 'values') thread.state(data);
    else if (method === 'input.requested') thread.ask();
    else if (method === 'input.answered') {
      thread.answer();
      thread.run();
    } else if (method === 'lifecycle') {
      if (namespace?.length) return;
      if (event === 'completed' || event === 'failed') thread.reset(event);
      // A resumed run is `interrupted` for a moment too.
      else if (event === 'interrupted' && !thread.isAsking)
        thread.emit({ type: 'pause', forMs: 3000, outcome: 'stopped' });
      else if (event !== 'interrupted' && !replayed) thread.emit({ type: 'start' });
    } else if (event === 'tool-started') {
      thread.call(call, data.tool_name);
      thread.run();
    } else if (event === 'tool-finished' || event === 'tool-error') thread.result(call, event === 'tool-error');
    else if (event === 'message-start') {
      position.message = data;
      thread.emit({ type: 'info', model: data.metadata?.model });
    } else if (event === 'message-finish') {
      thread.count(position.message?.id, data.usage);
      thread.run();
    } else if (content?.type?.startsWith('tool_call')) thread.call(content.id, content.name);
    else if (/^(ai|assistant)$/.test(position.message?.role ?? 'ai'))
      thread.say(event === 'content-block-start' ? content?.type : data.delta?.type);
  }

  function onStarted(floor: number, isRefused: boolean): void {
    const { held = [] } = position;
    Object.assign(position, { floor, held: undefined });
    startId = undefined;
    if (isRefused) speak().reset('failed');
    for (const tell of held) tell();
  }

  return {
    sent(frame) {
      const { id, method, params } = frame.json<Packet>() ?? {};
      if (method === 'input.respond') speak().answer(params?.responses ?? params?.response);
      if (method !== 'run.start') return;
      [startId, position.held] = [id, []];
      speak().reset();
    },
    head({ status }) {
      if (status >= 400 && startId !== undefined) onStarted(0, true);
    },
    received(frame) {
      const packet = frame.json<Packet>() ?? {};
      if (packet.type === 'event' && packet.params) {
        link.claim();
        if (position.held) position.held.push(() => onEvent(packet));
        else onEvent(packet);
      } else if (startId !== undefined && packet.id === startId)
        onStarted(packet.meta?.applied_through_seq ?? 0, packet.type === 'error');
    },
    closed(how) {
      if (startId !== undefined) onStarted(0, how === 'failed');
      // The client swaps one subscription for another as a matter of course.
      else if (how === 'failed' || (how === 'ended' && link.via === 'websocket')) link.lose();
    },
  };
}
