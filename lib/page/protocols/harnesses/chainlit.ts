// Chainlit 2: an app's steps and messages, over socket.io. Seen on 2.10.0.
import type { Loose } from '../../../model/json';
import { keptTitle } from '../../../model/names';
import type { Phase } from '../../../model/signal';
import { socketIo, type Packet } from '../../framing/socket-io';
import type { Link, Protocol, RunWriter } from '../protocol';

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

/** Chainlit has no type for reasoning: apps stream it into a step that they name so. */
const THOUGHT = /think|thought|reason|思考|推理/i;

/** Apps may send events of their own, so only those that sound like a run's count as unknown. */
const OF_RUNS = /message|stream|step|ask/;
const IGNORED = /^(delete_message|window_message|clear_ask)$/;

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
    let isInTask = false;
    let ask = '';
    /** A handler that no prompt called, such as the one for a chat's start. It is a run only once it does some work. */
    let idle: Loose<Step> | undefined;
    /** What a token means, for each open step. Tokens carry only their step's id. */
    const steps = new Map<string, Phase | 'tool'>();
    const writer = (): RunWriter => link.run(thread);

    function nameThread(id: string | undefined): void {
      if (!id || thread !== pageSession) return;
      writer().rename(id);
      thread = id;
      writer().view();
    }

    function connect(auth: Loose<{ clientType: string; sessionId: string; threadId: string }> | undefined): void {
      if (!auth?.clientType) return;
      // The socket's session id lets its holder into the chat, so it is compared and never passed on.
      if (auth.sessionId === socketSession) return;
      socketSession = auth.sessionId;
      thread = auth.threadId || pageSession;
      idle = undefined;
      steps.clear();
      writer().view();
    }

    function working(): RunWriter {
      if (idle && !writer().isOpen) at(writer().with({ run: idle.id }), idle.start).start();
      idle = undefined;
      return writer();
    }

    function readHandler(step: Loose<Step>, isOver: boolean): void {
      const run = writer().with({ run: step.id });
      const isPrompted = /^on_(message|audio_end)$/.test(step.name ?? '');
      idle = isPrompted || isOver || run.isOpen ? undefined : step;
      if (isOver && (isPrompted || !run.isPrompted)) at(run, step.end).end(step.isError ? 'error' : 'done');
      else if (isPrompted) at(run, step.start).start();
    }

    function readStep(step: Loose<Step>, event: string): void {
      const { id = '', type, name = '', start, end, isError, generation } = step;
      const isOver = event !== 'stream_start' && (end || (event === 'update_message' && start === undefined));
      const run = type === 'tool' || event === 'stream_start' ? working() : writer();
      run.model(generation?.model);
      if (generation && isOver)
        run.usage({ id, input: generation.inputTokenCount, output: generation.outputTokenCount });

      if (type === 'run' && name.startsWith('on_')) readHandler(step, Boolean(isOver));
      else if (type === 'tool') {
        steps.set(id, type);
        // An app may put the user's words in a step's name.
        at(run, start).running(id, keptTitle(name), 'harness', name);
        if (isOver) at(run, end).result(id, { failed: isError === true });
      } else if (event === 'stream_start') {
        const isMessage = type === 'assistant_message';
        if (!isMessage && THOUGHT.test(name)) steps.set(id, 'reasoning');
        else if (isMessage || type === 'llm') steps.set(id, 'output');
        readToken(id);
      } else if (isOver && steps.has(id)) run.phase('waiting');
      else run.beat();
      if (isOver) steps.delete(id);
    }

    function readToken(id: string): void {
      const phase = steps.get(id);
      if (phase && phase !== 'tool') writer().phase(phase);
      else writer().beat();
    }

    function sent({ type, name, data }: Packet): void {
      if (type === 'ack')
        writer().answer(ask, REFUSAL.test(data<{ name: string }>()?.name ?? '') ? 'denied' : 'granted');
      else if (name === 'client_message' || name === 'edit_message') {
        [isInTask, idle] = [false, undefined];
        writer().prompt();
      } else if (name === 'stop') writer().end('stopped');
    }

    function received({ type, name, text, data }: Packet): void {
      link.claim();
      if (type === 'connect') return writer().regain();
      switch (name) {
        case 'stream_token':
          return readToken(/"id": ?"([^"]*)"/.exec(text)?.[1] ?? '');
        case 'first_interaction':
          return nameThread(data<{ thread_id: string }>()?.thread_id);
        case 'stream_start':
        case 'new_message':
        case 'update_message':
          nameThread(data<Step>()?.threadId);
          return readStep(data<Step>() ?? {}, name);
        case 'ask': {
          const { msg: { id = '', parentId = '' } = {}, spec } = data<{ msg: Step; spec: { type: string } }>() ?? {};
          return working().ask((ask = id), {
            call: steps.get(parentId) === 'tool' ? parentId : undefined,
            question: spec?.type !== 'action',
          });
        }
        case 'ask_timeout':
          return writer().answer(ask, 'granted');
        // These also surround answers, settings and reconnections, so they end only a prompt that got no run's step.
        case 'task_start':
        case 'task_end':
          if (isInTask && name === 'task_end' && writer().isPrompted) writer().end(undefined);
          isInTask = name === 'task_start';
          return;
        default:
          if (name && OF_RUNS.test(name) && !IGNORED.test(name)) link.unknown(name);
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
        pinged: () => isOurs() && writer().keepalive(),
        dropped: () => isOurs() && writer().lose(),
      });
    };
  },
};

function at(run: RunWriter, time: string | undefined): RunWriter {
  return run.with({ reportedAt: time ? Date.parse(time) : undefined });
}
