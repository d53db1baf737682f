// Chainlit 2: an app's steps and messages, over socket.io. Seen on 2.10.0.
import type { Loose } from '../framing/frame';
import { socketIo, type Packet } from '../framing/socket-io';
import type { Signal } from '../run/signal';
import type { Link, Protocol } from './protocol';

/** An app that hides its steps sends them without their times. */
interface Step {
  id: string;
  type: string;
  name: string;
  threadId: string;
  start: string;
  end: string;
  isError: boolean;
  generation: { model: string; inputTokenCount: number; outputTokenCount: number };
}

const OUTPUT: Signal = { type: 'phase', phase: 'output' };
const BEAT: Signal = { type: 'beat' };
/** Apps name their own buttons. These names say no. */
const REFUSAL = /^(cancel|decline|deny|no|reject)$/i;

export const chainlit: Protocol = {
  id: 'chainlit',
  watch(pageSession) {
    /** The connection that spoke last. */
    let link: Link;
    let socketSession: string | undefined;
    let thread: string | undefined;
    /** The age of a prompt that waits for a new thread to get its id. */
    let promptAge: (() => number) | undefined;
    let ask = '';
    /** What a token means, for each open step. Tokens carry only their step's id. */
    const tokens = new Map<string, Signal>();

    const emit = (signal: Signal): void => void (thread && link.emit(thread, signal));

    function view(id: string | undefined): void {
      if (id && id !== thread) link.emit((thread = id), { type: 'view' });
      if (!thread || !promptAge) return;
      emit({ type: 'prompt', agoMs: promptAge() });
      promptAge = undefined;
    }

    function sent(packet: Packet): void {
      const { type, name } = packet;
      if (type === 'connect') {
        const auth = packet.data<{ clientType: string; sessionId: string; threadId: string }>();
        // The socket's session id lets its holder into the chat, so it is compared and never passed on.
        if (!auth?.clientType || auth.sessionId === socketSession) return;
        socketSession = auth.sessionId;
        thread = promptAge = undefined;
        tokens.clear();
        link.emit(pageSession, { type: 'view' });
        view(auth.threadId);
      } else if (!socketSession) return;
      else if (type === 'ack') {
        const isRefusal = REFUSAL.test(packet.data<{ name: string }>()?.name ?? '');
        emit({ type: 'answer', id: ask, decision: isRefusal ? 'denied' : 'granted' });
      } else if (name === 'client_message' || name === 'edit_message') {
        const [sender, age] = [link, link.age()];
        promptAge = () => sender.age() - age;
        view(thread);
      } else if (name === 'stop') emit({ type: 'end', outcome: 'stopped' });
    }

    function received(packet: Packet): void {
      if (!socketSession) return;
      link.claim();
      switch (packet.name) {
        case 'stream_token':
          return emit(tokens.get(/"id": ?"([^"]*)"/.exec(packet.text)?.[1] ?? '') ?? BEAT);
        case 'first_interaction':
          return view(packet.data<{ thread_id: string }>()?.thread_id);
        case 'stream_start':
        case 'new_message':
        case 'update_message':
          return readStep(packet.data<Step>() ?? {}, packet.name);
        case 'ask': {
          const { id = '', parentId = '' } = packet.data<{ msg: { id: string; parentId: string } }>()?.msg ?? {};
          return emit({
            type: 'ask',
            id: (ask = id),
            call: tokens.get(parentId)?.type === 'tool' ? parentId : undefined,
          });
        }
        case 'ask_timeout':
          return emit({ type: 'answer', id: ask, decision: 'granted' });
      }
    }

    function readStep(
      { id = '', type, name = '', threadId, start, end, isError, generation }: Loose<Step>,
      event: string,
    ): void {
      view(thread ?? threadId);
      const isOver = event !== 'stream_start' && (Boolean(end) || (event === 'update_message' && start === undefined));
      const [startedAt, endedAt] = [start, end].map((time) => (time ? Date.parse(time) : undefined));
      if (generation) emit({ type: 'info', model: generation.model });
      if (generation && isOver) {
        emit({ type: 'usage', id, input: generation.inputTokenCount, output: generation.outputTokenCount });
      }

      // `task_start` and `task_end` also surround answers, settings and reconnections. This step is the run alone.
      if (type === 'run' && /^on_(message|audio_end)$/.test(name)) {
        if (isOver) emit({ type: 'end', outcome: isError ? 'failed' : 'completed', run: id, reportedAt: endedAt });
        else emit({ type: 'start', run: id, reportedAt: startedAt });
      } else if (type === 'tool') {
        // A step's name is free text. One with spaces may quote the user.
        const tool = /^\S+$/.test(name) ? name : undefined;
        tokens.set(id, { type: 'tool', call: id, tool });
        if (!isOver || startedAt) emit({ type: 'tool', call: id, tool, reportedAt: startedAt });
        if (isOver) emit({ type: 'result', call: id, outcome: isError ? 'failed' : 'ok', reportedAt: endedAt });
      } else if (event === 'stream_start') {
        const isText = type === 'assistant_message' || type === 'llm';
        // Chainlit has no type for reasoning: apps stream it into a step that they name so.
        const isThought = type !== 'assistant_message' && /think|thought|reason/i.test(name);
        tokens.set(id, isThought ? { type: 'phase', phase: 'reasoning' } : isText ? OUTPUT : BEAT);
        emit(tokens.get(id)!);
      } else emit(isOver && tokens.get(id)?.type === 'phase' ? { type: 'phase', phase: 'waiting' } : BEAT);
      if (isOver) tokens.delete(id);
    }

    return (offered) => {
      const on =
        <T>(hear: (value: T) => void) =>
        (value?: T): void => {
          link = offered;
          hear(value!);
        };
      if (!offered.url.pathname.includes('/ws/socket.io')) return undefined;
      return socketIo(offered, {
        sent: on(sent),
        received: on(received),
        pinged: on(() => emit({ type: 'beat', keepalive: true })),
        dropped: on(() => emit({ type: 'lost' })),
      });
    };
  },
};
