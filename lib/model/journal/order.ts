// Keeps a journal's facts on one clock, in the order that they happened.
import { isStep, type Stamped } from '../signal';
import type { Moment } from '../state';

export interface Placed extends Moment {
  signal: Stamped;
}

/** Whether `cause` must have come before `effect`, if both happened. */
function precedes(cause: Stamped, effect: Stamped): boolean {
  if (effect.type === 'answer') return cause.type === 'ask' && cause.id === effect.id;
  if (effect.type !== 'result' && effect.type !== 'tool' && effect.type !== 'ask') return false;
  const isStage = cause.type === 'call' || (cause.type === 'tool' && effect.type === 'result');
  return isStage && effect.call !== undefined && cause.call === effect.call;
}

/** The key of the fact that ends what this one begins. */
function endKeyOf(signal: Stamped): string {
  if (signal.type === 'ask') return `answer ${signal.id}`;
  return signal.type === 'call' || signal.type === 'tool' ? `result ${signal.call}` : '';
}

/** A fact that comes in order is put in its place at once, however many there are. */
export class Order {
  readonly facts: Placed[] = [];
  /** How many of the first facts have stayed in their places since the caller last set this. */
  unchanged = 0;
  readonly #byKey = new Map<string | undefined, Placed>();
  /** The latest of the harness's times that each page has heard live. */
  readonly #timedAt = new Map<string, number>();

  /** One `offset` serves the whole run. */
  constructor(readonly offset: number) {}

  /** Adds a fact, in place of any with its key. */
  add(signal: Stamped): void {
    const { type, source, reportedAt, replayed, late, key } = signal;
    const known = this.#byKey.get(key);
    if (known) this.#cut(this.facts.lastIndexOf(known), 1);

    let placed: Placed = { signal, at: signal.at, timing: replayed || late ? undefined : 'observed' };
    if (reportedAt !== undefined) placed = { signal, at: reportedAt + this.offset, timing: 'reported' };
    // History with no times says only that a thing happened after all that was heard before.
    else if (replayed) placed.at = (this.facts.findLast(isMark) ?? this.facts[0] ?? signal).at;
    const end = this.#byKey.get(endKeyOf(signal));
    if (end && end.at <= placed.at) {
      const index = this.facts.lastIndexOf(end);
      return this.#insert(index, [end.at < placed.at ? { signal, at: end.at } : placed]);
    }

    // A fact with no time of its own happened no later than the next timed one that the same page heard.
    const isNewTime =
      reportedAt !== undefined && !replayed && type !== 'activity' && placed.at > (this.#timedAt.get(source) ?? 0);
    if (isNewTime) this.#timedAt.set(source, placed.at);
    const isUntimed = ({ signal: other }: Placed): boolean =>
      isNewTime && other.source === source && other.reportedAt === undefined && other.type !== 'prompt';

    const { at } = placed;
    const index = this.facts.findLastIndex((each) => each.at <= at) + 1;
    const later = this.#cut(index, Infinity);
    const moved = new Set(later.filter((each) => isUntimed(each) || precedes(each.signal, signal)));
    const earlier = [...moved].map((each) => (isUntimed(each) ? { ...each, at } : { signal: each.signal, at }));
    this.#insert(index, [...earlier, placed]);
    for (const each of later) if (!moved.has(each)) this.facts.push(each);
  }

  #cut(index: number, count: number): Placed[] {
    this.unchanged = Math.min(this.unchanged, index);
    return this.facts.splice(index, count);
  }

  #insert(index: number, facts: Placed[]): void {
    const later = this.#cut(index, Infinity);
    for (const each of facts) this.#byKey.set(each.signal.key, each);
    for (const each of [...facts, ...later]) this.facts.push(each);
  }
}

/** A start may be followed by the run's history, so it does not show how far the run had got. */
const isMark = ({ signal }: Placed): boolean => isStep(signal) || !['info', 'usage', 'start'].includes(signal.type);
