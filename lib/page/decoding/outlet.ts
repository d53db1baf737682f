// Where one protocol's facts leave the page. A decoder says a thing for every token, and here the repeats are left out.
import { LIMITS } from '../../model/limits';
import type { Addressed } from '../../model/signal';

/** A fact that changes nothing is passed on this often, to show that the run is alive. */
const REPEAT_MS = 2000;

interface Recent {
  /** When any fact of the session was last sent, and which if it was a phase. */
  at: number;
  phase?: string;
  /** The facts that may be told again with no change, and when each was sent. */
  seen: Map<string, number>;
}

export class Outlet {
  readonly #sessions = new Map<string | undefined, Recent>();

  constructor(private readonly post: (signal: Addressed) => void) {}

  send(signal: Addressed, now: number): void {
    const { type, session, run, reply, replayed } = signal;
    if (this.#sessions.size > LIMITS.sessionsInTab) this.#sessions.clear();
    const recent = this.#sessions.get(session) ?? { at: -Infinity, seen: new Map<string, number>() };
    const isRecent = (at = -Infinity): boolean => Math.abs(now - at) < REPEAT_MS;
    const phase = signal.type === 'phase' ? `${signal.phase} ${run} ${reply} ${replayed}` : undefined;
    if ((type === 'activity' || (phase && phase === recent.phase)) && isRecent(recent.at)) return;
    const key = mayRepeat(signal) && JSON.stringify({ ...signal, reportedAt: undefined, agoMs: undefined });
    if (key && isRecent(recent.seen.get(key))) return;

    if (recent.seen.size > LIMITS.recentCalls || !(key || phase || type === 'activity')) recent.seen.clear();
    if (key) recent.seen.set(key, now);
    if (!['activity', 'keepalive', 'info', 'usage', 'view'].includes(type)) recent.phase = phase;
    if (type !== 'keepalive' && type !== 'info' && type !== 'view') recent.at = now;
    this.#sessions.set(session, recent);
    // Whatever comes next shows that contact is back.
    if (type === 'lost') this.#sessions.clear();
    this.post(signal);
  }
}

function mayRepeat(signal: Addressed): boolean {
  if (signal.type === 'info') return true;
  const hasId = Boolean(('call' in signal && signal.call) || ('id' in signal && signal.id));
  return hasId && (signal.snapshot === true || signal.type === 'call' || (signal.type === 'tool' && !signal.paused));
}
