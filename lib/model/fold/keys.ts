// Names each fact within its run, in the same way on every page that hears it, so that history keeps it once.
import { LIMITS } from '../limits';
import type { Signal, Stamped } from '../signal';
import { isPassed, type RunState } from '../state';
import { trim } from '../trim';
import type { Folded } from './fold';

/** A call is written, runs and ends. */
const KEYS_IN_CALL = 3;

/** A wire's id, and which use of it this is. */
export const nameOf = (id: string, use: number): string => (use > 1 ? `${id}#${use}` : id);

export function useOf(name: string): [id: string, use: number] {
  const [, id = name, use = 1] = /^(.*)#(\d+)$/.exec(name) ?? [];
  return [id, Number(use)];
}

/** Tells apart the calls, or the asks, for which a wire uses one id. */
class Uses {
  /** The latest use of each id that has ended, and when it did by the harness's clock. A denial does not end a use. */
  readonly #ended = new Map<string, { use: number; reportedAt?: number; isDenied?: boolean }>();
  /** The latest use of each id in the history that is being told. */
  readonly replayed = new Map<string, { use: number; hasEnded: boolean }>();

  has(id: string): boolean {
    return this.#ended.has(id);
  }

  end(name: string, reportedAt?: number, isDenied?: boolean): void {
    const [id, use] = useOf(name);
    if (use < (this.#ended.get(id)?.use ?? 0)) return;
    this.#ended.delete(id);
    this.#ended.set(id, { use, reportedAt, isDenied });
    trim(this.#ended, LIMITS.recentCalls);
  }

  /** The use that a fact is about. Only a fact that `begins` something can be of a new use. */
  resolve(id: string, open: string[], signal: Signal, begins: boolean, ends: boolean): string {
    const { use = 0, reportedAt: endedAt, isDenied } = this.#ended.get(id) ?? {};
    const before = this.replayed.get(id);
    // History that began after an id's first uses cannot count them.
    const isBehind = (before?.use ?? 0) < use && signal.reportedAt! > endedAt!;
    if (signal.replayed && (before || (!signal.snapshot && (begins || ends))) && !isBehind) {
      const isNext = !before || (begins && !signal.snapshot && before.hasEnded);
      const told = { use: (before?.use ?? 0) + Number(isNext), hasEnded: ends || (!isNext && before.hasEnded) };
      this.replayed.set(id, told);
      return nameOf(id, told.use);
    }
    const isNew = begins && !signal.snapshot && !isDenied && !(signal.reportedAt! <= endedAt!);
    // An id means its latest use, though an earlier one never got a result.
    const latest = open.findLast((name) => (name === id || useOf(name)[0] === id) && useOf(name)[1] >= use);
    return latest ?? nameOf(id, isNew ? use + 1 : use);
  }
}

export class Keys {
  readonly #known = new Set<string>();
  readonly #calls = new Uses();
  readonly #asks = new Uses();
  /** A fact with no id is known by the latest one before it that has one, and by its count since then. */
  #previous: string | undefined;
  #counts = new Map<string, number>();

  /** `known` are the keys that history has of the run. */
  constructor(known: string[] = []) {
    for (const key of known) {
      this.#add(key);
      if (key.startsWith('result ')) this.#calls.end(key.slice('result '.length));
      if (key.startsWith('answer ')) this.#asks.end(key.slice('answer '.length));
    }
  }

  /** Whether a fact tells again of a call or an ask that has ended. */
  isRepeat(signal: Signal): boolean {
    const isOver =
      ('call' in signal && this.#calls.has(signal.call ?? '')) || ('id' in signal && this.#asks.has(signal.id ?? ''));
    return signal.snapshot === true && isOver;
  }

  /** Whether the history that is being told has got as far as this call. */
  isReplayed(call: string): boolean {
    const [id, use] = useOf(call);
    return use <= (this.#calls.replayed.get(id)?.use ?? 0);
  }

  /** History is about to be told from its beginning. */
  rewind(): void {
    for (const { replayed } of [this.#calls, this.#asks]) replayed.clear();
    this.#follow('prompt');
  }

  /** Gives a signal its key, and the names of its call and its ask. `isKnown` if this page has heard the fact before. */
  name(heard: Stamped, run: RunState): { signal: Stamped; isKnown: boolean } {
    const signal = { ...heard };
    const { type } = signal;
    if (signal.type === 'call' || signal.type === 'tool' || signal.type === 'result') {
      if (!('all' in signal && signal.all)) signal.call = this.#callOf(signal, run);
      signal.tool ??= run.calls.find(({ id }) => id === signal.call)?.tool;
    } else if (signal.type === 'ask' || signal.type === 'answer') {
      const open = run.asks.flatMap(({ ids }) => ids);
      signal.id &&= this.#asks.resolve(signal.id, open, signal, type === 'ask', type === 'answer');
      signal.call &&= this.#callOf(signal, run);
    }

    const own = keyOf(signal, run);
    signal.key = own ?? this.#keyByPlace(signal);
    if (signal.type === 'ask') signal.id ??= signal.key;
    const isKnown =
      ('call' in signal && this.#known.has(`result ${signal.call}`)) ||
      (signal.type === 'ask' && this.#known.has(`answer ${signal.id}`)) ||
      (this.#known.has(signal.key ?? '') && (own !== undefined || signal.replayed === true));
    if (signal.key) this.#add(signal.key);
    if (signal.type === 'result') this.#calls.end(signal.call!, signal.reportedAt);
    if (signal.type === 'answer' && signal.id) this.#asks.end(signal.id, signal.reportedAt);

    // To count again from a fact that is only repeated would give new facts the keys of earlier ones.
    const isOldNews = isKnown && !signal.replayed && this.#previous !== undefined;
    // A page that joins a run cannot tell how much it has missed.
    if (signal.type === 'start' && !signal.joined) this.#previous ??= 'prompt';
    else if (own && type !== 'usage' && !isOldNews) this.#follow(own);
    return { signal, isKnown };
  }

  /** Notes the calls and the asks that a signal has ended. */
  note({ type, reportedAt }: Stamped, before: RunState, { run, spans }: Folded): void {
    for (const { kind, callId = '', outcome } of spans) {
      if (kind !== 'tool') continue;
      this.#add(`result ${callId}`);
      const isDenial = outcome === 'denied' && type === 'answer';
      this.#calls.end(callId, reportedAt, isDenial);
      // The result that follows is no news here, and is counted from in a replay.
      if (isDenial) this.#follow(`result ${callId}`);
    }
    if (before.asks === run.asks) return;
    const open = run.asks.flatMap(({ ids }) => ids);
    for (const id of before.asks.flatMap(({ ids }) => ids)) if (!open.includes(id)) this.#asks.end(id, reportedAt);
  }

  #callOf(signal: Signal & { call?: string; tool?: string }, run: RunState): string {
    const { type, call, tool } = signal;
    const begins = type === 'call' || type === 'tool';
    // A call that the model has passed gives way to any other, and its id may be used again.
    const [current, passed] = [run.calls.filter((each) => !isPassed(each)), run.calls.filter(isPassed)];
    const isNews = begins && !signal.snapshot && !signal.replayed;
    for (const { id } of isNews ? passed : []) if (useOf(id)[0] === call) this.#calls.end(id);
    const calls = isNews ? current : [...current, ...passed];
    const open = (isNews ? current : run.calls).map(({ id }) => id);
    if (call) return this.#calls.resolve(call, open, signal, begins, type === 'result');
    const named = type === 'call' ? [] : calls.filter((each) => tool === undefined || each.tool === tool);
    const oldest = named.find(({ stage }) => (stage === 'writing') === (type === 'tool'));
    return (oldest ?? (type === 'result' ? named[0] : undefined))?.id ?? `call-${run.endedCalls + run.calls.length}`;
  }

  #keyByPlace(signal: Stamped): string | undefined {
    const { type, reportedAt, source } = signal;
    if (!BY_PLACE.includes(type)) return undefined;
    const name = `${signal.type === 'phase' ? signal.phase : type}:${reportedAt ?? ''}`;
    const after = type === 'usage' && reportedAt !== undefined ? '' : (this.#previous ?? source);
    let count = this.#counts.get(name) ?? 0;
    // History may have told only the run's latest reply, and a live fact is none that came before that.
    while (!signal.replayed && reportedAt === undefined && this.#known.has(`${name} ${count} after ${after}`)) count++;
    trim(this.#counts, LIMITS.recentCalls);
    this.#counts.set(name, count + 1);
    return `${name} ${count} after ${after}`;
  }

  #follow(key: string): void {
    this.#previous = key;
    this.#counts = new Map();
  }

  #add(key: string): void {
    this.#known.add(key);
    trim(this.#known, 2 * KEYS_IN_CALL * LIMITS.recentCalls);
  }
}

/** Every page hears these, so each needs a key. The rest are what one page alone can tell, such as its loss of contact. */
const BY_PLACE = ['phase', 'retry', 'tool', 'ask', 'answer', 'finish', 'usage'];

/** The key of a fact that has an id of its own. */
export function keyOf(signal: Signal, run?: RunState): string | undefined {
  switch (signal.type) {
    case 'prompt':
      return signal.type;
    case 'call':
    case 'result':
      return `${signal.type} ${signal.call}`;
    case 'tool': {
      const { call, tentative, paused, runBy, resultOptional } = signal;
      const holds = run?.calls.find(({ id }) => id === call)?.holds;
      const stage = paused ? 'paused' : tentative ? 'written' : 'tool';
      return call && [stage, call, holds, runBy, resultOptional].filter(Boolean).join(' ');
    }
    case 'ask':
    case 'answer':
    case 'usage':
      return signal.id && `${signal.type} ${signal.id}`;
  }
  return undefined;
}

/** The key of something that only one page can tell. Only its latest activity is kept. */
export function ownKey({ type, source, seq, replayed }: Stamped): string {
  return type === 'activity' && !replayed ? `activity ${source}` : `${source} ${seq}`;
}
