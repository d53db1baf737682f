// When two reports are about the same run, and when they are about the same fact within it.
import { LIMITS } from './limits';
import type { Signal, Stamped } from './signal';
import type { OpenRun } from './state';

/** A run that stopped, or was lost, this recently may be the one that is now heard of under another name. */
const RESUME_MS = 60_000;
/** A call is written, runs and ends. */
const KEYS_IN_CALL = 3;

/** When a signal's fact happened, by our clock. Its arrival is the latest that it can have been. */
export function timeOf({ at, reportedAt, offset = 0 }: Stamped): number {
  return reportedAt === undefined ? at : Math.min(at, reportedAt + offset);
}

/** Whether a signal is about `run`, which is its session's latest and has not ended for certain. */
export function belongsTo(run: OpenRun, signal: Stamped): boolean {
  const { local, run: id } = signal;
  if (local !== undefined && run.ids.includes(local)) return true;
  if (signal.type === 'prompt') return false;
  if (id !== undefined && run.id !== undefined) return run.ids.includes(id);

  // At least one of the two has no id from the harness, so only their times can tell.
  const isRecent = timeOf(signal) - run.activeAt < RESUME_MS;
  if (signal.type === 'start') {
    if (signal.open) return false;
    if (run.paused?.outcome) return isRecent && signal.joined === true;
    return isRecent || !run.lost || signal.joined === true || (local ?? id) === undefined;
  }
  if (local !== undefined) return false;
  return signal.reportedAt === undefined ? id === undefined : timeOf(signal) >= run.startedAt;
}

export const resultKey = (call: string): string => `result ${call}`;

/** The key of a fact that has an id of its own, or happens once in a run. */
export function keyOf(signal: Signal): string | undefined {
  switch (signal.type) {
    case 'prompt':
      return signal.type;
    case 'end':
      return signal.outcome === 'unknown' ? undefined : signal.type;
    case 'call':
    case 'result':
      return `${signal.type} ${signal.call}`;
    case 'tool':
      return [signal.tentative ? 'written' : 'tool', signal.call, signal.after ?? []].flat().join(' ');
    case 'ask':
    case 'answer':
    case 'usage':
      return signal.id === undefined ? undefined : `${signal.type} ${signal.id}`;
  }
  return undefined;
}

/** The keys of the facts that must have come before this one, if they happened at all. */
export function causesOf(signal: Signal): string[] {
  if (signal.type === 'answer') return [`ask ${signal.id}`];
  if (signal.type === 'result') return ['call', 'written', 'tool'].map((type) => `${type} ${signal.call}`);
  return (signal.type === 'tool' || signal.type === 'ask') && signal.call ? [`call ${signal.call}`] : [];
}

/** Gives keys to the signals that one page hears of one run. */
export class Keys {
  readonly #known: Set<string>;
  /** A phase has no id. It is known by the latest fact before it that has one, and by its count since then. */
  #previous = '';
  #counts = new Map<string, number>();

  constructor(known: string[] = []) {
    this.#known = new Set(known);
  }

  /** Whether the page has heard this fact, or the end of its call, already. */
  isKnown(signal: Signal): boolean {
    const isOver = 'call' in signal && signal.call !== undefined && this.#known.has(resultKey(signal.call));
    return (
      isOver ||
      this.#known.has(keyOf(signal) ?? '') ||
      (signal.type === 'ask' && this.#known.has(`answer ${signal.id}`))
    );
  }

  add(key: string): void {
    this.#known.add(key);
    if (this.#known.size > KEYS_IN_CALL * LIMITS.recentCalls) this.#known.delete(this.#known.values().next().value!);
  }

  /** The key of the next signal, unless it is something that only this page can tell. */
  next(signal: Stamped): string | undefined {
    const { type, source, seq, reportedAt } = signal;
    const key = keyOf(signal);
    if (key) this.add(key);
    // A page that joins a run cannot tell how many phases it has missed.
    if (type === 'start') this.#follow(signal.joined ? `${source} ${seq}` : 'prompt');
    else if (key && type !== 'usage') this.#follow(key);
    if (type !== 'phase' && type !== 'retry') return key;

    const name = type === 'phase' ? signal.phase : type;
    if (reportedAt !== undefined) return `${name} at ${reportedAt} after ${this.#previous}`;
    const count = this.#counts.get(name) ?? 0;
    this.#counts.set(name, count + 1);
    return `${name} ${count} after ${this.#previous}`;
  }

  #follow(key: string): void {
    this.#previous = key;
    this.#counts = new Map();
  }
}

/** The key of something that only one page can tell, such as that it lost contact. Only its latest heartbeat is kept. */
export function ownKey({ type, source, seq, replayed }: Stamped): string {
  return type === 'beat' && !replayed ? `beat ${source}` : `${source} ${seq}`;
}
