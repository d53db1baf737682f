// Passing a chunk through a second stream costs more than decoding it. So when a page simply reads one chunk after
// another, its reads are answered here. On any other event a waiting read goes to the stream after all.
import { afterCall, aroundCall } from './wrap';

type Read = () => Promise<unknown>;

/** By stream, until it has had a reader, and then by that reader. */
const shortcuts = new WeakMap<object, Shortcut>();

export class Shortcut {
  /** How many of the page's reads the stream has yet to answer. */
  owed = 0;
  #answer: ((result: unknown) => void) | undefined;
  #read: Read | undefined;
  readonly #isNext: () => boolean;

  /** `isNext` tells whether the page's next bytes will be the next chunk to arrive. */
  constructor(stream: ReadableStream, isNext: () => boolean) {
    this.#isNext = isNext;
    shortcuts.set(stream, this);
  }

  read(native: Read): Promise<unknown> {
    this.leave();
    if (this.owed === 0 && this.#isNext()) {
      this.#read = native;
      return new Promise((resolve) => (this.#answer = resolve));
    }
    this.owed++;
    return native();
  }

  /** Returns whether a read was waiting. */
  give(result: unknown): boolean {
    const answer = this.#answer;
    this.#answer = undefined;
    answer?.(result);
    return !!answer;
  }

  /** Passes a waiting read on to the stream. */
  leave(): void {
    const answer = this.#answer;
    if (!answer) return;
    this.#answer = undefined;
    this.owed++;
    answer(this.#read!());
  }
}

const { Promise } = globalThis;

export function tapReaders(): void {
  afterCall(ReadableStream.prototype, 'getReader', (stream, _, reader: object) => {
    const shortcut = shortcuts.get(stream);
    if (shortcuts.delete(stream)) shortcuts.set(reader, shortcut!);
  });
  const { prototype } = ReadableStreamDefaultReader;
  aroundCall<object, Promise<unknown>>(prototype, 'read', (call, self) => shortcuts.get(self)?.read(call) ?? call());
  aroundCall(prototype, 'releaseLock', (call, self) => (shortcuts.get(self)?.leave(), shortcuts.delete(self), call()));
}
