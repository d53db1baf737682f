// The reader of common words listens beside the decoders. It hears no connection that one of them has claimed, and
// falls silent for good once one of them tells of a run.
import { COMMON, isStep } from '../../model/signal';
import type { Frame } from '../framing/frame';
import type { Connection, Host } from '../network/connection';
import type { PageState, Protocol } from '../protocols/protocol';
import { createRouter, type Decoders } from './router';

export function createDecoders(protocols: Protocol[], host: Host, page: Omit<PageState, 'session'>): Decoders {
  let isDecoded = false;
  let hasSpoken = false;
  const exactHost: Host = {
    ...host,
    signal(signal) {
      if (!isDecoded && (signal.type === 'prompt' || signal.type === 'start' || isStep(signal))) {
        isDecoded = true;
        if (hasSpoken) host.signal({ type: 'withdraw', protocol: COMMON });
      }
      host.signal(signal);
    },
  };
  const looseHost: Host = {
    ...host,
    signal(signal) {
      if (isDecoded) return;
      hasSpoken = true;
      host.signal(signal);
    },
    notice() {},
  };
  const { decoders = [], last = [] } = Object.groupBy(protocols, ({ id }) => (id === COMMON ? 'last' : 'decoders'));
  const exact = createRouter(decoders, exactHost, page);
  // A feed may say nothing of an agent for hours.
  const loose = createRouter(last, looseHost, page, { frames: Infinity, size: Infinity });

  function route(...opening: Parameters<Decoders>): Connection | undefined {
    const first = exact(...opening);
    const second = isDecoded || first?.isClaimed ? undefined : loose(...opening);
    if (!second) return first;
    const other = (): Connection | undefined => (isDecoded || first?.isClaimed ? undefined : second);
    return {
      get isWanted() {
        return Boolean(first?.isWanted || other()?.isWanted);
      },
      get isClaimed() {
        return Boolean(first?.isClaimed || other()?.isClaimed);
      },
      get wantsSent() {
        return Boolean(first?.wantsSent || other()?.wantsSent);
      },
      sent: (frame) => (first?.sent(frame), other()?.sent(frame)),
      head: (head) => (first?.head(head), other()?.head(head)),
      chunk: (chunk, isLate) => (first?.chunk(chunk, isLate), other()?.chunk(chunk, isLate)),
      received: (frame) => (first?.received(frame), mayHaveWords(frame) && other()?.received(frame)),
      close: (how, isLate) => (first?.close(how, isLate), other()?.close(how, isLate)),
    };
  }

  return Object.assign(route, { restate: () => (isDecoded ? exact : loose).restate() });
}

/** A socket may carry sound or pictures for hours, and decoding those as text is slow. */
const mayHaveWords = ({ bytes }: Frame): boolean => !bytes || '{['.includes(String.fromCharCode(bytes[0]!));
