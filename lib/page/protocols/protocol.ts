import type { Descriptor } from '../../model/descriptor';
import type { Closing } from '../../model/signal';
import type { Facts } from '../decoding/facts';
import type { Frame } from '../framing/frame';
import type { Framing } from '../framing/framer';

export type { Closing };

/**
 * One wire protocol. Its decoder returns facts, and can ask nothing about a run. It uses no DOM, extension API or timer,
 * so the same code runs in the page, in tests and in `replay`. It may trust shapes: a throw costs one frame, and every
 * fact is validated after it leaves the page.
 */
export interface Protocol extends Descriptor {
  /** Called once for a page. The result is offered every connection, and listens to those that may be its own. */
  decoder(page: PageState): (link: Link) => Listener | undefined;
}

/** For what a page keeps to itself and never sends. */
export interface PageState {
  /** An id for this page load, for protocols with no session id. */
  session: string;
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
}

export interface Head {
  status: number;
  /** The content type, in lower case. */
  type: string;
  header(name: string): string | undefined;
}

/** A connection's role decides what an error status and its end mean. A decoder adds only what its wire means by them. */
export interface Listener {
  opened?(): Facts;
  /** A request's body, always before its `head`; or an outgoing message. Forms and files are not passed on. */
  sent?(frame: Frame): Facts;
  head?(head: Head): Facts;
  /** Called in place of `head` for a status of 400 or more. Nothing follows it. */
  rejected?(head: Head): Facts;
  received?(frame: Frame): Facts;
  closed?(how: Closing): Facts;
  /** Overrides the content type's framing, once the connection is claimed. Read after `head`. */
  framing?: Framing;
  /**
   * The frames that are tokens, by how they begin or by a pattern. One that follows its like may be left out. Two are
   * alike if the pattern's groups are. Where sessions share a connection, name one of the groups `session`. Where neither
   * will do, give a function that names a token's kind.
   */
  tokens?: string[] | RegExp | ((text: string, event?: string) => string | undefined);
}

export function isPost({ via, method }: Link): boolean {
  return method === 'POST' && (via === 'fetch' || via === 'xhr');
}
