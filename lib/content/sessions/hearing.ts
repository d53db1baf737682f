// Reads what the relay has heard from the page. A page can forge any of it.
import { ANNOUNCED, COMMON, showsWork, type Addressed } from '../../model/signal';
import type { Relay, Subscriber } from '../relay';

/** The most that a signal may be backdated for having waited for the decoders. */
const LONGEST_DELAY_MS = 60_000;
/** The user may paste these into a public report. */
const NAME = /^[\w./:-]{1,64}$/;
const MOST_COUNTS = 50;

export function hearingFor(relay: Relay): Pick<Subscriber, 'decoded' | 'notice'> {
  const { notices } = relay;
  let latestAt = 0;
  return {
    decoded(message, at) {
      const lateMs = typeof message.lateMs === 'number' ? Math.round(message.lateMs) : 0;
      // The tracker validates it. Inference only compares its fields.
      const signal = message as unknown as Addressed;
      // Common words may leave an approval out, so inference goes on beside them.
      if (signal.protocol !== COMMON && (showsWork(signal) || signal.protocol === ANNOUNCED)) notices.isDecoded = true;
      // Backdating is exact only to a millisecond, which could put two signals out of order.
      latestAt = Math.max(latestAt, at - Math.min(Math.max(lateMs, 0), LONGEST_DELAY_MS));
      relay.take(signal, latestAt);
      relay.onDecoded?.(signal, latestAt);
    },
    notice({ notice, protocol, type, count }, at) {
      if (notice === 'unrecognised' || notice === 'oversize') notices[notice] = true;
      if (typeof protocol !== 'string' || !NAME.test(protocol)) return;
      if (notice === 'recognised') notices.protocol = protocol;
      else if ((notice === 'unknown' || notice === 'error') && typeof count === 'number') {
        const counts = (notices[notice === 'error' ? 'errors' : notice] ??= {});
        const key = typeof type === 'string' && NAME.test(type) ? `${protocol} ${type}` : protocol;
        if (key in counts || Object.keys(counts).length < MOST_COUNTS) counts[key] = count;
        relay.onDecoded?.(undefined, at);
      }
    },
  };
}
