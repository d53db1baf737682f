// AG-UI (https://docs.ag-ui.com), on its own or behind CopilotKit's runtime. One of our runs spans several of its runs.
import type { Loose } from '../../../../model/json';
import type { Signal } from '../../../../model/signal';
import { eventDecoder } from './events';
import { decisionOf } from '../../decision';
import { cutShort, isPost, type Link, type Listener, type Protocol } from '../../protocol';

interface Input {
  threadId: string;
  runId: string;
  messages: { role: string; toolCallId: string; error: string }[];
  tools: { name: string }[];
  resume: { interruptId: string; status: string; payload: unknown }[];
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
  watch() {
    /** The request that tells each thread's run. */
    const tellers = new Map<string, Link>();
    return (link) => (isPost(link) ? listen(link, tellers) : undefined);
  },
};

function listen(link: Link, tellers: Map<string, Link>): Listener {
  let thread = '';
  let decode: ReturnType<typeof eventDecoder> | undefined;
  let isOver = false;
  /** While `connect` replays the thread: what its latest run has said, and when. */
  let history: [Signal, string][] | undefined;
  let heardAt = Infinity;

  function emit(signal: Signal, session = thread): void {
    if (history) history.push([signal, session]);
    else if (tellers.get(thread) === link) link.emit(session, signal);
  }

  function tell(id: string, opening: Signal[], pageTools?: unknown[]): void {
    tellers.set((thread = id), link);
    decode ??= eventDecoder(thread, emit, pageTools);
    for (const signal of opening) emit(signal);
  }

  /** History's last run is still going, or waits for an answer. */
  function rejoin(): void {
    const past = history ?? [];
    history = undefined;
    tell(thread, [{ type: 'start', joined: true }]);
    for (const [signal, session] of past) emit({ ...signal, replayed: true }, session);
  }

  return {
    sent(frame) {
      const envelope = frame.json<Envelope>() ?? {};
      const isWrapped = String(envelope.method).startsWith('agent/');
      const [, route, id] = isWrapped
        ? [0, envelope.method!.slice(6), envelope.params?.threadId]
        : (COPILOT_ROUTE.exec(link.url.pathname) ?? []);
      if (route === 'stop' && id && tellers.delete(decodeURIComponent(id)))
        link.emit(decodeURIComponent(id), { type: 'end', outcome: 'stopped' });

      const input = (isWrapped ? envelope.body : envelope) ?? {};
      if (typeof input.threadId !== 'string' || !input.runId || !Array.isArray(input.messages)) return;
      link.claim();
      const pageTools = input.tools?.map(({ name }) => name);
      if (route === 'suggest' || pageTools?.includes('copilotkitSuggest')) link.release();
      else if (route === 'connect') {
        [thread, history] = [input.threadId, []];
        decode = eventDecoder(thread, emit, pageTools);
      } else tell(input.threadId, [...readInput(input)], pageTools);
    },
    head({ status, type }) {
      if (status < 400 && type.includes('event-stream')) return;
      // Otherwise the events come by a way that we do not read.
      emit(status >= 400 ? { type: 'end', outcome: 'failed' } : { type: 'withdraw' });
      link.release();
    },
    received(frame) {
      const type = /"type": ?"([A-Z_]+)"/.exec(frame.text)?.[1];
      if (type === 'RUN_STARTED') {
        const { threadId } = frame.json<Input>() ?? {};
        // The app reshaped its request. Or this stream holds several runs, as history does.
        if (!decode && threadId) tell(threadId, [{ type: 'prompt', agoMs: link.age() }]);
        else if (isOver && !history) emit({ type: 'start' });
        history &&= [];
        isOver = false;
      }
      if (!decode) return link.release();
      if (history && !isOver && link.age() - heardAt > BURST_GAP_MS) rejoin();
      heardAt = link.age();
      if (type && !isOver) isOver = decode(type, frame);
    },
    closed(how) {
      const last = history?.at(-1)?.[0];
      if (last?.type === 'ask') rejoin();
      else if (last?.type === 'end' && !tellers.has(thread)) link.emit(thread, { ...last, replayed: true });
      else if (!isOver) emit(cutShort(how));
    },
  };
}

/** A request that brings answers or the page's own tool results continues the run. */
function* readInput({ messages = [], resume = [] }: Loose<Input>): Generator<Signal> {
  const results = messages
    .slice(messages.findLastIndex(({ role }) => role === 'user') + 1)
    .filter(({ toolCallId }) => toolCallId);
  const goesOn = resume.length > 0 || messages.at(-1)?.role === 'tool';
  yield goesOn ? { type: 'start', joined: true } : { type: 'prompt' };
  if (!goesOn) return;
  for (const { interruptId: id = '', status, payload } of resume) {
    yield { type: 'answer', id, decision: status === 'cancelled' ? 'denied' : decisionOf(payload) };
  }
  for (const { toolCallId: call = '', error } of results)
    yield { type: 'result', call, outcome: error ? 'failed' : 'ok' };
}
