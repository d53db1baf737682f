// History by identity. All that any tab has reported of a run is kept in the run's journal, each fact once, and the run
// is made from that. So tabs may report anything, in any order, any number of times.
import { belongsTo, ownKey, timeOf } from '../identity';
import { LIMITS } from '../limits';
import { beginsRun } from '../reduce';
import type { Stamped } from '../signal';
import { build, type Built } from './build';

/** Two tabs hear one frame moments apart, which is no reason to rewrite a run. */
const SAME_TIME_MS = 20;

export class Journal {
  /** The harness's id for the run. */
  id: string | undefined;
  /** Every id that the run has been called by, the pages' own included. */
  readonly ids: Set<string>;
  /** It was withdrawn, or turned out to be part of another journal's run. */
  isDropped = false;
  isChanged = false;
  readonly #signals: Map<string, Stamped>;
  #built: Built | undefined;

  constructor({ id, ids }: { id?: string; ids: string[] } = { ids: [] }, signals: Stamped[] = []) {
    this.id = id;
    this.ids = new Set(ids);
    this.#signals = new Map(signals.map((signal) => [signal.key!, signal]));
  }

  get signals(): Stamped[] {
    return [...this.#signals.values()];
  }

  get built(): Built {
    return (this.#built ??= build(this.signals, this.id, [...this.ids]));
  }

  /** Takes a fact, or a better report of one that it has. */
  add({ run, local, ...signal }: Stamped): void {
    for (const id of [local, run]) {
      if (id === undefined || this.ids.has(id) || this.ids.size >= LIMITS.runIds) continue;
      this.ids.add(id);
      this.#change();
    }
    const key = signal.key ?? ownKey(signal);
    const known = this.#signals.get(key);
    // However long a run grows, there is room for its end.
    if (known ? !isBetter(signal, known) : this.#signals.size >= LIMITS.runSignals && signal.type !== 'end') return;
    this.#signals.set(key, { ...signal, key });
    this.#change();
  }

  /** Takes over all that another journal of the same run holds. */
  absorb(other: Journal): void {
    this.id ??= other.id;
    for (const id of other.ids) this.ids.add(id);
    for (const signal of other.signals) this.add(signal);
    other.drop();
  }

  drop(): void {
    this.ids.clear();
    this.isDropped = this.isChanged = true;
  }

  #change(): void {
    this.#built = undefined;
    this.isChanged = true;
  }
}

function isBetter(signal: Stamped, known: Stamped): boolean {
  if (signal.type === 'beat') return signal.seq > known.seq;
  // Some wires count a step's tokens up as it goes.
  if (signal.type === 'usage' && known.type === 'usage') return (signal.output ?? 0) > (known.output ?? 0);
  // A harness may report the user's stop as an error.
  if (signal.type === 'end' && known.type === 'end' && signal.outcome !== known.outcome)
    return timeOf(signal) < timeOf(known);
  return rank(signal) === rank(known)
    ? signal.reportedAt === undefined && signal.at < known.at - SAME_TIME_MS
    : rank(signal) > rank(known);
}

/** A known outcome counts for most, then the harness's own time, then an arrival on time, and then a late one. */
function rank(signal: Stamped): number {
  const time = signal.reportedAt !== undefined ? 3 : signal.replayed ? 0 : signal.late ? 1 : 2;
  return time + (signal.type === 'result' && signal.outcome === 'unknown' ? 0 : 4);
}

/**
 * Puts a signal in the journal of its run, among a session's `journals`, oldest first. `settled` has the ids of stored
 * runs that no longer have a journal, and need nothing more.
 */
export function enter(journals: Journal[], signal: Stamped, settled?: Set<string>): void {
  const { run: id, local } = signal;
  const find = (name: string | undefined): Journal | undefined =>
    name === undefined ? undefined : journals.findLast(({ ids }) => ids.has(name));
  const isSettled = id !== undefined && settled?.has(id) === true;
  let [journal, named] = [find(local), find(id)];

  // A page that hears only that a session is busy takes queued runs for one, until it learns the later one's id.
  if (named && journal?.id !== undefined && named !== journal && !journal.built.open) journal = named;
  if (!journal && signal.type !== 'prompt') {
    if (isSettled && !named) return;
    journal = named ?? continued(journals, signal);
  }
  if (signal.type === 'withdraw') return journal?.drop();
  if (!journal && !beginsRun(signal)) return;
  if (!journal) journals.push((journal = new Journal()));

  // A tab that did not send the prompt can be the first to report its run. But some servers use an id again.
  if (named && named !== journal && !isEarlierRun(named, journal)) journal.absorb(named);
  if (!named && !isSettled) journal.id ??= id;
  journal.add(signal);
}

function continued(journals: Journal[], signal: Stamped): Journal | undefined {
  const latest = journals.findLast(({ isDropped }) => !isDropped);
  if (!latest || (latest.id !== undefined && signal.run !== undefined)) return undefined;
  const { open } = latest.built;
  return open && belongsTo(open, signal) ? latest : undefined;
}

/** Whether a journal's run was over before the other's prompt was sent. */
function isEarlierRun({ built: { run, open } }: Journal, other: Journal): boolean {
  const prompt = other.signals.find(({ type }) => type === 'prompt');
  const isOver = !open || open.lost === true || open.paused?.outcome !== undefined;
  return prompt !== undefined && isOver && run.startedAt + run.durationMs <= prompt.at;
}
