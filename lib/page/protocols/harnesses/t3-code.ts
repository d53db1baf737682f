// T3 Code, in version 2 of its protocol. One WebSocket carries a summary of every thread, and the events of the one on
// screen. Runs and asks are read from the summaries, so they are the same for a thread that is off screen.
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { Summaries, type Summarised } from '../../decoding/summaries';
import { ignored, read, type Table } from '../../decoding/table';
import type { Listener, Protocol } from '../protocol';

interface Thread {
  id: string;
  /** That of the latest run. */
  status: string;
  latestRunId: string;
  activeRunId: string;
  pendingRuntimeRequest: { id: string; kind: string };
  modelSelection: { model: string };
  lineage: { parentThreadId: string; relationshipToParent: string };
}

interface Item {
  id: string;
  type: string;
  status: string;
  providerTurnId: string | null;
  toolName: string;
  exitCode: number;
  streaming: boolean;
  text: string;
  retry: { attempt: number };
}

interface Shell {
  threads: Thread[];
  archivedThreads: unknown[];
}

interface Message {
  _tag: string;
  id: string;
  requestId: string;
  tag: string;
  payload: { type: string; threadId: string; requestId: string; decision: string; initialMessage: unknown };
  values: { snapshot: Shell; thread: Thread; event: { type: string; threadId: string; payload: Item } }[];
  exit: { _tag: string };
}

const SHELL = /\/orchestration\/shell$/;

function call({ id = '', type, status, toolName, exitCode = 0, providerTurnId }: Loose<Item>, of: Summarised): Facts {
  // T3 Code lists its own preparing of the workspace as a command.
  if (providerTurnId === null && type === 'command_execution') return undefined;
  if (status === 'pending' || status === 'running' || status === 'waiting') {
    of.calls.set(id, type);
    return say.running(id, toolName ?? type);
  }
  of.calls.delete(id);
  const isCut = status === 'cancelled' || status === 'interrupted';
  return say.result(id, isCut ? { outcome: 'stopped' } : { failed: status === 'failed' || exitCode > 0 });
}

const ITEMS: Table<Item, [Summarised]> = {
  reasoning: ({ streaming }) => (streaming ? say.REASONING : say.WAITING),
  assistant_message: ({ streaming, text }, of) => (of.wrote(text), streaming ? say.OUTPUT : say.WAITING),
  proposed_plan: ({ streaming }) => (streaming ? say.OUTPUT : say.WAITING),
  compaction: ({ status }) => (status === 'running' ? say.COMPACTION : say.WAITING),
  error: ({ status, retry }) => status === 'running' && retry && say.retry(retry.attempt),
  command_execution: call,
  file_change: call,
  file_search: call,
  web_search: call,
  dynamic_tool: call,
  subagent: call,
  ...ignored(`user_message approval_request user_input_request secret_request link_request todo_list checkpoint
    run_interrupt_* notification system_notice handoff fork thread_created`),
};

function readThread(thread: Loose<Thread>, threads: Summaries, isPicture?: boolean): Facts {
  const { id: session, status, latestRunId, pendingRuntimeRequest: request, lineage } = thread;
  if (!session) return undefined;
  const known = threads.of(session);
  // A summary does not name the call that asks. That is known only if no other can be meant.
  const all = known.calls.size === 1 && ![...known.calls.values()].includes('subagent');
  const summary = {
    run: thread.activeRunId,
    endingOf: (run: string) =>
      run !== latestRunId ? undefined : status === 'interrupted' || status === 'cancelled' ? 'stopped' : status,
    asks: request?.id ? [{ id: request.id, all, question: request.kind === 'user_input' || undefined }] : [],
    model: thread.modelSelection?.model,
    parent: lineage?.relationshipToParent === 'subagent' ? lineage.parentThreadId : undefined,
  };
  return say.about({ session }, known.read(summary, isPicture));
}

/** Version 1 has a list of threads too, with other fields. */
const readShell = (shell: Loose<Shell> | undefined, threads: Summaries): Facts =>
  shell?.archivedThreads && shell.threads?.map((thread) => readThread(thread, threads, true));

export const t3Code: Protocol = {
  id: 't3-code',
  name: 'T3 Code',
  patterns: { path: SHELL, text: /subscribeShell/ },
  // Both are from its source.
  modelButton: '[data-chat-provider-model-picker]',
  sessionIn: { pattern: /^\/(?!draft\/|settings\/)[^/]+\/([^/?#]+)/, namedLate: true },
  decoder() {
    const threads = new Summaries();
    return ({ via, url }) => {
      if (via === 'websocket') return listen(threads, url.searchParams.get('orchestrationProtocol') === '2');
      return SHELL.test(url.pathname) ? { received: (frame) => readShell(frame.json<Shell>(), threads) } : undefined;
    };
  },
};

function listen(threads: Summaries, isOurs: boolean): Listener {
  /** The thread of each subscription, and of each prompt that has had no answer, by the request's id. */
  const [watched, prompted] = [new Map<unknown, string>(), new Map<unknown, string>()];

  function* sent({ _tag, id, requestId, tag, payload = {} }: Loose<Message>): Iterable<Facts> {
    const { type, threadId: session, decision } = payload;
    const left = _tag === 'Interrupt' && watched.get(requestId);
    if (left && watched.delete(requestId) && ![...watched.values()].includes(left))
      yield say.about({ session: left }, threads.of(left).leave());
    if (!session) return;
    if (tag === 'orchestration.subscribeThread') {
      if (![...watched.values()].includes(session)) yield say.about({ session }, threads.of(session).enter());
      watched.set(id, session);
    }
    if (type === 'message.dispatch' || payload.initialMessage) {
      prompted.set(id, session);
      yield say.about({ session }, say.PROMPT);
    }
    if (type === 'run.interrupt') yield say.about({ session }, say.STOP);
    if (type === 'runtime-request.respond') {
      const answer = !decision ? 'answered' : decision.startsWith('accept') ? 'granted' : 'denied';
      yield say.about({ session }, say.answer(payload.requestId, answer));
    }
  }

  function* received({ _tag, requestId, values = [], exit }: Loose<Message>): Iterable<Facts> {
    const session = _tag === 'Exit' && prompted.get(requestId);
    if (session && prompted.delete(requestId) && exit?._tag === 'Failure') yield say.about({ session }, say.REFUSED);
    for (const { snapshot, thread, event } of _tag === 'Chunk' ? values : []) {
      // Early builds do not put the version in the address.
      isOurs ||= Boolean(snapshot?.archivedThreads);
      if (!isOurs) return;
      if (snapshot?.archivedThreads) yield [say.feed(), readShell(snapshot, threads)];
      if (thread) yield readThread(thread, threads);
      if (thread?.activeRunId && ![...watched.values()].includes(thread.id!))
        yield say.about({ session: thread.id }, say.SUMMARISED);
      if (event?.type !== 'turn-item.updated' || !event.threadId) continue;
      const known = threads.of(event.threadId);
      if (known.run)
        yield say.about({ session: event.threadId }, read(ITEMS, event.payload?.type, event.payload, known));
    }
  }

  return {
    opened: () => isOurs && say.feed(),
    sent: (frame) => isOurs && sent(frame.json<Message>() ?? {}),
    received: (frame) => (isOurs || frame.text.startsWith('{"_tag"')) && received(frame.json<Message>() ?? {}),
  };
}
