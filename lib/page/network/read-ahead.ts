// A hidden page's timers may run once a minute, so a page that waits between reads falls far behind its own stream.
// We read the body as it arrives, and the page reads the same bytes from a stream of ours, at its own pace.
import { Backlog } from './backlog';
import { mostAhead, type Branch } from './branch';
import { quietly } from './wrap';

/** A read that takes this long has waited for the network, and not just for the page's own work: no backlog is left. */
const CAUGHT_UP_MS = 1000;

/** What one response has of the body. A clone has its own, since cancelling half of a `tee` would wait for the other. */
export interface Copy {
  backlog: Backlog;
  controller?: ReadableByteStreamController;
  isWaiting?: boolean;
  hasRead?: boolean;
  /** How many reads of its first reader the stream has yet to answer. */
  owed: number;
  /** Answers a read that was kept from the stream. With no chunk, the read goes to the stream after all. */
  answer?(chunk?: Uint8Array): void;
}

const { Promise } = globalThis;

/** A body that the page has dropped unread must not count against the page for ever. */
const dropped = new FinalizationRegistry<Backlog>((backlog) => backlog.clear());

/**
 * Takes over a body, and gives byte streams to stand in for it. A clone would be simpler, but it keeps the connection
 * open after the page has cancelled, and buffers without limit.
 */
export class ReadAhead {
  /** No more will arrive. */
  isDone = false;
  /** Why the body did not arrive whole. */
  failure?: { reason: unknown };
  /** It follows the page's signal, whose own event the page can forge or stop. */
  readonly signal?: AbortSignal;
  readonly #branch: Branch;
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;
  /** The page may have put a polyfill in the global's place. */
  readonly #Stream: typeof ReadableStream;
  #copies: Copy[] = [];
  #isReading = false;
  /** The buffer was full, so the browser has been holding bytes that we have not heard. */
  #isLate = false;
  /** The browser made the chunks, so no script has any further use for them. */
  readonly #isNative: boolean | undefined;

  constructor(source: ReadableStream<Uint8Array>, branch: Branch, isNative?: boolean) {
    this.#isNative = isNative;
    const { signal } = branch.request;
    if (signal) this.signal = AbortSignal.any([signal]);
    this.#branch = branch;
    this.#reader = source.getReader();
    this.#Stream = source.constructor as typeof ReadableStream;
    this.signal?.addEventListener('abort', this.#tellAll);
    // Chrome tells of a failure at once. Firefox first lets the page read what had arrived.
    if (!import.meta.env.FIREFOX) this.#reader.closed.catch(this.#onFailure);
  }

  /** The first copy, or one more like `other`. */
  copy(other?: Copy): Copy {
    const copy = { backlog: new Backlog(other?.backlog), owed: 0 };
    dropped.register(copy, copy.backlog);
    this.#copies.push(copy);
    void this.#read();
    return copy;
  }

  /** A stream of an unread copy. It takes the place of any earlier one, whose cancelling then means nothing. */
  open(copy: Copy): ReadableStream<Uint8Array> {
    let own: ReadableByteStreamController;
    const stream = new this.#Stream({
      type: 'bytes',
      start: (controller) => void (copy.controller = own = controller),
      pull: () => {
        copy.isWaiting = copy.hasRead = true;
        if (this.#isReading && copy.backlog.cost === 0) return;
        // Firefox never answers a read at once, so an abort that follows it comes first.
        if (import.meta.env.FIREFOX) queueMicrotask(this.#tellAll);
        else this.#tell(copy);
        void this.#read();
      },
      cancel: (reason) => (copy.controller === own ? this.#cancel(copy, reason) : undefined),
    });
    this.#tell(copy);
    return stream;
  }

  /** One read of the page's. It is kept from the stream if the next chunk to arrive is sure to be its answer. */
  readFor(copy: Copy, readStream: () => unknown): unknown {
    copy.answer?.();
    const pass = (): unknown => (copy.owed++, readStream());
    if (copy.owed || !copy.hasRead || !this.#isReading || this.isDone || !this.#isNext(copy)) return pass();
    return new Promise((resolve) => {
      copy.answer = (value) => {
        copy.answer = undefined;
        resolve(value ? { done: false, value } : pass());
      };
    });
  }

  async #read(): Promise<void> {
    if (this.#isReading) return;
    this.#isReading = true;
    try {
      // A page that has just taken a chunk is about to ask for the next.
      for (let isTaken; !this.isDone && (isTaken || this.#copies.some(this.#wantsMore));) {
        const lateUntil = this.#isLate ? Date.now() + CAUGHT_UP_MS : 0;
        const { done, value } = await this.#reader.read();
        this.#isLate &&= Date.now() < lateUntil;
        if (this.isDone) break;
        this.isDone = done;
        quietly(() => (done ? this.#branch.close('ended', this.#isLate) : this.#branch.chunk(value, this.#isLate)));
        isTaken = value?.length && this.#handOver(value);
        if (isTaken) continue;
        if (value?.length) for (const { backlog } of this.#copies) backlog.push(value);
        this.#tellAll();
      }
      this.#isLate ||= this.#copies.every(({ backlog }) => backlog.cost >= mostAhead());
    } catch (reason) {
      this.#onFailure(reason);
    }
    this.#isReading = false;
  }

  /** The usual case: the page is waiting for this chunk, and gets it with no copy. */
  #handOver(chunk: Uint8Array): boolean {
    const copy = this.#copies[0]!;
    if (!this.#isNext(copy) || !(copy.answer ?? copy.isWaiting)) return false;
    // In Firefox, what does not fit in the page's buffer must outlast a failure.
    if (import.meta.env.FIREFOX && copy.controller!.byobRequest) return false;
    if (copy.answer) copy.answer(chunk);
    else enqueue(copy, chunk);
    return true;
  }

  /** Whether the next chunk is what this copy needs next, and is nobody else's. */
  #isNext(copy: Copy): boolean | undefined {
    return this.#isNative && this.#copies.length === 1 && this.#copies[0] === copy && !copy.backlog.cost;
  }

  readonly #wantsMore = ({ isWaiting, backlog }: Copy): boolean => isWaiting || backlog.cost < this.#branch.room;

  readonly #onFailure = (reason: unknown): void => {
    this.failure ??= { reason };
    this.isDone = true;
    quietly(() => this.#branch.fail(reason));
    this.#tellAll();
  };

  readonly #tellAll = (): void => this.#copies.forEach((copy) => this.#tell(copy));

  /** Gives a copy's stream whatever it is due. */
  #tell(copy: Copy): void {
    const { backlog } = copy;
    const controller = copy.controller!;
    copy.answer?.();
    // An abort discards what has arrived and not been read, even if that is the whole body.
    if (this.signal?.aborted) this.failure = { reason: this.signal.reason };
    else if (import.meta.env.FIREFOX || !this.failure) {
      if (copy.isWaiting && backlog.cost > 0) {
        enqueue(copy, backlog.take(controller.byobRequest?.view!.byteLength));
        // Firefox fails a stream in a later task than its last read.
        if (import.meta.env.FIREFOX && this.failure) return void setTimeout(this.#tellAll);
      }
      // In Firefox, a stream that has never been read does not end.
      if (!this.isDone || backlog.cost > 0 || (import.meta.env.FIREFOX && !copy.hasRead)) return;
    }
    if (this.failure) controller.error(this.failure.reason);
    else {
      // It throws if the stream is closed, or if the body ends within an element of a BYOB read.
      quietly(() => (controller.close(), controller.byobRequest?.respond(0)));
      // A read that was given up has left bytes in the stream, which an abort may yet discard.
      if (controller.desiredSize! < 0) return;
    }
    this.#forget(copy);
  }

  #cancel(copy: Copy, reason: unknown): Promise<void> | undefined {
    copy.answer?.();
    this.#forget(copy);
    if (this.#copies.length > 0 || this.isDone) return undefined;
    this.isDone = true;
    quietly(() => this.#branch.close('aborted'));
    return this.#reader.cancel(reason);
  }

  #forget(copy: Copy): void {
    copy.backlog.clear();
    this.#copies = this.#copies.filter((other) => other !== copy);
    if (this.#copies.length === 0) this.signal?.removeEventListener('abort', this.#tellAll);
  }
}

function enqueue(copy: Copy, chunk: Uint8Array): void {
  copy.isWaiting = false;
  copy.owed--;
  copy.controller!.enqueue(chunk as Uint8Array<ArrayBuffer>);
}
