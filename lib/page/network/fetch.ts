import { Frame } from '../framing/frame';
import { Branch } from './branch';
import { closingFor, frameOf, type Connection, type Router } from './connection';
import { branches, handOn, wantedBranch } from './streams';
import { afterCall, aroundCall, observed, quietly } from './wrap';

interface Watched {
  connection: Connection;
  /** Pending while a `Request` object's body is being read. */
  sending?: Promise<void>;
}

export function tapFetch(route: Router): void {
  aroundCall(globalThis, 'fetch', (call: () => Promise<Response>, _, [input, init]) => {
    // Our work is done while the request is on its way, unless sending it could use up a `Request` object's body.
    const sent = typeof input === 'string' ? call() : undefined;
    const watched = quietly(() => open(route, input as RequestInfo | URL, (init ?? {}) as RequestInit));
    const answer = sent ?? call();
    if (!watched) return answer;
    const { connection, sending } = watched;
    // Decoders are promised a request's body before its answer. It is in memory, so this holds nothing up.
    return observed(
      sending ? answer.finally(() => sending) : answer,
      (response) => onResponse(connection, response),
      () => connection.close('failed'),
    );
  });
  tapResponses();
}

function open(route: Router, input: RequestInfo | URL, init: RequestInit): Watched | undefined {
  const request = input instanceof Request ? input : undefined;
  const url = new URL(request?.url ?? String(input), document.baseURI);
  const method = (init.method ?? request?.method ?? 'GET').toUpperCase();
  const header = (name: string): string | undefined => headerIn(init.headers ?? request?.headers, name);
  const connection = route({ via: 'fetch', url, method, header });
  if (!connection) return undefined;

  const signal = init.signal === undefined ? request?.signal : init.signal;
  if (signal?.aborted) return void connection.close(closingFor(signal.reason));
  if (signal) closeOnAbort(signal, connection);

  if (method === 'GET' || !connection.wantsSent) return { connection };
  if (request && init.body === undefined && /json|text\/plain/i.test(header('content-type') ?? '')) {
    const sent = (text: string): void => connection.sent(new Frame(text));
    return {
      connection,
      sending: request
        .clone()
        .text()
        .then(sent, () => {}),
    };
  }
  const body = frameOf(init.body);
  if (body) connection.sent(body);
  return { connection };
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
    quietly(() => abortable.get(signal)?.forEach((each) => each.close(closingFor(signal.reason))));
  });
}

function onResponse(connection: Connection, response: Response): void {
  const header = (name: string): string | undefined => response.headers.get(name) ?? undefined;
  connection.head({ status: response.status, type: header('content-type')?.toLowerCase() ?? '', header });
  if (response.status === 204) connection.close('ended');
  if (connection.isWanted) branches.set(response, new Branch(connection));
}

function tapResponses(): void {
  const response = Response.prototype;
  afterCall(response, 'body', handOn);
  afterCall(response, 'clone', (self, _, clone: Response) => {
    const branch = wantedBranch(self);
    if (branch) branches.set(clone, new Branch(branch));
  });
  for (const name of ['json', 'text', 'arrayBuffer', 'bytes']) {
    afterCall(response, name, (self, _, whole: Promise<unknown>) => {
      const branch = wantedBranch(self);
      if (!branch) return undefined;
      const read = (value: unknown): void => {
        if (name === 'json') return branch.value(value);
        branch.chunk(value);
        branch.close('ended');
      };
      return observed(whole, read, (reason) =>
        reason instanceof SyntaxError ? branch.close('ended') : branch.fail(reason),
      );
    });
  }
}
