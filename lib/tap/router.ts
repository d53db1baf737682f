import { Frame } from '../framing/frame';
import { createFramer, framingFor, type Framer } from '../framing/framer';
import type { Closing, Head, Link, Listener, Protocol, Via } from '../protocols/protocol';
import { LIMITS } from '../run/limits';
import type { Addressed } from '../run/signal';
import { createCollapser } from './collapse';

/** What the page has to say about traffic that gave no signal. */
export type Notice = { notice: 'recognised'; protocol: string } | { notice: 'unrecognised' | 'oversize' };

export interface Opening {
  via: Via;
  url: URL;
  method: string;
  header?(name: string): string | undefined;
}

/** A connection that some decoder listens to, as a tap feeds it. No method throws. */
export interface Connection {
  /** False once nobody listens, or it has closed. */
  readonly isWanted: boolean;
  readonly wantsSent: boolean;
  /** The EventSource events to listen for. */
  readonly events: string[];
  sent(frame: Frame): void;
  head(head: Head): void;
  /** A piece of the response body, to be framed. */
  chunk(chunk: string | Uint8Array): void;
  /** A message that needs no framing. */
  received(frame: Frame): void;
  close(how: Closing): void;
}

/** Offers a connection to the decoders. `undefined` means that none wants it. */
export type Router = (opening: Opening) => Connection | undefined;

export interface RouterOptions {
  protocols: Protocol[];
  pageSession: string;
  now(): number;
  signal(signal: Addressed): void;
  notice(notice: Notice): void;
  /** Hears what a decoder threw. In a page, nobody does. */
  fault?(error: unknown): void;
}

/** How much of a connection is read before it is let go unclaimed. A data channel may say nothing of tools for long. */
const TRIAL = { frames: 500, size: 2_000_000 };

interface Seat {
  protocol: string;
  listener?: Listener;
}

export function createRouter(options: RouterOptions): Router {
  const { now, fault } = options;
  const decoders = options.protocols.map(({ id, watch }) => ({ id, offer: watch(options.pageSession) }));
  const collapse = createCollapser(now);

  return ({ via, url, method, header = () => undefined }) => {
    const openedAt = now();
    const sessions = new Set<string>();
    let seats: Seat[] = [];
    let owner: (Seat & { link: Link }) | undefined;
    let framer: Framer | undefined;
    let isStream = false;
    let isNoticed = false;
    let frames = 0;
    let size = 0;

    function linkFor(seat: Seat): Link {
      const link: Link = {
        via,
        url,
        method,
        header,
        age: () => Math.max(0, now() - openedAt),
        emit(session, signal) {
          link.claim();
          if (sessions.size < LIMITS.sessionsInTab) sessions.add(session);
          const collapsed = collapse(session, signal);
          if (collapsed) options.signal({ ...collapsed, protocol: seat.protocol, session });
        },
        claim() {
          if (owner) return;
          owner = Object.assign(seat, { link });
          seats = [seat];
          options.notice({ notice: 'recognised', protocol: seat.protocol });
        },
        release: () => void (seats = seats.filter((other) => other !== seat)),
        lose: () => sessions.forEach((session) => link.emit(session, { type: 'lost' })),
        keepalive: () => sessions.forEach((session) => link.emit(session, { type: 'beat', keepalive: true })),
      };
      return link;
    }

    function tell(deliver: (listener: Listener) => void): void {
      for (const seat of seats) {
        try {
          if (seat.listener && (!owner || owner === seat)) deliver(seat.listener);
        } catch (error) {
          fault?.(error);
        }
      }
    }

    function received(frame: Frame): void {
      tell((listener) => listener.received?.(frame));
      if (!owner && via !== 'datachannel' && via !== 'event' && ++frames > TRIAL.frames) seats = [];
    }

    for (const { id, offer } of decoders) {
      const seat: Seat = { protocol: id };
      seats.push(seat);
      try {
        seat.listener = offer(linkFor(seat));
      } catch (error) {
        fault?.(error);
      }
      if (!seat.listener) seats = seats.filter((other) => other !== seat);
      if (owner) break;
    }
    if (seats.length === 0) return undefined;

    /** A POST that is answered by a stream is how most chats look, so the popup can say that this one was not understood. */
    function noticeIfUnread(): void {
      if (!isStream || method !== 'POST' || isNoticed || owner || seats.length > 0) return;
      isNoticed = true;
      options.notice({ notice: 'unrecognised' });
    }

    return {
      get isWanted() {
        return seats.length > 0;
      },
      get wantsSent() {
        return seats.some(({ listener }) => listener?.sent);
      },
      get events() {
        return [...new Set(['message', ...seats.flatMap(({ listener }) => listener?.events ?? [])])];
      },
      sent: (frame) => tell((listener) => listener.sent?.(frame)),
      head(head) {
        tell((listener) => listener.head?.(head));
        const framing = owner?.listener?.framing ?? framingFor(head.type);
        isStream = /event-stream|ndjson|jsonl/.test(head.type);
        if (!framing && !owner) seats = [];
        noticeIfUnread();
        if (!framing || !seats.some(({ listener }) => listener?.received)) return;
        const sink = {
          frame: received,
          keepalive: () => owner?.link.keepalive(),
          oversize: () => options.notice({ notice: 'oversize' }),
        };
        framer = createFramer(framing, sink, LIMITS.frame);
      },
      chunk(chunk) {
        if (seats.length > 0) framer?.feed(chunk);
        if (!owner && (size += chunk.length) > TRIAL.size) seats = [];
        if (seats.length === 0) framer = undefined;
        noticeIfUnread();
      },
      received,
      close(how) {
        if (how === 'ended') framer?.flush();
        const isFinishedRequest = how === 'ended' && (via === 'fetch' || via === 'xhr') && !isStream;
        tell((listener) => {
          if (listener.closed) listener.closed(how);
          else if (listener.received && !isFinishedRequest) owner?.link.lose();
        });
        seats = [];
        framer = undefined;
        noticeIfUnread();
      },
    };
  };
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
