// Observes the page's own reads on the original stream. A clone would keep a cancelled connection open, and a
// substitute stream would change locking, back-pressure and BYOB reads.
import { Branch } from './branch';
import { afterCall, aroundCall, aroundConstruct, observed, quietly } from './wrap';

/** The branch that a response, stream, reader, iterator or writable stream carries. */
export const branches = new WeakMap<object, Branch>();

/** For a stream that the page built: the branch being piped into it, which its own callbacks are then seen to receive. */
interface Inlet {
  branch?: Branch;
}
const inlets = new WeakMap<object, Inlet>();

export function wantedBranch(carrier: object): Branch | undefined {
  const branch = branches.get(carrier);
  return branch?.isWanted ? branch : undefined;
}

export function tapStreams(): void {
  const stream = ReadableStream.prototype;
  const iterator = Object.getPrototypeOf(new ReadableStream().values()) as object;
  const readers = [ReadableStreamDefaultReader.prototype, ReadableStreamBYOBReader.prototype];

  for (const name of ['getReader', 'values']) afterCall(stream, name, handOn);
  Object.defineProperty(stream, Symbol.asyncIterator, { value: stream.values });
  for (const reader of readers) afterCall(reader, 'read', observeRead);
  afterCall(iterator, 'next', observeRead);
  for (const owner of [stream, ...readers]) afterCall(owner, 'cancel', observeCancel);
  afterCall(iterator, 'return', observeCancel);

  afterCall(stream, 'tee', (self, _, [first, second]: [ReadableStream, ReadableStream]) => {
    const branch = wantedBranch(self);
    if (branch) branches.set(first, branch).set(second, new Branch(branch));
  });
  tapPipes();
}

export function handOn(from: object, _: unknown, to: object | null): void {
  const branch = branches.get(from);
  if (branch && to) branches.set(to, branch);
}

type Read = Promise<{ done?: boolean; value?: unknown }>;

function observeRead(reader: object, _: unknown, read: Read): Read | undefined {
  const branch = wantedBranch(reader);
  if (!branch) return undefined;
  return observed(
    read,
    ({ done, value }) => {
      branch.chunk(value);
      if (done) branch.close('ended');
    },
    (reason) => {
      // Releasing a lock rejects its reads, but the stream goes on.
      if (!/releas/i.test(String(reason))) branch.fail(reason);
    },
  );
}

function observeCancel(carrier: object): void {
  if (!(carrier instanceof ReadableStream && carrier.locked)) wantedBranch(carrier)?.close('aborted');
}

/** A pipe's reads are hidden from scripts, so its chunks are seen where they enter the page's own callback. */
function tapPipes(): void {
  const stream = ReadableStream.prototype;
  watchCallback<TransformStream>('TransformStream', 'transform', ({ writable }) => writable);
  watchCallback<WritableStream>('WritableStream', 'write', (writable) => writable);

  afterCall(stream, 'pipeTo', (self, [target], pipe: Promise<void>) => {
    const branch = wantedBranch(self);
    const inlet = inlets.get(target as object);
    if (!branch) return undefined;
    if (inlet) inlet.branch = branch;
    return observed(
      pipe,
      () => branch.close('ended'),
      (reason) => branch.fail(reason),
    );
  });

  aroundCall(stream, 'pipeThrough', (call: () => ReadableStream, self, args) => {
    const [pair, options] = args as [ReadableWritablePair, StreamPipeOptions?];
    if (!wantedBranch(self)) return call();
    if (quietly(() => inlets.has(pair.writable) && isPipeable(self, pair, options))) {
      // This is what `pipeThrough` is defined to do; only this way is the pipe's end seen.
      self.pipeTo(pair.writable, options).catch(() => {});
      return pair.readable;
    }
    // A built-in transform, such as a text decoder, passes the same body on in another form.
    const output = call();
    handOn(self, args, output);
    return output;
  });
}

function isPipeable(source: ReadableStream, pair: ReadableWritablePair, options?: StreamPipeOptions): boolean {
  const isSignalValid = options?.signal === undefined || options.signal instanceof AbortSignal;
  return isSignalValid && !source.locked && !pair.writable.locked && pair.readable instanceof ReadableStream;
}

function watchCallback<Stream extends object>(
  name: string,
  callback: string,
  writableOf: (stream: Stream) => WritableStream,
): void {
  aroundConstruct<Stream>(name, (build, args) => {
    const [source, ...rest] = args;
    if (typeof source !== 'object' || source === null) return build(args);
    const inlet: Inlet = {};
    let isWatched = false;
    // The browser reads each member once. Every callback still gets the page's own object as `this`.
    const relay = new Proxy(
      {},
      {
        get(_, key): unknown {
          const member: unknown = Reflect.get(source, key);
          if (typeof member !== 'function') return member;
          isWatched ||= key === callback;
          return (...values: unknown[]): unknown => {
            if (key === callback && inlet.branch) quietly(() => inlet.branch?.chunk(values[0]));
            return Reflect.apply(member, source, values);
          };
        },
      },
    );
    const stream = build([relay, ...rest]);
    if (isWatched) quietly(() => inlets.set(writableOf(stream), inlet));
    return stream;
  });
}
