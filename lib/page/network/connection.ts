// How the wrappers hand traffic on. A tap outlives updates of the extension, so these shapes must stay.
import { Frame } from '../framing/frame';
import type { Closing, Head, Via } from '../protocols/protocol';
import type { Addressed } from '../../model/signal';

export interface Opening {
  via: Via;
  url: URL;
  /** The path, where it can be told without making `url`. */
  path?: string;
  method: string;
  header?(name: string): string | undefined;
}

/** A connection that someone listens to, as a tap feeds it. No method throws. */
export interface Connection {
  /** False once nobody listens, or it has closed. */
  readonly isWanted: boolean;
  /** A decoder has taken it for an agent's, or the decoders have yet to come. A stream is then read ahead of the page. */
  readonly isClaimed: boolean;
  readonly wantsSent: boolean;
  sent(frame: Frame): void;
  head(head: Head): void;
  /** A piece of the response body, to be framed, and copied if it is kept. `isLate` means that it may have arrived long ago. */
  chunk(chunk: string | Uint8Array, isLate?: boolean): void;
  /** A message that needs no framing. */
  received(frame: Frame): void;
  close(how: Closing, isLate?: boolean): void;
}

/** Offers a connection. `undefined` means that nobody wants it. */
export type Router = (opening: Opening) => Connection | undefined;

/** What the page has to say about traffic that gave no signal. A `match` asks for the decoders. */
export type Notice =
  | { notice: 'recognised'; protocol: string }
  | { notice: 'unknown'; protocol: string; type: string; count: number }
  | { notice: 'error'; protocol: string; count: number }
  | { notice: 'match' | 'unrecognised' | 'oversize' };

/** What the decoders are given of the page. */
export interface Host {
  pageSession: string;
  now(): number;
  signal(signal: Addressed): void;
  notice(notice: Notice): void;
  /** Hears what a decoder threw. In a page, nobody does. */
  fault?(error: unknown): void;
}

/** How much of a connection is read before it is let go unclaimed. A data channel may say nothing of tools for long. */
export const TRIAL = { frames: 500, size: 2_000_000 };

/** How a request closes when the page aborts it for this reason. `AbortSignal.timeout` gives a TimeoutError. */
export function closingFor(reason: unknown): Closing {
  return (reason as Partial<Error> | undefined)?.name === 'TimeoutError' ? 'timeout' : 'aborted';
}

export function isStreamType(type: string): boolean {
  return /event-stream|ndjson|jsonl/.test(type);
}

/** The frame for what a page sends or a socket delivers, unless it is a form, a file or a stream. */
export function frameOf(data: unknown, name?: string): Frame | undefined {
  const chunk = chunkOf(data);
  return chunk === undefined ? undefined : new Frame(chunk, name);
}

export function chunkOf(data: unknown): string | Uint8Array | undefined {
  if (typeof data === 'string' || data instanceof Uint8Array) return data;
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return data instanceof ArrayBuffer ? new Uint8Array(data) : undefined;
}
