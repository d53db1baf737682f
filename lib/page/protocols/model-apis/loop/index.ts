// What the model APIs share. The page runs the tool loop, so one run is a chain of requests that only their contents link.
import type { Frame } from '../../../framing/frame';
import type { Loose } from '../../../../model/json';
import type { Descriptor } from '../../../../model/descriptor';
import { cutShort, isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { exchangeOf, type Exchange, type Reply } from './exchange';
import { answers, gistOf, type Gist, type ModelRequest } from './request';
import { continued, isAside, mistaken, retried, vacant, type Thread } from './threads';

export interface ModelApi<Body> extends Descriptor {
  path: RegExp;
  /** Whether a request to `path` is surely of this API. Any other is known by its response's first frame. */
  isOwn(body: Loose<Body>, link: Link): unknown;
  /** Matches the first frame of a response. */
  signature: RegExp;
  read(body: Loose<Body>, link: Link): ModelRequest;
  decode(reply: Reply): (frame: Frame) => void;
}

const MOST_THREADS = 20;

export function modelApi<Body>(api: ModelApi<Body>): Protocol {
  return {
    id: api.id,
    name: api.name,
    patterns: api.patterns,
    watch(pageSession) {
      const threads: Thread[] = [];
      return (link) => (isPost(link) ? listen(api, link, threads, `${pageSession}-${api.id}`) : undefined);
    },
  };
}

function listen<Body>(api: ModelApi<Body>, link: Link, threads: Thread[], firstSession: string): Listener {
  const isAtPath = api.path.test(link.url.pathname);
  let body: Frame | undefined;
  let exchange: Exchange | undefined;
  let decode: (frame: Frame) => void;
  /** Undefined until the response's head. */
  let isStream: boolean | undefined;
  /** Undefined until its first frame. */
  let isForeign: boolean | undefined;

  function begin(request: ModelRequest): void {
    link.claim();
    exchange = join(link, threads, firstSession, gistOf(request), body?.text ?? '');
    if (exchange) decode = api.decode(exchange);
    else link.release();
  }

  return {
    sent(frame) {
      body = frame;
      const request = isAtPath && frame.json<Body>();
      if (request && api.isOwn(request, link)) begin(api.read(request, link));
    },
    head({ status, type, header }) {
      isStream = /event-stream|ndjson/.test(type);
      if (status >= 400) {
        const isPassing = status >= 500 || [408, 409, 429].includes(status);
        if (isPassing) exchange?.refuse(Number(header('retry-after')) * 1000 || 0);
        else exchange?.end('failed');
      }
      if (status >= 400 || !(isStream || isAtPath)) link.release();
    },
    received(frame) {
      if (isForeign !== false) isForeign = !api.signature.test(frame.text);
      if (!exchange && isForeign) return link.release();
      if (!exchange) begin({ ...api.read(body?.json<Body>() ?? ({} as Loose<Body>), link), isStreamed: isStream });
      if (exchange) decode(frame);
    },
    closed(how) {
      if (how === 'failed' && isStream === undefined) exchange?.refuse(0);
      else exchange?.close(isForeign && how === 'ended' ? { type: 'withdraw' } : cutShort(how));
    },
  };
}

/** Finds a request its place among the page's runs, and says so. It has none if it is an errand. */
function join(link: Link, threads: Thread[], firstSession: string, request: Gist, body: string): Exchange | undefined {
  const again = retried(threads, body);
  let earlier = again ?? continued(threads, request);
  const isNew = !earlier;
  if (isNew) {
    if (request.results.length === 0 && isAside(threads, request)) return undefined;
    const errand = mistaken(threads, request);
    if (errand) link.emit(errand.session, { type: 'withdraw' });
    earlier = errand ?? vacant(threads, request);
  }
  if (!earlier && threads.length >= MOST_THREADS) return undefined;

  const session = earlier?.session ?? (threads.length > 0 ? `${firstSession}-${threads.length + 1}` : firstSession);
  const attempt = again ? again.attempt + 1 : 0;
  const thread: Thread = { session, request, stage: 'open', age: link.age, calls: [], attempt };
  threads[earlier ? threads.indexOf(earlier) : threads.length] = thread;
  const exchange = exchangeOf(link, thread, body, () => threads.includes(thread));
  const { emit } = exchange;

  if (isNew) emit({ type: 'prompt', agoMs: link.age() });
  else if (again) emit({ type: 'retry', attempt });
  else {
    if (threads.length > 1) emit({ type: 'view' });
    for (const signal of answers(earlier!.calls, request.results)) emit(signal);
  }
  emit({ type: 'phase', phase: 'waiting' });
  if (request.model) emit({ type: 'info', model: request.model });
  return exchange;
}
