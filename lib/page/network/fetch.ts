import { Frame } from '../framing/frame';
import { Branch, type WatchedRequest } from './branch';
import { closingFor, frameOf, isStreamType, type Connection, type Opening, type Router } from './connection';
import { tapResponses, watchResponse } from './responses';
import { aroundCall, observed, quietly } from './wrap';

interface Fetch extends WatchedRequest {
  method: string;
  /** Pending while a `Request` object's body is being read. */
  sending?: Promise<void>;
}

/** Parsing an address is the dearest part of an ordinary request, and most pages never need it. */
class FetchOpening implements Opening {
  readonly via = 'fetch';
  readonly path: string | undefined;
  #url: URL | undefined;

  constructor(
    private readonly address: string,
    readonly method: string,
    readonly header: Opening['header'],
  ) {
    // Any other address depends on the page's own, which may change, so it is parsed at once.
    this.path = /^((\w+:)?\/\/[^/?#]+)?(\/[^?#]*)/.exec(address)?.[3];
  }

  get url(): URL {
    return (this.#url ??= URL.parse(this.address, document.baseURI) ?? new URL(location.href));
  }
}

export function tapFetch(route: Router, hasMatch: () => boolean): void {
  tapResponses();
  aroundCall(globalThis, 'fetch', (call: () => Promise<Response>, _, [input, init]) => {
    // Our work is done while the request is on its way, unless sending it could use up a `Request` object's body.
    const sent = typeof input === 'string' ? call() : undefined;
    const watched = quietly(() => open(route, hasMatch, input as RequestInfo | URL, (init ?? {}) as RequestInit));
    const answer = sent ?? call();
    if (!watched) return answer;
    const { connection, sending } = watched;
    // Decoders are promised a request's body before its answer. It is in memory, so this holds nothing up.
    return observed(
      sending ? answer.finally(() => sending) : answer,
      (response) => onResponse(watched, response),
      () => connection.close('failed'),
    );
  });
}

function open(route: Router, hasMatch: () => boolean, input: RequestInfo | URL, init: RequestInit): Fetch | undefined {
  const request = input instanceof Request ? input : undefined;
  const method = (init.method ?? request?.method ?? 'GET').toUpperCase();
  const header = (name: string): string | undefined => headerIn(init.headers ?? request?.headers, name);
  const connection = route(new FetchOpening(request?.url ?? String(input), method, header));
  if (!connection) return undefined;

  const signal = init.signal === undefined ? request?.signal : init.signal;
  if (signal?.aborted) return void connection.close(closingFor(signal.reason));
  if (signal) closeOnAbort(signal, connection);

  const watched: Fetch = { connection, signal, hasMatch, method };
  if (method === 'GET' || !connection.wantsSent) return watched;
  if (request && init.body === undefined && /json|text\/plain/i.test(header('content-type') ?? '')) {
    const sent = (text: string): void => connection.sent(new Frame(text));
    watched.sending = request
      .clone()
      .text()
      .then(sent, () => {});
  }
  const body = frameOf(init.body);
  if (body) connection.sent(body);
  return watched;
}

function headerIn(headers: HeadersInit | undefined, name: string): string | undefined {
  // An iterator can be read only once, and that once is the browser's.
  if (!headers || (Symbol.iterator in headers && 'next' in headers)) return undefined;
  return (headers instanceof Headers ? headers : new Headers(headers)).get(name) ?? undefined;
}

/** One listener for each signal, however many requests share it. */
const abortable = new WeakMap<AbortSignal, Connection[]>();

function closeOnAbort(signal: AbortSignal, connection: Connection): void {
  const earlier = abortable.get(signal);
  abortable.set(signal, [...(earlier ?? []).filter(({ isWanted }) => isWanted), connection]);
  if (earlier) return;
  signal.addEventListener('abort', () => {
    // A page can send the event itself.
    if (signal.aborted) quietly(() => abortable.get(signal)?.forEach((each) => each.close(closingFor(signal.reason))));
  });
}

function onResponse(watched: Fetch, response: Response): void {
  const { connection, method, hasMatch } = watched;
  const { status, headers } = response;
  const header = (name: string): string | undefined => headers.get(name) ?? undefined;
  const type = header('content-type')?.toLowerCase() ?? '';
  connection.head({ status, type, header });
  if (status === 204) connection.close('ended');
  // The browser compiles a module only from its own body.
  if (type === 'application/wasm') connection.close('unfollowed');
  if (!connection.isWanted) return;
  // What may be an agent's stream is heard from now on, however long the page takes to begin reading it.
  const mayStream =
    isStreamType(type) || (!type.startsWith('application/json') && (method === 'POST' || connection.isClaimed));
  watchResponse(response, new Branch(watched), mayStream && hasMatch());
}
