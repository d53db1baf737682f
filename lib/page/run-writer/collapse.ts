import { LIMITS } from '../../model/limits';
import type { Signal } from '../../model/signal';

const BEAT_MS = 2000;

/** Turns a flood of deltas into state changes plus a slow heartbeat. Returns what to send for a signal, if anything. */
export function createCollapser(now: () => number): (session: string, signal: Signal) => Signal | undefined {
  const latest = new Map<string, { phase?: string; at: number }>();
  return (session, signal) => {
    const before = latest.get(session);
    const at = now();
    const isRepeat =
      signal.type === 'beat'
        ? !signal.keepalive
        : signal.type === 'phase' && !signal.replayed && signal.phase === before?.phase;
    if (isRepeat && before) {
      if (Math.abs(at - before.at) < BEAT_MS) return undefined;
      before.at = at;
      return signal;
    }
    if (signal.type === 'beat' && signal.keepalive) return signal;
    if (latest.size >= LIMITS.sessionsInTab) latest.clear();
    latest.set(session, { phase: signal.type === 'phase' && !signal.replayed ? signal.phase : undefined, at });
    return signal;
  };
}
