// What the model APIs share. The page runs the tool loop, so one run is a chain of requests that only their contents link.
import type { Descriptor } from '../../../../model/descriptor';
import type { Loose } from '../../../../model/json';
import type { Frame } from '../../../framing/frame';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { Reply } from './reply';
import { answer, summaryOf, type ModelRequest, type RequestSummary } from './request';
import { continued, isSideRequest, mistaken, retried, vacant, type Thread } from './threads';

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
  const { path: _path, isOwn: _isOwn, signature: _signature, read: _read, decode: _decode, ...descriptor } = api;
  return {
    ...descriptor,
    watch(pageSession) {
      const threads: Thread[] = [];
      return (link) => {
        const polled = threads.find(
          ({ job, stage }) => job && stage !== 'over' && link.url.pathname.split('/').includes(job),
        );
        if (polled) return listenToPoll(api, link, polled);
        return isPost(link) ? listen(api, link, threads, `${pageSession}-${api.id}`) : undefined;
      };
    },
  };
}

function listen<Body>(api: ModelApi<Body>, link: Link, threads: Thread[], firstSession: string): Listener {
  const isAtPath = api.path.test(link.url.pathname);
  let body: Frame | undefined;
  let reply: Reply | undefined;
  let decode: (frame: Frame) => void;
  /** Undefined until the response's head. */
  let isStream: boolean | undefined;
  /** Undefined until its first frame. */
  let isForeign: boolean | undefined;

  function begin(request: ModelRequest): void {
    link.claim();
    reply = join(link, threads, firstSession, summaryOf(request), body?.text ?? '');
    if (reply) decode = api.decode(reply);
    else link.release();
  }

  return {
    sent(frame) {
      body = frame;
      const request = isAtPath && frame.json<Body>();
      if (request && api.isOwn(request, link)) begin(api.read(request, link));
    },
    rejected: (head) => reply?.refuse(body?.text ?? '', head),
    head({ type }) {
      isStream = /event-stream|ndjson/.test(type);
      if (!isStream && !isAtPath) link.release();
    },
    received(frame) {
      const isError = frame.name === 'error' || /^\{\s*"(error"|type": ?"error")/.test(frame.text);
      if (isForeign !== false) isForeign = !api.signature.test(frame.text) && !(reply && isError);
      if (!reply && isForeign) return link.release();
      if (!reply) begin({ ...api.read(body?.json<Body>() ?? ({} as Loose<Body>), link), isStreamed: isStream });
      if (isError) reply?.finish('error');
      else if (reply) decode(frame);
    },
    closed(how) {
      if (isStream === undefined && how === 'failed') return reply?.refuse(body?.text ?? '');
      if (isForeign && how === 'ended') reply?.run.withdraw();
      reply?.close();
    },
  };
}

/** The page asks again for a response that goes on at the server, or cancels it. */
function listenToPoll<Body>(api: ModelApi<Body>, link: Link, thread: Thread): Listener {
  const reply = new Reply(link.run(thread.session), link, thread);
  return { head: () => reply.run.resume(), received: api.decode(reply) };
}

/** Finds a request its place among the page's runs, and says so. It has none if the page made it for its own ends. */
function join(
  link: Link,
  threads: Thread[],
  firstSession: string,
  request: RequestSummary,
  body: string,
): Reply | undefined {
  const again = retried(threads, body);
  let earlier = again ?? continued(threads, request);
  const isNew = !earlier;
  if (isNew) {
    if (request.results.length === 0 && isSideRequest(threads, request)) return undefined;
    const wrong = mistaken(threads, request);
    if (wrong) link.run(wrong.session).withdraw();
    earlier = wrong ?? vacant(threads, request);
  }
  if (!earlier && threads.length >= MOST_THREADS) return undefined;

  const session = earlier?.session ?? (threads.length > 0 ? `${firstSession}-${threads.length + 1}` : firstSession);
  const attempt = again ? again.attempt + 1 : 0;
  const thread: Thread = { session, request, stage: 'open', age: link.age.bind(link), calls: [], attempt };
  threads[earlier ? threads.indexOf(earlier) : threads.length] = thread;
  const run = link.run(session).stream();

  if (isNew) run.prompt({ agoMs: link.age() });
  else if (again) run.retry(attempt);
  else {
    if (threads.length > 1) run.view();
    answer(run, earlier!.calls, request.results);
  }
  if (!isNew) run.phase('waiting');
  run.model(request.model);
  return new Reply(run, link, thread);
}
