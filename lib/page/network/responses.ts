// The page keeps the browser's own Response. A body that it reads whole is only observed. A body that it streams is
// taken over by `ReadAhead`, and the response's body methods then go to a stand-in that is built on the new stream.
import type { Branch } from './branch';
import { ReadAhead } from './read-ahead';
import { expectStrayEvent, hideStrayEvents } from './stray-events';
import { aroundCall, observed, quietly } from './wrap';

interface StandIn {
  response: Response;
  source: ReadAhead;
}

/** Watched responses whose bodies have not been touched. */
const unread = new WeakMap<Response, Branch>();
const sources = new WeakMap<ReadableStream, ReadAhead>();
const standIns = new WeakMap<Response, StandIn>();
/** For a clone of a stand-in: the response that has the fields which a constructor cannot set. */
const originals = new WeakMap<Response, Response>();

const NO_BODY = [204, 205, 304];
const WHOLE_READS = ['json', 'text', 'arrayBuffer', 'bytes'];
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
    const source = new ReadAhead(body, branch);
    if (import.meta.env.FIREFOX) sources.set(source.stream, source);
    standIns.set(response, { response: new Response(source.stream, fields), source });
  } catch {
    branch.close('unfollowed');
  }
}

/** The response that has this one's body. */
const holderOf = (response: Response): Response => standIns.get(response)?.response ?? response;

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
    const clone = call(holderOf(self));
    const [branch, standIn] = [unread.get(self), standIns.get(self)];
    if (branch) unread.set(clone, branch.clone());
    if (standIn) {
      originals.set(clone, originals.get(self) ?? self);
      standIns.set(clone, { ...standIn, response: clone });
    }
    return clone;
  });

  if (import.meta.env.FIREFOX) hideStrayEvents();

  // The cache reads a body inside the browser. Only secure pages have one.
  if (!globalThis.Cache) return;
  aroundCall(Cache.prototype, 'put', (call, self, args) => {
    const response = args[1] as Response;
    quietly(() => takeBranch(response)?.close('unfollowed'));
    beforeWholeRead(response);
    return call(self, standIns.has(response) ? args.with(1, holderOf(response)) : args);
  });
}

/** Call it before the browser reads a body whole. The page may have built a response of its own on our stream. */
function beforeWholeRead(response: Response): void {
  if (!import.meta.env.FIREFOX) return;
  quietly(() => {
    const holder = standIns.get(response)?.response ?? (response.type === 'default' ? response : undefined);
    if (!holder || holder.bodyUsed || holder.body!.locked) return;
    const source = standIns.get(response)?.source ?? sources.get(holder.body!);
    if (source) expectStrayEvent(source);
  });
}

function tapRead(name: string): void {
  const isWhole = WHOLE_READS.includes(name);
  aroundCall(Response.prototype, name, (call, self) => {
    if (!isWhole) takeOver(self);
    beforeWholeRead(self);
    const standIn = standIns.get(self);
    if (standIn) return readStandIn(standIn, call);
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

function readStandIn({ response, source }: StandIn, read: (response: Response) => unknown): unknown {
  const isUsable = !response.bodyUsed && !response.body!.locked;
  const result = read(response) as Partial<Promise<unknown>>;
  if (!isUsable || !result.catch) return result;
  // Chrome reports any error of a script's stream as a network failure (a TypeError), and Firefox as an abort.
  return result.catch((reported: unknown) => {
    const { reason } = source.failure ?? { reason: reported };
    throw reason instanceof TypeError === reported instanceof TypeError ? reported : reason;
  });
}
