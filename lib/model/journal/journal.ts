// All that any tab has reported of a run is kept in the run's journal, each fact once, and the run is folded from that.
// So tabs may report anything, in any order, any number of times.
import { hasEnded, outcomeOf } from '../fold/endings';
import { fold } from '../fold/fold';
import { ownKey } from '../fold/keys';
import { LIMITS } from '../limits';
import { isStep, type Stamped } from '../signal';
import { restOf, summaryOf } from '../spans';
import { newRun, type RunState } from '../state';
import type { RunSummary, Span } from '../timeline';
import { Order } from './order';

/** Two tabs hear one frame moments apart, which is no reason to rewrite a run. */
const SAME_TIME_MS = 20;

/** What a journal's facts come to. */
export interface Built {
  state: RunState;
  run: RunSummary;
  /** In the order that they closed, with the open ones last. */
  spans: Span[];
}

/** Where the fold stood after a fact, so that a late one costs a new fold only from its own place on. */
interface Checkpoint {
  state: RunState;
  spans: number;
  /** A duration that the harness reported can reach past what was heard. */
  reachedMs: number;
}

export class Journal {
  /** The harness's id for the run. */
  id: string | undefined;
  /** Every id that the run has been called by, the tabs' own included. */
  readonly ids: Set<string>;
  parentId: string | undefined;
  /** In the order that they were first reported. */
  readonly signals: Stamped[] = [];
  /** When each page that missed the run's beginning joined it, and the calls that any page has begun. */
  readonly joins = new Map<string, Stamped>();
  readonly calls = new Set<string | undefined>();
  /** It was withdrawn, or turned out to be part of another journal's run. */
  isDropped = false;
  isChanged = false;

  readonly #indexes = new Map<string, number>();
  /** The harness's offset from our clock, as each page last knew it. */
  readonly #offsets = new Map<string, number>();
  #order: Order | undefined;
  #checkpoints: Checkpoint[] = [];
  readonly #spans: Span[] = [];
  readonly #endedCalls = new Set<string | undefined>();
  #built: Built | undefined;

  constructor(
    { id, ids = [], parentId }: { id?: string; ids?: string[]; parentId?: string } = {},
    signals: Stamped[] = [],
  ) {
    [this.id, this.ids, this.parentId] = [id, new Set(ids), parentId];
    for (const signal of signals) this.add(signal);
    this.isChanged = false;
  }

  get prompt(): Stamped | undefined {
    return this.find('prompt');
  }

  find(key: string): Stamped | undefined {
    return this.signals[this.#indexes.get(key) ?? -1];
  }

  /** When a fact happened, on the one clock that serves the whole run. */
  timeOf({ at, reportedAt }: Stamped): number {
    return reportedAt === undefined ? at : reportedAt + this.#offset;
  }

  get built(): Built {
    return (this.#built ??= this.#build());
  }

  /** Takes a fact, or a better report of one that it has. */
  add({ run, local, parent, ...fact }: Stamped): void {
    for (const id of [local, run]) {
      if (id === undefined || this.ids.has(id) || this.ids.size >= LIMITS.runIds) continue;
      this.ids.add(id);
      this.#change();
    }
    if (parent !== undefined && parent !== this.parentId) [this.parentId, this.isChanged] = [parent, true];
    if (fact.type === 'name') return;

    const signal = { ...fact, key: fact.key ?? ownKey(fact) };
    const index = this.#indexes.get(signal.key) ?? this.signals.length;
    const known = this.signals[index];
    // However long a run grows, there is room for its end.
    const isEnding = signal.type === 'end' || signal.type === 'close';
    if (known ? !isBetter(signal, known) : index >= LIMITS.runSignals * (isEnding ? 1.01 : 1)) return;
    this.#indexes.set(signal.key, index);
    this.signals[index] = signal;
    if (signal.type === 'call' || signal.type === 'tool') this.calls.add(signal.call);
    if (signal.type === 'start' && signal.joined && !signal.late && !this.joins.has(signal.source))
      this.joins.set(signal.source, signal);
    if (signal.offset !== undefined) this.#offsets.set(signal.source, signal.offset);
    if (this.#order?.offset === this.#offset) this.#order.add(signal);
    else this.#order = undefined;
    this.#change();
  }

  /** Takes over all that another journal of the same run holds. */
  absorb(other: Journal): void {
    this.id ??= other.id;
    this.parentId ??= other.parentId;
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

  /** The page that sent the prompt knows it best, and otherwise the one that heard soonest. */
  get #offset(): number {
    const least = this.#offsets.size > 0 ? Math.min(...this.#offsets.values()) : 0;
    return this.#offsets.get(this.prompt?.source ?? '') ?? least;
  }

  #build(): Built {
    const { state, reachedMs } = this.#fold();
    const outcome = outcomeOf(state);
    const summary = summaryOf({ ...state, id: this.id }, outcome);
    const rest = restOf(state, outcome);
    const spans = this.#spans.concat(rest);
    const reached = Math.max(summary.durationMs, reachOf(rest, reachedMs));
    // Nothing reaches past an end that the harness reported.
    const durationMs = hasEnded(state) && state.end!.timing === 'reported' ? summary.durationMs : reached;
    return {
      state: { ...state, id: this.id, ids: [...this.ids] },
      run: { ...summary, durationMs },
      spans: durationMs < reached ? spans.map((span) => fitted(span, durationMs)) : spans,
    };
  }

  #fold(): Checkpoint {
    if (!this.#order) {
      this.#order = new Order(this.#offset);
      for (const signal of this.signals) this.#order.add(signal);
    }
    const { facts, unchanged } = this.#order;
    const { at: startedAt } =
      facts.find(({ signal }) => isStep(signal) || BEGINNINGS.includes(signal.type)) ?? facts[0]!;
    const checkpoints = this.#checkpoints;
    checkpoints.length = checkpoints[0]?.state.startedAt === startedAt ? Math.min(unchanged, checkpoints.length) : 0;
    let last = checkpoints.at(-1) ?? { state: newRun(startedAt), spans: 0, reachedMs: 0 };
    for (const { kind, callId } of this.#spans.splice(last.spans)) if (kind === 'tool') this.#endedCalls.delete(callId);

    for (const { signal, at, timing } of facts.slice(checkpoints.length)) {
      const fact = this.#withoutEndedCalls(signal);
      if (fact) {
        const { run: state, spans } = fold(last.state, fact, { at: Math.max(at, startedAt), timing });
        for (const { kind, callId } of spans) if (kind === 'tool') this.#endedCalls.add(callId);
        last = { state, spans: this.#spans.push(...spans), reachedMs: reachOf(spans, last.reachedMs) };
      }
      checkpoints.push(last);
    }
    this.#order.unchanged = facts.length;
    return last;
  }

  /** A call that has ended stays so, whatever another tab tells of it later. */
  #withoutEndedCalls(signal: Stamped): Stamped | undefined {
    const isOpen = (call: string | undefined): boolean => call === undefined || !this.#endedCalls.has(call);
    if (signal.type !== 'state') return 'call' in signal && !isOpen(signal.call) ? undefined : signal;
    const { calls, asks } = signal;
    return { ...signal, calls: calls.filter(({ id }) => isOpen(id)), asks: asks.filter(({ call }) => isOpen(call)) };
  }
}

export const BEGINNINGS = ['prompt', 'start', 'state'];

const reachOf = (spans: Span[], least: number): number =>
  spans.reduce((most, { startMs = 0, durationMs }) => Math.max(most, startMs + durationMs), least);

function fitted(span: Span, runMs: number): Span {
  const durationMs = Math.min(span.durationMs, runMs);
  return span.startMs === undefined
    ? { ...span, durationMs }
    : { ...span, startMs: Math.min(span.startMs, runMs - durationMs), durationMs };
}

function isBetter(signal: Stamped, known: Stamped): boolean {
  if (signal.type === 'activity') return signal.seq > known.seq;
  // Some wires count a request's tokens up as it goes.
  if (signal.type === 'usage' && known.type === 'usage') return (signal.output ?? 0) > (known.output ?? 0);
  return rank(signal) === rank(known)
    ? signal.reportedAt === undefined && signal.at < known.at - SAME_TIME_MS
    : rank(signal) > rank(known);
}

/** A known outcome counts for most, then the harness's own time, then an arrival on time, and then a late one. */
function rank(signal: Stamped): number {
  const time = signal.reportedAt !== undefined ? 3 : signal.replayed ? 0 : signal.late ? 1 : 2;
  return time + (signal.type === 'result' && signal.outcome === 'unknown' ? 0 : 4);
}
