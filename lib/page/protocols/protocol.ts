import type { Descriptor } from '../../model/descriptor';
import type { Frame } from '../framing/frame';
import type { Framing } from '../framing/framer';
import type { Evidence } from '../../model/signal';
import type { RunWriter } from '../run-writer/writer';

export type { RunWriter };

/**
 * A decoder for one wire protocol. It uses no DOM, extension API or clock, so the same code runs in the page, in tests
 * and in `replay`. It may trust shapes: a throw costs one frame, and every signal is validated after it leaves the page.
 */
export interface Protocol extends Descriptor {
  /**
   * Called once for a page, to hold what its connections share. `pageSession` is an id for this page load, for
   * protocols with no session id. The result is offered every connection, and listens to those that may be its own.
   */
  watch(pageSession: string, page: PageState): (link: Link) => Listener | undefined;
}

/** For what a page keeps to itself and never sends. */
export interface PageState {
  address(): string;
  /** An item of `localStorage`. */
  stored(key: string): string | undefined;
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
  /** The writer for a session's runs. Writing anything claims the connection. */
  run(session: string, evidence?: Evidence): RunWriter;
  /** The writers of all the sessions in which this protocol has a run open. */
  runs(): RunWriter[];
  /** This connection tells of every session. When it closes, all lose contact, and the next such one brings it back. */
  followAll(): void;
  /** Takes the connection from all other decoders. One that nobody claims is let go after a trial. */
  claim(): void;
  /** Stops listening. Do it early: once nobody listens, the connection costs nothing. */
  release(): void;
  /** Passes the protocol's own heartbeat on to the runs that depend on this connection. SSE comments need no call. */
  keepalive(): void;
  /** Counts a kind of event that the decoder does not know, which is how a new release of a harness shows. */
  unknown(type: unknown): void;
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

/** The run writer deals with an error status and with the connection's end. A decoder adds only what its wire means by them. */
export interface Listener {
  /** A request's body, always before its `head`; or an outgoing message. Forms and files are not passed on. */
  sent?(frame: Frame): void;
  head?(head: Head): void;
  /** Called in place of `head` for a status of 400 or more. Nothing follows it. */
  rejected?(head: Head): void;
  received?(frame: Frame): void;
  closed?(how: Closing): void;
  /** Overrides the content type's framing, once the connection is claimed. Read after `head`. */
  framing?: Framing;
  /** How SSE events begin that say nothing new when they follow their like. Once it is claimed, those may be left out. */
  deltas?: string[];
  needsDeltas?(): boolean;
}

export function isPost({ via, method }: Link): boolean {
  return method === 'POST' && (via === 'fetch' || via === 'xhr');
}
