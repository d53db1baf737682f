// A hidden page's timers may run once a minute, so a page that waits between reads falls far behind its own stream.
// We read the body as it arrives, and the page reads the same bytes from a stream of ours, at its own pace.
import { MOST_AHEAD, type Branch } from './branch';
import { quietly } from './wrap';

/** Holding a chunk costs about this much even if it is one byte long. */
const CHUNK_COST = 200;
/** The most that one read of the page's is given, as in Chrome. */
const MOST_AT_ONCE = 2 << 20;
/** A read that takes this long has waited for the network, and not just for the page's own work: no backlog is left. */
const CAUGHT_UP_MS = 1000;
/** Firefox lets a page read what arrived before a network failure. Chrome discards it. */
const READS_UP_TO_FAILURE = import.meta.env.FIREFOX;

/**
 * Takes over a body, and gives a byte stream to stand in for it. A clone would be simpler, but it keeps the connection
 * open after the page has cancelled, and buffers without limit.
 */
export class ReadAhead {
  readonly stream: ReadableStream<Uint8Array>;
  /** No more will arrive. */
  isDone = false;
  /** Why the body did not arrive whole. */
  failure?: { reason: unknown };
  readonly #branch: Branch;
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;
  #controller!: ReadableByteStreamController;
  #held: Uint8Array[] = [];
  #cost = 0;
  #isPageWaiting = false;
  #isReading = false;
  /** The buffer was full, so the browser has been holding bytes that we have not heard. */
  #isLate = false;

  constructor(source: ReadableStream<Uint8Array>, branch: Branch) {
    this.#branch = branch;
    this.#reader = source.getReader();
    // The page may have put a polyfill in the global's place.
    this.stream = new (source.constructor as typeof ReadableStream)({
      type: 'bytes',
      start: (controller) => void (this.#controller = controller),
      pull: () => {
        this.#isPageWaiting = true;
        this.#deliver();
        void this.#read();
      },
      cancel: (reason) => {
        this.#stop();
        quietly(() => branch.close('aborted'));
        return this.failure ? undefined : this.#reader.cancel(reason);
      },
    });
    branch.request.signal?.addEventListener('abort', this.#onAbort);
    if (!READS_UP_TO_FAILURE) this.#reader.closed.catch(this.#onFailure);
    void this.#read();
  }

  async #read(): Promise<void> {
    if (this.#isReading) return;
    this.#isReading = true;
    try {
      while (!this.isDone && (this.#isPageWaiting || this.#cost < this.#branch.room)) {
        const lateUntil = this.#isLate ? Date.now() + CAUGHT_UP_MS : 0;
        const { done, value } = await this.#reader.read();
        this.#isLate &&= Date.now() < lateUntil;
        if (this.isDone) break;
        this.isDone = done;
        if (value?.length) {
          this.#held.push(value);
          this.#cost += costOf(value);
        }
        quietly(() => (done ? this.#branch.close('ended', this.#isLate) : this.#branch.chunk(value, this.#isLate)));
        this.#deliver();
        this.#isLate ||= this.#cost >= MOST_AHEAD;
      }
    } catch (reason) {
      this.#onFailure(reason);
    }
    this.#isReading = false;
  }

  #deliver(): void {
    if (this.#isPageWaiting && this.#held.length > 0) {
      this.#isPageWaiting = false;
      // Many chunks at once, as the browser does: a page that reads once a minute must not get one token for it.
      this.#controller.enqueue(joined(this.#take()));
    }
    if (this.isDone && this.#held.length === 0) this.#end();
  }

  #end(): void {
    this.#stop();
    if (this.failure) return this.#controller.error(this.failure.reason);
    // It throws if the page has cancelled.
    quietly(() => {
      this.#controller.close();
      this.#controller.byobRequest?.respond(0);
    });
  }

  #take(): Uint8Array[] {
    let [count, bytes] = [0, 0];
    for (const chunk of this.#held) {
      if (bytes >= MOST_AT_ONCE) break;
      count++;
      bytes += chunk.length;
      this.#cost -= costOf(chunk);
    }
    return this.#held.splice(0, count);
  }

  #stop(): void {
    this.isDone = true;
    this.#held = [];
    this.#branch.request.signal?.removeEventListener('abort', this.#onAbort);
  }

  /** An abort discards what has arrived and not been read, even if that is the whole body. */
  readonly #onAbort = (): void => {
    this.failure = { reason: this.#branch.request.signal!.reason };
    this.#end();
  };

  readonly #onFailure = (reason: unknown): void => {
    this.failure ??= { reason };
    this.isDone = true;
    quietly(() => this.#branch.fail(reason));
    if (READS_UP_TO_FAILURE) this.#deliver();
    else this.#end();
  };
}

const costOf = ({ length }: Uint8Array): number => Math.max(length, CHUNK_COST);

/** Always a copy: a byte stream detaches what it is given, and a decoder may have kept the original. */
function joined(chunks: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(chunks.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}
