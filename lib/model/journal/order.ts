// Puts a journal's facts on one clock, in the order that they happened.
import { causesOf } from '../identity';
import type { Stamped } from '../signal';
import type { Moment } from '../state';

export interface Placed extends Moment {
  signal: Stamped;
}

/** Unlike a call, these are of no use once their time is unknown. */
const NEEDS_A_TIME = ['phase', 'retry', 'beat', 'pause', 'lost'];

/** A run's facts from its beginning to its `end`, if it has one. No fact comes before its cause, or after the end. */
export function inTimeOrder(signals: Stamped[]): Placed[] {
  const placed = place(signals.toSorted((a, b) => a.at - b.at || a.seq - b.seq));
  const end = placed.find(({ signal }) => signal.key === 'end');
  const ordered = causesFirst(placed.filter((each) => each !== end).sort((a, b) => a.at - b.at));
  if (!end) return ordered;

  // What was only heard after the end happened before it, unless the harness's clock or the same page says otherwise.
  const isAfter = ({ at, signal }: Placed): boolean =>
    at > end.at &&
    signal.type !== 'usage' &&
    (signal.reportedAt !== undefined || (signal.source === end.signal.source && signal.seq > end.signal.seq));
  const within = ordered.filter(
    (each) => !isAfter(each) && !(each.at > end.at && NEEDS_A_TIME.includes(each.signal.type)),
  );
  return [...within.map((each) => (each.at > end.at ? { signal: each.signal, at: end.at } : each)), end];
}

/** `signals` are in order of arrival. */
function place(signals: Stamped[]): Placed[] {
  const offset = offsetOf(signals);
  /** For each page, the facts with no time of their own since its latest timed one, and that one's time. */
  const pages = new Map<string, { untimed: Placed[]; timedAt: number }>();
  let latest: number | undefined;

  return signals.map((signal) => {
    const { type, source, at, reportedAt, replayed, late } = signal;
    const page = pages.get(source) ?? pages.set(source, { untimed: [], timedAt: -Infinity }).get(source)!;
    const placed: Placed = { signal, at, timing: replayed || late ? undefined : 'observed' };
    if (reportedAt !== undefined) Object.assign(placed, { at: reportedAt + offset, timing: 'reported' });
    // History with no times says only that a thing happened after all that was heard before.
    else if (replayed) placed.at = latest ?? at;
    // A plain start may be followed by the run's history. One that lists what is open is followed only by that.
    if (type !== 'info' && type !== 'usage' && (signal.type !== 'start' || signal.open))
      latest = Math.max(latest ?? placed.at, placed.at);
    latest ??= placed.at;

    // A fact with no time of its own happened no later than the next timed one that the same page heard. A heartbeat
    // does not count: it may stand for the repeat of an old fact, with the old time.
    if (reportedAt === undefined && type !== 'prompt') page.untimed.push(placed);
    else if (reportedAt !== undefined && !replayed && type !== 'beat' && placed.at > page.timedAt) {
      for (const each of page.untimed.splice(0)) each.at = Math.min(each.at, placed.at);
      page.timedAt = placed.at;
    }
    return placed;
  });
}

/** One offset serves the whole run. The page that sent the prompt knows it best, and otherwise the one that heard soonest. */
function offsetOf(signals: Stamped[]): number {
  const prompter = signals.find(({ type }) => type === 'prompt')?.source;
  const known = signals.filter(({ offset }) => offset !== undefined);
  const least = known.reduce((min, { offset }) => Math.min(min, offset!), Infinity);
  return known.findLast(({ source }) => source === prompter)?.offset ?? (known.length > 0 ? least : 0);
}

function causesFirst(sorted: Placed[]): Placed[] {
  const waiting = new Map(sorted.map((each) => [each.signal.key, each]));
  const ordered: Placed[] = [];
  function take(each: Placed | undefined, latest: number): void {
    if (!each || !waiting.delete(each.signal.key)) return;
    for (const key of causesOf(each.signal)) take(waiting.get(key), latest);
    ordered.push(each.at > latest ? { signal: each.signal, at: latest } : each);
  }
  for (const each of sorted) take(each, each.at);
  return ordered;
}
