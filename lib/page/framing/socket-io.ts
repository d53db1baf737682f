// socket.io v3 and later, over WebSocket or long polling: https://socket.io/docs/v4/socket-io-protocol/
import type { Facts } from '../decoding/facts';
import type { Link, Listener } from '../protocols/protocol';
import type { Frame } from './frame';
import { parseJson, type Loose } from '../../model/json';

/** One socket.io message. Its JSON is parsed only if `data` is called, so a token can be told by `name` or `text`. */
export interface Packet {
  type: 'connect' | 'event' | 'ack';
  /** An event's name. */
  name?: string;
  /** Shared by an event that wants a reply and the `ack` that is the reply. */
  id?: string;
  /** The JSON, unparsed. */
  text: string;
  /** The first argument of an event or an ack, or the payload of a `connect`. */
  data<T>(): Loose<T> | undefined;
}

export interface SocketListener {
  sent?(packet: Packet): Facts;
  received?(packet: Packet): Facts;
  /** The server's heartbeat. */
  pinged?(): Facts;
  /** The socket is gone. This may be said more than once. */
  dropped?(): Facts;
  /** As a listener's. It is used only on a WebSocket, since one poll may hold other packets behind a token. */
  tokens?: Listener['tokens'];
}

/** The kind of packet, its count of binary attachments, its namespace, its id, and an event's name. */
const HEADER = /^4([02356])(?:\d+-)?(?:\/[^,]*,)?(\d+)?(?=$|\{|\[(?:\s*"([^"\\]*)")?)/;

/**
 * Listens to a connection if it is socket.io's. With long polling each request is a connection of its own, and a socket
 * can move from polling to a WebSocket, so keep state in `decoder` and not here.
 */
export function socketIo({ via, url }: Link, listener: SocketListener): Listener | undefined {
  if (!url.searchParams.has('EIO')) return undefined;
  /** A WebSocket that only tries to take over from polling can fail with no harm. */
  let isCarrier = via !== 'websocket' || !url.searchParams.has('sid');

  function* read({ bytes, text }: Frame, side: 'sent' | 'received'): Iterable<Facts> {
    for (const raw of bytes ? [] : text.split('\x1e')) {
      const packet = packetOf(raw);
      if (packet) yield listener[side]?.(packet);
      else if (raw === '2') yield listener.pinged?.();
      else if (raw === '5') isCarrier = true;
      else if (/^(1$|41)/.test(raw)) yield listener.dropped?.();
    }
  }

  return {
    tokens: via === 'websocket' ? listener.tokens : undefined,
    sent: (frame) => read(frame, 'sent'),
    received: (frame) => read(frame, 'received'),
    rejected: () => listener.dropped?.(),
    closed: (how) => (via === 'websocket' ? isCarrier : how === 'failed' || how === 'timeout') && listener.dropped?.(),
  };
}

function packetOf(raw: string): Packet | undefined {
  const [header, kind, id, name] = HEADER.exec(raw) ?? [];
  if (!header) return undefined;
  const type = kind === '0' ? 'connect' : kind === '2' || kind === '5' ? 'event' : 'ack';
  const text = raw.slice(header.length);
  function data<T>(): Loose<T> | undefined {
    const value = parseJson<unknown[]>(text);
    return ((type === 'connect' ? value : value?.[type === 'event' ? 1 : 0]) ?? undefined) as Loose<T> | undefined;
  }
  return { type, name: type === 'event' ? name : undefined, id, text, data };
}
