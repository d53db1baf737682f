// Chainlit 2: an app's steps and messages, over socket.io. Seen on 2.10.0.
import type { Loose } from '../../../model/json';
import { keptTitle } from '../../../model/names';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { IGNORED, read } from '../../decoding/table';
import { socketIo, type Packet, type SocketListener } from '../../framing/socket-io';
import type { Protocol } from '../protocol';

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
  generation: { model: string; inputTokenCount: number; outputTokenCount: number; tokenCount: number };
}

/** Apps name their own buttons. These names say no. */
const REFUSAL = /^(cancel|decline|deny|no|reject)$/i;

/** Chainlit has no type for reasoning: apps stream it into a step that they name so. */
const THOUGHT = /think|thought|reason|思考|推理/i;

/** Apps may send events of their own, so only those that sound like a run's count as unknown. */
const OF_RUNS = /message|stream|step|ask/;

export const chainlit: Protocol = {
  id: 'chainlit',
  name: 'Chainlit',
  patterns: { text: /"clientType"/ },
  decoder(page) {
    let socketSession: string | undefined;
    /** A new chat has no id until the server answers its first prompt, so the page's id stands in. */
    let thread = page.session;
    let isInTask = false;
    /** A handler that no prompt called, such as the one for a chat's start. It is a run only once it does some work. */
    let idle: Loose<Step> | undefined;
    /** What a token means, for each open step. Tokens carry only their step's id. */
    const steps = new Map<string | undefined, Facts>();

    function nameThread(id: string | undefined): Facts {
      return !!id && thread === page.session && [say.rename((thread = id)), say.VIEW];
    }

    function connect(auth: Loose<{ clientType: string; sessionId: string; threadId: string }> = {}): Facts {
      // The socket's session id lets its holder into the chat, so it is compared and never passed on.
      if (!auth.clientType || auth.sessionId === socketSession) return undefined;
      [socketSession, thread, idle] = [auth.sessionId, auth.threadId || page.session, undefined];
      steps.clear();
      return inThread(say.VIEW);
    }

    function* working(): Iterable<Facts> {
      if (idle) yield at(idle.start, say.START);
      idle = undefined;
    }

    function readHandler(step: Loose<Step>, isOver: boolean): Facts {
      const { id: run, name = '', start, end, isError } = step;
      if (isOver && idle?.id === run) idle = undefined;
      else if (isOver) return say.about({ run }, at(end, say.end(isError ? 'error' : 'done')));
      else if (/^on_(message|audio_end)$/.test(name)) return say.about({ run }, at(start, say.START));
      else idle = step;
    }

    function* readStep({ name: event, data }: Packet): Iterable<Facts> {
      const step = data<Step>() ?? {};
      const { id, type, name = '', start, end, isError, generation } = step;
      const isOver = event !== 'stream_start' && (!!end || (event === 'update_message' && start === undefined));
      yield [nameThread(step.threadId), (type === 'tool' || event === 'stream_start') && working()];
      const { model, inputTokenCount: input, outputTokenCount: output, tokenCount: total } = generation ?? {};
      yield [say.model(model), isOver && say.usage('request', { id, input, output, total })];

      if (type === 'run' && name.startsWith('on_')) yield readHandler(step, isOver);
      else if (type === 'tool') {
        steps.set(id, say.ACTIVITY);
        // An app may put the user's words in a step's name.
        yield say.about({ snapshot: isOver }, at(start, say.running(id, keptTitle(name), { title: name })));
        if (isOver) yield at(end, say.result(id, { failed: isError === true }));
      } else if (event === 'stream_start') {
        const isMessage = type === 'assistant_message';
        if (!isMessage && THOUGHT.test(name)) steps.set(id, say.REASONING);
        else if (isMessage || type === 'llm') steps.set(id, say.OUTPUT);
        yield steps.get(id) ?? say.ACTIVITY;
      } else yield isOver && steps.has(id) ? say.WAITING : say.ACTIVITY;
      if (isOver) steps.delete(id);
    }

    const events: Record<string, Facts | ((packet: Packet) => Facts)> = {
      stream_token: ({ text }) => steps.get(/"id": ?"([^"]*)"/.exec(text)?.[1]) ?? say.ACTIVITY,
      first_interaction: ({ data }) => nameThread(data<{ thread_id: string }>()?.thread_id),
      stream_start: readStep,
      new_message: readStep,
      update_message: readStep,
      ask({ data }) {
        const { msg: { id, parentId } = {}, spec } = data<{ msg: Step; spec: { type: string } }>() ?? {};
        const isOfTool = steps.get(parentId) === say.ACTIVITY;
        return [working(), say.ask(id, { call: isOfTool ? parentId : undefined, question: spec?.type !== 'action' })];
      },
      ask_timeout: say.answer(undefined, 'denied'),
      // These also surround answers, settings and reconnections, so they end only a prompt that got no run's step.
      task_start: () => void (isInTask = true),
      *task_end() {
        if (isInTask) yield say.about({ ofPrompt: true }, say.end());
        isInTask = false;
      },
      delete_message: IGNORED,
      window_message: IGNORED,
      clear_ask: IGNORED,
    };

    function sent({ type, name, data }: Packet): Facts {
      const isRefusal = type === 'ack' && REFUSAL.test(data<{ name: string }>()?.name ?? '');
      if (type === 'ack') return say.answer(undefined, isRefusal ? 'denied' : 'granted');
      if (name === 'stop') return [say.STOP, say.end('stopped')];
      if (name !== 'client_message' && name !== 'edit_message') return undefined;
      isInTask = false;
      return say.PROMPT;
    }

    function* received(packet: Packet): Iterable<Facts> {
      const { type, name = '' } = packet;
      if (type === 'connect') yield say.BACK;
      else if (Object.hasOwn(events, name) || OF_RUNS.test(name)) yield read(events, name, packet);
    }

    /** Open WebUI has the same path, so nothing counts until the page has connected as Chainlit's does. */
    const inThread = (facts: Facts): Facts => socketSession !== undefined && [say.speaksOf(thread), facts];
    const listener: SocketListener = {
      tokens: /^42\["stream_token",\{"id": ?"([^"]*)"/,
      sent: (packet) => (packet.type === 'connect' ? connect(packet.data()) : inThread(sent(packet))),
      received: (packet) => inThread(received(packet)),
      pinged: () => inThread(say.KEEPALIVE),
      dropped: () => inThread(say.LOST),
    };
    return (link) => (link.url.pathname.includes('/ws/socket.io') ? socketIo(link, listener) : undefined);
  },
};

const at = (time: string | undefined, facts: Facts): Facts => say.at(Date.parse(time ?? ''), facts);
