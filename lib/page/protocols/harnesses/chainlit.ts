// Chainlit 2: an app's steps and messages, over socket.io. Seen on 2.10.0.
import type { Loose } from '../../../model/json';
import { socketIo, type Packet } from '../../framing/socket-io';
import type { Signal } from '../../../model/signal';
import { BEAT, OUTPUT, REASONING, type Link, type Protocol } from '../protocol';

/** An app that hides its steps sends them without their times. */
interface Step {
  id: string;
  type: string;
  name: string;
  threadId: string;
  parentId: string;
  start: string;
  end: string;
  isError: boolean;
  generation: { model: string; inputTokenCount: number; outputTokenCount: number };
}

/** Apps name their own buttons. These names say no. */
const REFUSAL = /^(cancel|decline|deny|no|reject)$/i;

export const chainlit: Protocol = {
  id: 'chainlit',
  name: 'Chainlit',
  patterns: { text: /"clientType"/ },
  watch(pageSession) {
    /** The connection that spoke last. */
    let link: Link;
    let socketSession: string | undefined;
    /** A new chat has no id until the server answers its first prompt, so the page's id stands in. */
    let thread = pageSession;
    let promptAge: (() => number) | undefined;
    let isInTask = false;
    let ask = '';
    /** What a token means, for each open step. Tokens carry only their step's id. */
    const tokens = new Map<string, Signal>();
    const emit = (signal: Signal): void => link.emit(thread, signal);

    function nameThread(id: string | undefined): void {
      if (!id || thread !== pageSession) return;
      thread = id;
      if (promptAge) emit({ type: 'prompt', agoMs: promptAge() });
      emit({ type: 'view' });
      if (promptAge) link.emit(pageSession, { type: 'withdraw' });
    }

    function connect(auth: Loose<{ clientType: string; sessionId: string; threadId: string }> | undefined): void {
      // The socket's session id lets its holder into the chat, so it is compared and never passed on.
      if (!auth?.clientType || auth.sessionId === socketSession) return;
      socketSession = auth.sessionId;
      thread = auth.threadId || pageSession;
      promptAge = undefined;
      tokens.clear();
      emit({ type: 'view' });
    }

    function sent({ type, name, data }: Packet): void {
      if (type === 'ack') {
        const isRefusal = REFUSAL.test(data<{ name: string }>()?.name ?? '');
        emit({ type: 'answer', id: ask, decision: isRefusal ? 'denied' : 'granted' });
      } else if (name === 'client_message' || name === 'edit_message') {
        const [sender, age] = [link, link.age()];
        promptAge = () => sender.age() - age;
        isInTask = false;
        emit({ type: 'prompt' });
      } else if (name === 'stop') emit({ type: 'end', outcome: 'stopped' });
    }

    function received({ name, text, data }: Packet): void {
      link.claim();
      switch (name) {
        case 'stream_token':
          return emit(tokens.get(/"id": ?"([^"]*)"/.exec(text)?.[1] ?? '') ?? BEAT);
        case 'first_interaction':
          return nameThread(data<{ thread_id: string }>()?.thread_id);
        case 'stream_start':
        case 'new_message':
        case 'update_message': {
          const step = data<Step>() ?? {};
          nameThread(step.threadId);
          for (const signal of readStep(step, name, tokens)) emit(signal);
          return;
        }
        case 'ask': {
          const { id = '', parentId = '' } = data<{ msg: Step }>()?.msg ?? {};
          const call = tokens.get(parentId)?.type === 'tool' ? parentId : undefined;
          return emit({ type: 'ask', id: (ask = id), call });
        }
        case 'ask_timeout':
          return emit({ type: 'answer', id: ask, decision: 'granted' });
        // These also surround answers, settings and reconnections, so they end only a prompt that got no run's step.
        case 'task_start':
        case 'task_end':
          if (isInTask && name === 'task_end') emit({ type: 'end', outcome: 'unknown', run: 'none' });
          isInTask = name === 'task_start';
      }
    }

    return (offered) => {
      if (!offered.url.pathname.includes('/ws/socket.io')) return undefined;
      // Open WebUI has the same path, so nothing counts until the page has connected as Chainlit's does.
      function isOurs(): boolean {
        link = offered;
        return socketSession !== undefined;
      }
      return socketIo(offered, {
        sent(packet) {
          if (isOurs()) sent(packet);
          if (packet.type === 'connect') connect(packet.data());
        },
        received: (packet) => isOurs() && received(packet),
        pinged: () => isOurs() && emit({ type: 'beat', keepalive: true }),
        dropped: () => isOurs() && emit({ type: 'lost' }),
      });
    };
  },
};

function* readStep(step: Loose<Step>, event: string, tokens: Map<string, Signal>): Generator<Signal> {
  const { id = '', type, name = '', start, end, isError, generation } = step;
  const isOver = event !== 'stream_start' && (end || (event === 'update_message' && start === undefined));
  const [startedAt, endedAt] = [start, end].map((time) => (time ? Date.parse(time) : undefined));
  if (generation) yield { type: 'info', model: generation.model };
  if (generation && isOver)
    yield { type: 'usage', id, input: generation.inputTokenCount, output: generation.outputTokenCount };

  if (type === 'run' && /^on_(message|audio_end)$/.test(name)) {
    if (isOver) yield { type: 'end', outcome: isError ? 'failed' : 'completed', run: id, reportedAt: endedAt };
    else yield { type: 'start', run: id, reportedAt: startedAt };
  } else if (type === 'tool') {
    // A step's name is free text. One with spaces may quote the user.
    const tool = /^\S+$/.test(name) ? name : undefined;
    tokens.set(id, { type: 'tool', call: id, tool });
    yield { type: 'tool', call: id, tool, reportedAt: startedAt };
    if (isOver) yield { type: 'result', call: id, outcome: isError ? 'failed' : 'ok', reportedAt: endedAt };
  } else if (event === 'stream_start') {
    const isMessage = type === 'assistant_message';
    // Chainlit has no type for reasoning: apps stream it into a step that they name so.
    const isThought = !isMessage && /think|thought|reason/i.test(name);
    const signal = isThought ? REASONING : isMessage || type === 'llm' ? OUTPUT : BEAT;
    tokens.set(id, signal);
    yield signal;
  } else yield isOver && tokens.get(id)?.type === 'phase' ? { type: 'phase', phase: 'waiting' } : BEAT;
  if (isOver) tokens.delete(id);
}
