// Claiming a connection is not understanding it. What a decoder could not read is counted, for the popup's diagnostics.
import { keptTitle } from '../../model/names';
import type { Host } from '../network/connection';

const MOST_TYPES = 50;
/** An unknown event ends the model's phase. One that comes between every two tokens does so only this often. */
const AGAIN_MS = 2000;

export function countDoubts(host: Host): {
  unknown(protocol: string, type: string): boolean;
  error(protocol: string): void;
} {
  const counts = new Map<string, number>();
  const toldAt = new Map<string, number>();
  /** The new count, each time that it doubles. */
  function count(key: string): number | undefined {
    if (!counts.has(key) && counts.size >= MOST_TYPES) return undefined;
    const now = counts.set(key, (counts.get(key) ?? 0) + 1).get(key)!;
    return Number.isInteger(Math.log2(now)) ? now : undefined;
  }
  return {
    unknown(protocol, name) {
      const type = keptTitle(name) ?? 'other';
      const times = count(`${protocol} ${type}`);
      if (times) host.notice({ notice: 'unknown', protocol, type, count: times });
      const isDue = Math.abs(host.now() - (toldAt.get(type) ?? 0)) >= AGAIN_MS;
      if (isDue && toldAt.size >= MOST_TYPES) toldAt.clear();
      if (isDue) toldAt.set(type, host.now());
      return isDue;
    },
    error(protocol) {
      const times = count(protocol);
      if (times) host.notice({ notice: 'error', protocol, count: times });
    },
  };
}
