import { Frame } from '../framing/frame';
import type { Closing } from '../protocols/protocol';
import { isPageFull } from './backlog';
import { chunkOf, closingFor, type Connection } from './connection';

/** The most bytes held for one body of a page that is behind: over half an hour of a model's tokens. */
export const MOST_AHEAD = 32_000_000;
/** What any body may hold. It is enough for a decoder to tell whether a stream is its own. */
export const LEAST_AHEAD = 64_000;

/** How much may be held for an agent's stream now. */
export const mostAhead = (): number => (isPageFull() ? LEAST_AHEAD : MOST_AHEAD);

/** A fetch whose response someone listens to. */
export interface WatchedRequest {
  connection: Connection;
  signal?: AbortSignal | null;
  /** Whether the page's traffic has matched an agent's patterns. Until it has, nothing is read ahead. */
  hasMatch(): boolean;
}

interface Progress {
  /** How many bytes, or characters, have been passed on. */
  passed: number;
  isText?: boolean;
  branches: number;
}

/** One copy of a response's body. `clone` makes more, and each chunk is passed on once, from whichever is read first. */
export class Branch {
  #read = 0;
  #isGone = false;

  constructor(
    readonly request: WatchedRequest,
    private readonly shared: Progress = { passed: 0, branches: 0 },
  ) {
    shared.branches++;
  }

  get isWanted(): boolean {
    return this.request.connection.isWanted;
  }

  /** How many bytes may be read before the page asks for them. */
  get room(): number {
    const { connection, hasMatch } = this.request;
    if (!connection.isWanted || !hasMatch()) return 0;
    return connection.isClaimed ? mostAhead() : LEAST_AHEAD;
  }

  clone(): Branch {
    return new Branch(this.request, this.shared);
  }

  chunk(data: unknown, isLate?: boolean): void {
    const { shared } = this;
    const chunk = chunkOf(data);
    if (chunk === undefined || (shared.isText ??= typeof chunk === 'string') !== (typeof chunk === 'string')) return;
    const seen = shared.passed - this.#read;
    this.#read += chunk.length;
    if (seen >= chunk.length) return;
    shared.passed = this.#read;
    this.request.connection.chunk(seen > 0 ? chunk.slice(seen) : chunk, isLate);
  }

  /** The page parsed the whole body as JSON. */
  value(value: unknown): void {
    if (this.shared.passed === 0) this.request.connection.received(Frame.ofValue(value));
    this.close('ended');
  }

  close(how: Closing, isLate?: boolean): void {
    // The connection outlives a copy that is given up while the page has another.
    if (how === 'aborted' || how === 'unfollowed') {
      if (!this.#isGone) this.shared.branches--;
      this.#isGone = true;
      if (this.shared.branches > 0) return;
    }
    this.request.connection.close(how, isLate);
  }

  /** Fetch reports a network failure as a TypeError. Any other reason is the page's own doing. */
  fail(reason: unknown): void {
    this.close(reason instanceof TypeError ? 'failed' : closingFor(reason));
  }
}
