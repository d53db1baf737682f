import { Frame } from '../framing/frame';
import type { Closing } from '../protocols/protocol';
import { chunkOf, closingFor, type Connection } from './connection';

interface Body {
  connection: Connection;
  /** How many bytes, or characters, have been passed on. */
  passed: number;
  isText?: boolean;
  branches: number;
}

/** One way that the page can read a response body. `clone` and `tee` make more; each chunk is passed on once. */
export class Branch {
  #body: Body;
  #read = 0;
  #isCancelled = false;

  constructor(from: Connection | Branch) {
    this.#body = from instanceof Branch ? from.#body : { connection: from, passed: 0, branches: 0 };
    if (from instanceof Branch) this.#read = from.#read;
    this.#body.branches++;
  }

  get isWanted(): boolean {
    return this.#body.connection.isWanted;
  }

  chunk(data: unknown): void {
    const body = this.#body;
    const chunk = chunkOf(data);
    if (chunk === undefined || (body.isText ??= typeof chunk === 'string') !== (typeof chunk === 'string')) return;
    const seen = body.passed - this.#read;
    this.#read += chunk.length;
    if (seen >= chunk.length) return;
    body.passed = this.#read;
    body.connection.chunk(seen > 0 ? chunk.slice(seen) : chunk);
  }

  /** The page parsed the whole body as JSON. */
  value(value: unknown): void {
    if (this.#body.passed === 0) this.#body.connection.received(Frame.ofValue(value));
    this.close('ended');
  }

  close(how: Closing): void {
    const body = this.#body;
    if (how === 'aborted') {
      if (!this.#isCancelled) body.branches--;
      this.#isCancelled = true;
      if (body.branches > 0) return;
    }
    body.connection.close(how);
  }

  /** Fetch reports a network failure as a TypeError. Any other reason is the page's own doing. */
  fail(reason: unknown): void {
    this.close(reason instanceof TypeError ? 'failed' : closingFor(reason));
  }
}
