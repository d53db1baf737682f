import type { Descriptor } from '../../model/descriptor';
import type { Frame } from '../framing/frame';
import type { Framing } from '../framing/framer';
import type { Signal } from '../../model/signal';

/**
 * A decoder for one wire protocol. It uses no DOM, extension API or clock, so the same code runs in the page, in tests
 * and in `replay`. It may trust shapes: a throw costs one frame, and every signal is validated after it leaves the page.
 */
export interface Protocol extends Descriptor {
  /**
   * Called once for a page, to hold what its connections share. `pageSession` is an id for this page load, for
   * protocols with no session id. The result is offered every connection, and listens to those that may be its own.
   */
  watch(pageSession: string): (link: Link) => Listener | undefined;
}

/** `event` is the DOM event by which a page announces its own state. */
export type Via = 'fetch' | 'xhr' | 'eventsource' | 'websocket' | 'datachannel' | 'event';

/** One connection, as a decoder sees it. */
export interface Link {
  readonly via: Via;
  /** For a data channel or an event, the page's own address. */
  readonly url: URL;
  /** In upper case. For a data channel, its label. */
  readonly method: string;
  /** A request header. Requests carry keys: read only what names the protocol. */
  header(name: string): string | undefined;
  /** Milliseconds since the connection opened, for the `agoMs` of a prompt that was recognised late. */
  age(): number;
  /** States a fact about a session, and claims the connection. */
  emit(session: string, signal: Signal): void;
  /** Takes the connection from all other decoders. One that nobody claims is let go after a trial. */
  claim(): void;
  /** Stops listening. Do it early: once nobody listens, the connection costs nothing. */
  release(): void;
  /** Says `lost` for every session that this connection spoke of. */
  lose(): void;
  /** Passes the protocol's own heartbeat on to those sessions. SSE comments need no call. */
  keepalive(): void;
}

export interface Head {
  status: number;
  /** The content type, in lower case. */
  type: string;
  header(name: string): string | undefined;
}

/**
 * The server `ended` it, the page `aborted` it, the network `failed`, or the page's own time limit ran out (`timeout`).
 * `unfollowed` means that the page handed the body to something whose reads cannot be seen, such as a worker.
 */
export type Closing = 'ended' | 'aborted' | 'failed' | 'timeout' | 'unfollowed';

export interface Listener {
  /** A request's body, always before its `head`; or an outgoing message. Forms and files are not passed on. */
  sent?(frame: Frame): void;
  head?(head: Head): void;
  /** The response is observed as the page reads it, so a body that it never reads gives no frames and no `closed`. */
  received?(frame: Frame): void;
  /** By default, the closing of a socket or a stream that was being `received` is `link.lose()`. */
  closed?(how: Closing): void;
  /** Overrides the content type's framing, once the connection is claimed. Read after `head`. */
  framing?: Framing;
  /** How SSE events begin that say nothing new when they follow their like. Once it is claimed, those may be left out. */
  deltas?: string[];
}

export const REASONING: Signal = { type: 'phase', phase: 'reasoning' };
export const OUTPUT: Signal = { type: 'phase', phase: 'output' };
export const BEAT: Signal = { type: 'beat' };

/** The response ended with calls for the page to run. It need never answer them, so the wait has a limit. */
export const PAGE_HAS_THE_TURN = { type: 'pause', forMs: 120_000 } satisfies Signal;

export function isPost({ via, method }: Link): boolean {
  return method === 'POST' && (via === 'fetch' || via === 'xhr');
}

/** What the closing of a run's own response means when no frame ended the run. */
export function cutShort(how: Closing): Signal {
  if (how === 'failed') return { type: 'lost' };
  return { type: 'end', outcome: how === 'aborted' ? 'stopped' : how === 'timeout' ? 'failed' : 'unknown' };
}
