// AG-UI (https://docs.ag-ui.com), on its own or behind CopilotKit's runtime. One of our runs spans several of its runs.
import type { RunAgentInput } from '@ag-ui/client';
import type { Loose } from '../../../../model/json';
import { decisionOf } from '../../../decoding/decision';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Frame } from '../../../framing/frame';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { eventReader, reasonOf, resultsIn, TOKENS, type Ending, type Event } from './events';

/** CopilotKit can serve all of its routes at one address. */
interface Envelope extends RunAgentInput {
  method: string;
  params: { threadId: string };
  body: RunAgentInput;
}

type Reader = Required<Pick<Listener, 'received'>> & Pick<Listener, 'closed'>;

const COPILOT_ROUTE = /\/agent\/[^/]+\/(connect|suggest|stop)(?:\/([^/]+))?$/;
const STARTED = /"type": ?"RUN_STARTED"/;
const FINISHED = /"type": ?"RUN_(FINISHED|ERROR)"/;
/** History comes in a burst, so an event after a longer gap is live. */
const BURST_GAP_MS = 300;

export const agUi: Protocol = {
  id: 'ag-ui',
  name: 'AG-UI',
  patterns: { path: /copilotkit/, text: /"threadId":|"type": ?"RUN_STARTED"/ },
  decoder() {
    const threads = new Set<string>();
    return (link) => (isPost(link) ? listen(link, threads) : undefined);
  },
};

/** `threads` are those that the page has spoken AG-UI about. */
function listen(link: Link, threads: Set<string>): Listener {
  let reader: Reader | undefined;

  function begin(thread: string, pageTools?: unknown[]): Facts {
    const read = eventReader(thread, pageTools);
    reader = { received: (frame) => read(frame.json<Event>()) };
    return say.reply(thread);
  }

  return {
    tokens: TOKENS,
    sent(frame) {
      const envelope = frame.json<Envelope>() ?? {};
      const isWrapped = String(envelope.method).startsWith('agent/');
      const [, route, id = ''] = isWrapped
        ? [0, envelope.method!.slice(6), envelope.params?.threadId]
        : (COPILOT_ROUTE.exec(link.url.pathname) ?? []);
      const session = decodeURIComponent(id);
      if (route === 'stop')
        return [threads.has(session) && say.about({ session }, say.STOP, say.end('abort')), say.RELEASE];

      const input = (isWrapped ? envelope.body : envelope) ?? {};
      if (typeof input.threadId !== 'string' || !input.runId || !Array.isArray(input.messages)) return undefined;
      const pageTools = input.tools?.map(({ name }) => name);
      threads.add(input.threadId);
      if (route === 'suggest' || pageTools?.includes('copilotkitSuggest')) return [say.CLAIM, say.RELEASE];
      if (route !== 'connect') return [begin(input.threadId, pageTools), readInput(input)];
      reader = historyReader(link, input.threadId, pageTools);
      return say.CLAIM;
    },
    // The events come by a way that we do not read.
    head: ({ type }) => !type.includes('event-stream') && [reader && !reader.closed && say.WITHDRAW, say.RELEASE],
    received(frame) {
      if (reader) return reader.received(frame);
      // The app reshaped its request.
      const thread = STARTED.test(frame.text) && frame.json<RunAgentInput>()?.threadId;
      if (!thread) return say.RELEASE;
      return [begin(thread), say.about({ agoMs: link.age() }, say.PROMPT), reader!.received(frame)];
    },
    closed: (how) => reader?.closed?.(how),
  };
}

/** A request that brings answers or the page's own tool results continues the run. */
function* readInput({ messages = [], resume = [], forwardedProps }: Loose<RunAgentInput>): Iterable<Facts> {
  // This is how LangGraph's adapter is given the answer to an interrupt.
  const answer: unknown = forwardedProps?.command?.resume;
  const isAnswer = resume.length > 0 || answer !== undefined;
  if (!isAnswer && messages.at(-1)?.role !== 'tool') return yield say.PROMPT;
  yield say.RESUME;
  for (const { interruptId, status, payload } of resume)
    yield say.answer(interruptId, status === 'cancelled' ? 'denied' : decisionOf(payload));
  if (answer !== undefined) yield say.answer(undefined, decisionOf(answer));
  yield [resultsIn(messages), isAnswer && say.RUN_ALL];
}

/** `connect` replays all of a thread's runs. The last may be under way, wait for an answer, or end one that a page left. */
function historyReader(link: Link, session: string, pageTools?: unknown[]): Reader {
  const read = eventReader(session, pageTools);
  /** The events of the latest run, until it turns out to be live. */
  let history: Frame[] | undefined = [];
  let heardAt = Infinity;
  const isOver = (): boolean => FINISHED.test(history?.at(-1)?.text ?? '');
  const runId = (): string | undefined => history?.[0]?.json<RunAgentInput>()?.runId;

  function* join(): Iterable<Facts> {
    yield [say.rejoin(session), say.about({ run: runId() }, say.JOIN)];
    for (const frame of history!) yield say.about({ replayed: true }, read(frame.json<Event>()));
    history = undefined;
  }

  return {
    *received(frame): Iterable<Facts> {
      if (history && STARTED.test(frame.text)) history = [];
      else if (history && !isOver() && link.age() - heardAt > BURST_GAP_MS) yield join();
      heardAt = link.age();
      if (history) history.push(frame);
      else yield read(frame.json<Event>());
    },
    closed() {
      if (!history || !isOver()) return undefined;
      if (history.some(({ text }) => /"interrupts":|"on_interrupt"/.test(text))) return join();
      const reason = reasonOf(history.at(-1)!.json<Ending>()!);
      return say.about({ session, run: runId(), replayed: true }, say.finish(reason), say.close());
    },
  };
}
