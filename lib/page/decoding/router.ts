import { Tracker } from '../../model/fold/tracker';
import { TRAFFIC_LIMITS } from '../../model/limits';
import type { Frame } from '../framing/frame';
import { createFramer, framingFor, type Framer } from '../framing/framer';
import { isStreamType, TRIAL, type Host, type Router } from '../network/connection';
import type { Link, PageState, Protocol } from '../protocols/protocol';
import { Channel } from './channel';
import { countDoubts } from './doubts';
import { KEEPALIVE } from './facts';
import { Outlet } from './outlet';

export interface Decoders extends Router {
  /** Says again what is open in each run, for a listener that may have missed some of it. */
  restate(): void;
}

/** A decoder that is listening to a connection. */
interface Candidate {
  protocol: string;
  channel: Channel;
}

/** Offers each connection to every decoder, until one claims it. */
export function createRouter(
  protocols: Protocol[],
  host: Host,
  page: Omit<PageState, 'session'>,
  trial = TRIAL,
): Decoders {
  /** Set while a chunk is being cut up: its frames came together, and reading the clock costs more than a frame does. */
  let chunkAt: number | undefined;
  /** Set while a chunk that was read late is being cut up. */
  let late: { late: true } | undefined;
  let replies = 0;
  const now = (): number => chunkAt ?? host.now();
  const doubts = countDoubts(host);
  // The tab's own tracker starts afresh when the site is turned on again, or the extension is updated. This one goes on.
  const tracker = new Tracker(host.pageSession);
  tracker.resume([]);
  const decoders = protocols.map(({ id: protocol, decoder }) => ({
    protocol,
    offer: decoder({ ...page, session: host.pageSession }),
    outlet: new Outlet((signal) => {
      host.signal({ ...signal, ...late });
      tracker.take(signal, now());
    }),
  }));

  const route: Router = ({ via, url, method, header = () => undefined }) => {
    const openedAt = now();
    const link: Link = { via, url, method, header, age: () => Math.max(0, now() - openedAt) };
    let candidates: Candidate[] = [];
    let owner: Candidate | undefined;
    let makeFramer: (() => Framer) | undefined;
    let framer: Framer | undefined;
    let isStream = false;
    let isNoticed = false;
    let frames = 0;
    let size = 0;

    function claim(channel: Channel): void {
      if (owner || !(owner = candidates.find((each) => each.channel === channel))) return;
      candidates = [owner];
      host.notice({ notice: 'recognised', protocol: owner.protocol });
    }

    /** A decoder's fault costs one frame. It counts only on a connection that is the decoder's own. */
    function tell(deliver: (channel: Channel) => void, among = candidates): void {
      for (const candidate of among) {
        try {
          if (!owner || owner === candidate) deliver(candidate.channel);
        } catch (error) {
          host.fault?.(error);
          if (owner === candidate) doubts.error(candidate.protocol);
        }
      }
    }

    function received(frame: Frame): void {
      tell((channel) => channel.received(frame));
      if (!owner && via !== 'datachannel' && via !== 'event' && ++frames > trial.frames) candidates = [];
    }

    for (const { protocol, offer, outlet } of decoders) {
      let listener;
      try {
        listener = offer(link);
      } catch (error) {
        host.fault?.(error);
      }
      if (!listener) continue;
      const channel = new Channel(listener, {
        now,
        claim,
        nextId: () => `r${replies++}`,
        send: (signal) => outlet.send({ ...signal, protocol }, now()),
        release: (own) => void (candidates = candidates.filter((each) => each.channel !== own)),
        unknown: (type) => doubts.unknown(protocol, type),
      });
      candidates.push({ protocol, channel });
      if (listener.opened) tell((own) => own.tell(own.listener.opened!()), candidates.slice(-1));
      if (owner) break;
    }
    if (candidates.length === 0) return undefined;

    /** A POST that is answered by a stream is how most chats look, so the popup can say that this one was not understood. */
    function noticeIfUnread(): void {
      if (!isStream || method !== 'POST' || isNoticed || owner || candidates.length > 0) return;
      isNoticed = true;
      host.notice({ notice: 'unrecognised' });
    }

    return {
      get isWanted() {
        return candidates.length > 0;
      },
      get isClaimed() {
        return owner !== undefined;
      },
      get wantsSent() {
        return candidates.some(({ channel }) => channel.listener.sent);
      },
      sent: (frame) => tell((channel) => channel.tell(channel.listener.sent?.(frame))),
      head(head) {
        if (head.status >= 400) {
          tell((channel) => channel.rejected(head));
          candidates = [];
          return;
        }
        tell((channel) => channel.tell(channel.listener.head?.(head)));
        const framing = owner?.channel.listener.framing ?? framingFor(head.type);
        isStream = isStreamType(head.type);
        if (!framing && !owner) candidates = [];
        noticeIfUnread();
        if (!framing || !candidates.some(({ channel }) => channel.listener.received)) return;
        const sink = {
          frame: received,
          keepalive: () => owner && tell((channel) => channel.tell(KEEPALIVE)),
          needsDeltas: () => owner!.channel.needsToken(),
          oversize: () => host.notice({ notice: 'oversize' }),
        };
        // Most responses are parsed whole by the page, and never need one.
        makeFramer = () => {
          const tokens = owner?.channel.listener.tokens;
          return createFramer(framing, sink, TRAFFIC_LIMITS.frame, Array.isArray(tokens) ? tokens : undefined);
        };
      },
      chunk(chunk, isLate) {
        late = isLate ? { late: true } : undefined;
        chunkAt = host.now();
        if (candidates.length > 0) (framer ??= makeFramer?.())?.feed(chunk);
        chunkAt = late = undefined;
        if (!owner && (size += chunk.length) > trial.size) candidates = [];
        if (candidates.length === 0) framer = undefined;
        noticeIfUnread();
      },
      received,
      close(how, isLate) {
        late = isLate ? { late: true } : undefined;
        if (how === 'ended') framer?.flush();
        tell((channel) => channel.closed(how));
        late = undefined;
        candidates = [];
        framer = undefined;
        noticeIfUnread();
      },
    };
  };

  return Object.assign(route, { restate: () => tracker.states(now()).forEach(host.signal) });
}
