// AG-UI (https://docs.ag-ui.com), on its own or behind CopilotKit's runtime. One of our runs spans several of its runs.
import type { Loose } from '../../../../model/json';
import type { Frame } from '../../../framing/frame';
import { decisionOf } from '../../../decoding/decision';
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../../protocol';
import { eventReader } from './events';

interface Input {
  threadId: string;
  runId: string;
  messages: { role: string; toolCallId: string; error: string; content: unknown }[];
  tools: { name: string }[];
  resume: { interruptId: string; status: string; payload: unknown }[];
  /** How LangGraph's adapter is given the answer to an interrupt. */
  forwardedProps: { command: { resume: unknown } };
}

/** CopilotKit can serve all of its routes at one address. */
interface Envelope extends Input {
  method: string;
  params: { threadId: string };
  body: Input;
}

const COPILOT_ROUTE = /\/agent\/[^/]+\/(connect|suggest|stop)(?:\/([^/]+))?$/;
/** History comes in a burst, so an event after a longer gap is live. */
const BURST_GAP_MS = 300;

export const agUi: Protocol = {
  id: 'ag-ui',
  name: 'AG-UI',
  patterns: { path: /copilotkit/, text: /"threadId":|"type": ?"RUN_STARTED"/ },
  watch: () => (link) => (isPost(link) ? listen(link) : undefined),
};

function listen(link: Link): Listener {
  let run: RunWriter | undefined;
  let read: ReturnType<typeof eventReader>;
  let pageTools: unknown[] | undefined;
  /** While `connect` replays the thread: the events of its latest run. */
  let history: [type: string, frame: Frame][] | undefined;
  let heardAt = Infinity;

  function open(thread: string): RunWriter {
    run = link.run(thread).stream();
    read = eventReader(link, run, pageTools);
    return run;
  }

  /** Plays history's last run, which is still going, waits for an answer, or may end one that an earlier page left. */
  function play(isOpen: boolean): void {
    const past = run!.with({ replayed: true });
    if (isOpen) run!.resume().start({ joined: true });
    const readPast = eventReader(link, past, pageTools);
    for (const [type, frame] of isOpen ? history! : history!.slice(-1)) readPast(type, frame);
    if (!isOpen) past.done();
    history = undefined;
  }

  const isOver = (): boolean => /^RUN_(FINISHED|ERROR)$/.test(history?.at(-1)?.[0] ?? 'RUN_FINISHED');

  return {
    sent(frame) {
      const envelope = frame.json<Envelope>() ?? {};
      const isWrapped = String(envelope.method).startsWith('agent/');
      const [, route, id] = isWrapped
        ? [0, envelope.method!.slice(6), envelope.params?.threadId]
        : (COPILOT_ROUTE.exec(link.url.pathname) ?? []);
      const stopped = route === 'stop' && id ? link.run(decodeURIComponent(id)) : undefined;
      if (stopped?.isOpen) stopped.end('stopped');

      const input = (isWrapped ? envelope.body : envelope) ?? {};
      if (typeof input.threadId !== 'string' || !input.runId || !Array.isArray(input.messages)) return;
      link.claim();
      pageTools = input.tools?.map(({ name }) => name);
      if (route === 'suggest' || pageTools?.includes('copilotkitSuggest')) link.release();
      else if (route !== 'connect') readInput(open(input.threadId), input);
      else
        [run, history, read] = [link.run(input.threadId), [], eventReader(link, link.run(input.threadId), pageTools)];
    },
    head({ type }) {
      if (type.includes('event-stream')) return;
      // The events come by a way that we do not read.
      if (!history) run?.withdraw();
      link.release();
    },
    received(frame) {
      const type = /"type": ?"([A-Z_]+)"/.exec(frame.text)?.[1];
      // The app reshaped its request.
      const thread = !run && type === 'RUN_STARTED' ? frame.json<Input>()?.threadId : undefined;
      if (thread) open(thread).prompt({ agoMs: link.age() });
      if (!run) return link.release();
      if (!type) return;
      if (history && type === 'RUN_STARTED') history = [];
      else if (history && !isOver() && link.age() - heardAt > BURST_GAP_MS) play(true);
      heardAt = link.age();
      if (history) history.push([type, frame]);
      else read(type, frame);
    },
    closed() {
      if (!history?.length || !isOver() || run!.isOpen) return;
      play(history.some(([, { text }]) => /"interrupts":|"on_interrupt"/.test(text)));
    },
  };
}

/** A request that brings answers or the page's own tool results continues the run. */
function readInput(run: RunWriter, { messages = [], resume = [], forwardedProps }: Loose<Input>): void {
  const answer = forwardedProps?.command?.resume;
  if (resume.length === 0 && answer === undefined && messages.at(-1)?.role !== 'tool') return void run.prompt();
  run.start({ joined: true });
  for (const { interruptId: id = '', status, payload } of resume)
    run.answer(id, status === 'cancelled' ? 'denied' : decisionOf(payload));
  if (answer !== undefined) run.answerAll(decisionOf(answer) === 'denied' ? 'denied' : 'granted');
  for (const { toolCallId, error, content } of messages.slice(
    messages.findLastIndex(({ role }) => role === 'user') + 1,
  )) {
    if (toolCallId) run.result(toolCallId, { failed: error ? true : undefined, output: content });
  }
}
