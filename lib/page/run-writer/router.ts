import type { Frame } from '../framing/frame';
import { createFramer, framingFor, type Framer } from '../framing/framer';
import type { Link, Listener, Protocol } from '../protocols/protocol';
import { LIMITS } from '../../model/limits';
import { createCollapser } from './collapse';
import { isStreamType, TRIAL, type Host, type Router } from '../network/connection';

interface Seat {
  protocol: string;
  listener?: Listener;
}

/** Offers each connection to every decoder, until one claims it. */
export function createRouter(protocols: Protocol[], host: Host): Router {
  const { now, fault } = host;
  const decoders = protocols.map(({ id, watch }) => ({ id, offer: watch(host.pageSession) }));
  /** Set while a chunk is being cut up: its frames came together, and reading the clock costs more than a frame does. */
  let chunkAt: number | undefined;
  const collapse = createCollapser(() => chunkAt ?? now());

  return ({ via, url, method, header = () => undefined }) => {
    const openedAt = now();
    const sessions = new Set<string>();
    let seats: Seat[] = [];
    let owner: (Seat & { link: Link }) | undefined;
    let makeFramer: (() => Framer) | undefined;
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
          if (collapsed) host.signal({ ...collapsed, protocol: seat.protocol, session });
        },
        claim() {
          if (owner) return;
          owner = Object.assign(seat, { link });
          seats = [seat];
          host.notice({ notice: 'recognised', protocol: seat.protocol });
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
      if (!seat.listener && seats.at(-1) === seat) seats.pop();
      if (owner) break;
    }
    if (seats.length === 0) return undefined;

    /** A POST that is answered by a stream is how most chats look, so the popup can say that this one was not understood. */
    function noticeIfUnread(): void {
      if (!isStream || method !== 'POST' || isNoticed || owner || seats.length > 0) return;
      isNoticed = true;
      host.notice({ notice: 'unrecognised' });
    }

    return {
      get isWanted() {
        return seats.length > 0;
      },
      get isClaimed() {
        return owner !== undefined;
      },
      get wantsSent() {
        return seats.some(({ listener }) => listener?.sent);
      },
      sent: (frame) => tell((listener) => listener.sent?.(frame)),
      head(head) {
        tell((listener) => listener.head?.(head));
        const framing = owner?.listener?.framing ?? framingFor(head.type);
        isStream = isStreamType(head.type);
        if (!framing && !owner) seats = [];
        noticeIfUnread();
        if (!framing || !seats.some(({ listener }) => listener?.received)) return;
        const sink = {
          frame: received,
          keepalive: () => owner?.link.keepalive(),
          oversize: () => host.notice({ notice: 'oversize' }),
        };
        // Most responses are parsed whole by the page, and never need one.
        makeFramer = () => createFramer(framing, sink, LIMITS.frame, owner?.listener?.deltas);
      },
      chunk(chunk) {
        chunkAt = now();
        if (seats.length > 0) (framer ??= makeFramer?.())?.feed(chunk);
        chunkAt = undefined;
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
