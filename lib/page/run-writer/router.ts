import { TRAFFIC_LIMITS } from '../../model/limits';
import type { Frame } from '../framing/frame';
import { createFramer, framingFor, type Framer } from '../framing/framer';
import { isStreamType, TRIAL, type Host, type Router } from '../network/connection';
import type { Listener, PageState, Protocol } from '../protocols/protocol';
import { countDoubts } from './doubts';
import { DecoderLink, type Hooks } from './link';
import { Sessions } from './transport';

/** While deltas are being left out, one still gets through this often, to show that the run is alive. */
const SAMPLE_MS = 250;

export interface Decoders extends Router {
  /** Says again what is open in each run, for a listener that may have missed some of it. */
  restate(): void;
}

/** A decoder that is listening to a connection. */
interface Candidate {
  link: DecoderLink;
  listener?: Listener;
}

/** Offers each connection to every decoder, until one claims it. */
export function createRouter(protocols: Protocol[], host: Host, page: PageState): Decoders {
  /** Set while a chunk is being cut up: its frames came together, and reading the clock costs more than a frame does. */
  let chunkAt: number | undefined;
  /** Set while a chunk that was read late is being cut up. */
  let late: { late: true } | undefined;
  let runs = 0;
  const now = (): number => chunkAt ?? host.now();
  const nextId = (): string => `~${host.pageSession}.${runs++}`;
  const doubts = countDoubts(host);
  const decoders = protocols.map(({ id: protocol, watch }) => ({
    protocol,
    offer: watch(host.pageSession, page),
    sessions: new Sessions({
      now,
      nextId,
      send: (session, signal) => host.signal({ ...signal, ...late, protocol, session }),
    }),
  }));

  const route: Router = (opening) => {
    const { via, method } = opening;
    const openedAt = now();
    let candidates: Candidate[] = [];
    let owner: Candidate | undefined;
    let makeFramer: (() => Framer) | undefined;
    let framer: Framer | undefined;
    let isStream = false;
    let isNoticed = false;
    let frames = 0;
    let size = 0;
    let frameAt = 0;

    const hooks: Hooks = {
      claim(link) {
        if (owner) return;
        owner = candidates.find((each) => each.link === link) ?? { link };
        candidates = [owner];
        host.notice({ notice: 'recognised', protocol: link.protocol });
      },
      release: (link) => void (candidates = candidates.filter((each) => each.link !== link)),
      unknown: (link, type) => doubts.unknown(link.protocol, type),
    };

    /** A decoder's fault costs one frame. It counts only on a connection that is the decoder's own. */
    function tell(deliver: (candidate: Candidate) => void): void {
      for (const candidate of candidates) {
        try {
          if (!owner || owner === candidate) deliver(candidate);
        } catch (error) {
          host.fault?.(error);
          if (owner === candidate) doubts.error(candidate.link.protocol);
        }
      }
    }

    function received(frame: Frame): void {
      frameAt = chunkAt ?? frameAt;
      tell(({ listener }) => listener?.received?.(frame));
      if (!owner && via !== 'datachannel' && via !== 'event' && ++frames > TRIAL.frames) candidates = [];
    }

    for (const { protocol, offer, sessions } of decoders) {
      const candidate: Candidate = { link: new DecoderLink(protocol, sessions, opening, openedAt, hooks) };
      candidates.push(candidate);
      try {
        candidate.listener = offer(candidate.link);
      } catch (error) {
        host.fault?.(error);
      }
      if (!candidate.listener && candidates.at(-1) === candidate) candidates.pop();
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
        return candidates.some(({ listener }) => listener?.sent);
      },
      sent: (frame) => tell(({ listener }) => listener?.sent?.(frame)),
      head(head) {
        if (head.status >= 400) {
          tell(({ link, listener }) => {
            listener?.rejected?.(head);
            link.rejected(head);
          });
          candidates = [];
          return;
        }
        tell(({ listener }) => listener?.head?.(head));
        const framing = owner?.listener?.framing ?? framingFor(head.type);
        isStream = isStreamType(head.type);
        if (!framing && !owner) candidates = [];
        noticeIfUnread();
        if (!framing || !candidates.some(({ listener }) => listener?.received)) return;
        const sink = {
          frame: received,
          keepalive: () => owner?.link.keepalive(),
          needsDeltas: () => Math.abs(now() - frameAt) >= SAMPLE_MS || !!owner?.listener?.needsDeltas?.(),
          oversize: () => host.notice({ notice: 'oversize' }),
        };
        // Most responses are parsed whole by the page, and never need one.
        makeFramer = () => createFramer(framing, sink, TRAFFIC_LIMITS.frame, owner?.listener?.deltas);
      },
      chunk(chunk, isLate) {
        late = isLate ? { late: true } : undefined;
        chunkAt = host.now();
        if (candidates.length > 0) (framer ??= makeFramer?.())?.feed(chunk);
        chunkAt = late = undefined;
        if (!owner && (size += chunk.length) > TRIAL.size) candidates = [];
        if (candidates.length === 0) framer = undefined;
        noticeIfUnread();
      },
      received,
      close(how, isLate) {
        late = isLate ? { late: true } : undefined;
        if (how === 'ended') framer?.flush();
        tell(({ listener }) => listener?.closed?.(how));
        tell(({ link }) => link.closed(how));
        late = undefined;
        candidates = [];
        framer = undefined;
        noticeIfUnread();
      },
    };
  };

  const restate = (): void => decoders.forEach(({ sessions }) => sessions.all.forEach((session) => session.restate()));
  return Object.assign(route, { restate });
}
