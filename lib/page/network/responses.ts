// The page keeps the browser's own Response. A body that it reads whole is only observed. A body that it streams is
// taken over by `ReadAhead`, and the response's body methods then go to a stand-in that is built on the new stream.
import type { Branch } from './branch';
import { ReadAhead, type Copy } from './read-ahead';
import { shortcuts, tapReaders } from './readers';
import { expectStrayEvent, hideStrayEvents } from './stray-events';
import { aroundCall, observed, quietly } from './wrap';

interface StandIn {
  holder: Response;
  source: ReadAhead;
  copy: Copy;
}

/** Watched responses whose bodies have not been touched. */
const unread = new WeakMap<Response, Branch>();
const sources = new WeakMap<ReadableStream, ReadAhead>();
const standIns = new WeakMap<Response, StandIn>();
/** For a clone of a stand-in: the response that has the fields which a constructor cannot set. */
const originals = new WeakMap<Response, Response>();

const NO_BODY = [204, 205, 304];
/** The reads whose results we can hear. */
const OBSERVED_READS = ['json', 'text', 'arrayBuffer', 'bytes'];
const WHOLE_READS = [...OBSERVED_READS, 'blob', 'formData'];
const { Response } = globalThis;

export function watchResponse(response: Response, branch: Branch, isStreamed: boolean): void {
  unread.set(response, branch);
  if (isStreamed) takeOver(response);
}

/** The response's branch, which its first reader takes. */
function takeBranch(response: Response): Branch | undefined {
  const branch = unread.get(response);
  unread.delete(response);
  return branch?.isWanted ? branch : undefined;
}

function takeOver(response: Response): void {
  const branch = takeBranch(response);
  if (!branch) return;
  try {
    const { body, bodyUsed, status, statusText, headers } = response;
    if (!body || NO_BODY.includes(status)) return branch.close(status === 0 ? 'unfollowed' : 'ended');
    if (bodyUsed) return branch.close('unfollowed');
    // A server may send a status that the constructor refuses. Find that out while the body is still the page's.
    const fields = new Response(null, { status, statusText, headers });
    const source = new ReadAhead(body, branch, response.type !== 'default');
    standIns.set(response, standInFor(source, source.copy(), fields));
  } catch {
    branch.close('unfollowed');
  }
}

function standInFor(source: ReadAhead, copy: Copy, fields: Response): StandIn {
  const stream = source.open(copy);
  if (import.meta.env.FIREFOX) sources.set(stream, source);
  else shortcuts.set(stream, { source, copy });
  return { holder: new Response(stream, fields), source, copy };
}

/** Moves a body to a new stream, and leaves the old one closed, locked and used, as the browser does with its own. */
function moved({ holder, source, copy }: StandIn): StandIn {
  const next = standInFor(source, copy, holder);
  holder
    .body!.getReader()
    .cancel()
    .catch(() => {});
  return next;
}

const isUsable = ({ bodyUsed, body }: Response): boolean => !bodyUsed && !body!.locked;

/** The response that has this one's body. */
const holderOf = (response: Response): Response => standIns.get(response)?.holder ?? response;

export function tapResponses(): void {
  const { prototype } = Response;
  // Every other method reads the body, including any that browsers may add.
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (value && name !== 'constructor' && name !== 'clone') tapRead(name);
  }
  aroundCall(prototype, 'body', (call, self) => (takeOver(self), call(holderOf(self))));
  aroundCall(prototype, 'bodyUsed', (call, self) => call(holderOf(self)));
  for (const name of ['url', 'type', 'redirected', 'headers'])
    aroundCall(prototype, name, (call, self) => call(originals.get(self) ?? self));

  aroundCall<Response, Response>(prototype, 'clone', (call, self) => {
    const standIn = standIns.get(self);
    if (standIn && isUsable(standIn.holder)) return cloneStandIn(self, standIn);
    const clone = call(holderOf(self));
    const branch = unread.get(self);
    if (branch) unread.set(clone, branch.clone());
    return clone;
  });

  if (import.meta.env.FIREFOX) hideStrayEvents();
  else tapReaders();

  // The cache reads a body inside the browser. Only secure pages have one.
  if (!globalThis.Cache) return;
  aroundCall(Cache.prototype, 'put', (call, self, args) => {
    const response = args[1] as Response;
    quietly(() => takeBranch(response)?.close('unfollowed'));
    if (import.meta.env.FIREFOX) beforeWholeRead(response);
    const standIn = standIns.get(response);
    if (!standIn) return call();
    const putting = call(self, args.with(1, standIn.holder));
    return import.meta.env.FIREFOX ? putting : withTrueReason(putting, standIn.source);
  });
}

function cloneStandIn(response: Response, standIn: StandIn): Response {
  const { source, copy } = standIn;
  const clone = standInFor(source, source.copy(copy), standIn.holder);
  // Chrome gives the original a new stream too, and so does Firefox once it is aborted.
  if (!import.meta.env.FIREFOX || source.signal?.aborted) standIns.set(response, moved(standIn));
  originals.set(clone.holder, originals.get(response) ?? response);
  standIns.set(clone.holder, clone);
  return clone.holder;
}

/** In Firefox, call it before the browser reads a body whole. The page may have built a response on our stream. */
function beforeWholeRead(response: Response): ReadAhead | undefined {
  return quietly(() => {
    const holder = standIns.get(response)?.holder ?? (response.type === 'default' ? response : undefined);
    const source = holder && isUsable(holder) ? sources.get(holder.body!) : undefined;
    if (source) expectStrayEvent(source);
    return source;
  });
}

function tapRead(name: string): void {
  aroundCall(Response.prototype, name, (call, self) => {
    if (!OBSERVED_READS.includes(name)) takeOver(self);
    const source = import.meta.env.FIREFOX && WHOLE_READS.includes(name) && beforeWholeRead(self);
    const standIn = standIns.get(self);
    if (standIn) return WHOLE_READS.includes(name) ? readWhole(standIn, call) : call(standIn.holder);
    if (source) return withTrueReason(call(), source);
    const branch = takeBranch(self);
    if (!branch) return call();
    return observed(
      call() as Promise<unknown>,
      (value) => {
        if (name === 'json') return branch.value(value);
        branch.chunk(value);
        branch.close('ended');
      },
      (reason) => (reason instanceof SyntaxError ? branch.close('ended') : branch.fail(reason)),
    );
  });
}

/** Browsers read a script's stream differently from their own, so this does as each would with its own. */
function readWhole(standIn: StandIn, read: (response: Response) => unknown): unknown {
  const { holder, source } = standIn;
  const { signal } = source;
  if (signal?.aborted && (import.meta.env.FIREFOX || isUsable(holder))) return Promise.reject(signal.reason);
  if (!isUsable(holder)) return read(holder);
  return withTrueReason(read(moved(standIn).holder), source);
}

/** Chrome reports any error of a script's stream as a network failure, and Firefox as an abort. */
function withTrueReason(reading: unknown, source: ReadAhead): Promise<unknown> {
  return (reading as Promise<unknown>).catch((reported: unknown) => {
    const isMisreported = source.failure && !!source.signal?.aborted !== import.meta.env.FIREFOX;
    throw isMisreported ? source.failure!.reason : reported;
  });
}
