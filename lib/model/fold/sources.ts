// A page's event, a decoder and inference may all tell of one run. The more exact source wins, in that order.
import { LIMITS } from '../limits';
import { ANNOUNCED, COMMON, INFERRED, showsWork, type Fact, type Stamped } from '../signal';
import type { RunState, SessionState } from '../state';
import { hasEnded, isOver } from './endings';
import { derived, type Heard } from './live-run';

/** Two sources that tell of one moment are no further apart than this. */
const SLACK_MS = 1000;

/** A run that other sources may tell of too. */
interface Shared extends Pick<Stamped, 'protocol' | 'session'> {
  run: RunState;
  /** The latest step that its decoder told. Approvals alone do not count as one: many wires carry those apart. */
  step?: Stamped;
  /** Inference sees it too, and will tell its end. */
  isWatched?: boolean;
  /** Its decoder has met an event that it does not know, and has told of no ask since. */
  isPuzzled?: boolean;
  /** The id of an ask that only the page's look has shown. */
  seenAsk?: string;
  /** The decoder's id for each call that the page has announced as well. */
  calls?: Map<string, string>;
}

/** Decides which run each fact goes into, if any, where a page has several sources. */
export class Sources {
  /** The latest run that a decoder or inference began, unless the page has announced it since. */
  #latest: Shared | undefined;
  /** The run of each session that the page is announcing. */
  readonly #announced = new Map<string, Shared>();
  /** The announced run that each session of a lesser source tells of, until that session begins another. */
  readonly #overruled = new Map<string, Shared>();
  #isModelAnnounced = false;

  constructor(
    private readonly sessions: ReadonlyMap<string, SessionState>,
    private readonly pass: (signal: Stamped) => void,
  ) {}

  take(signal: Stamped): void {
    // The tab's own signals name their run.
    if (signal.local !== undefined) return this.pass(signal);
    if (signal.protocol === ANNOUNCED) return this.#announce(signal);
    const announced = this.#announcedFor(signal);
    if (announced) this.#supplement(announced, signal);
    else if (signal.protocol === INFERRED) this.#infer(signal);
    else this.#decode(signal);
  }

  /** Follows what the signals did. Returns true if a decoder's run has just taken the place of an inferred one. */
  hear({ signal, before, run }: Heard, { parentId }: SessionState): boolean {
    if (!run || parentId) return false;
    const { type, protocol, session } = signal;
    const latest = this.#latest;
    for (const each of this.#announced.values()) if (each.run.ids[0] === run.ids[0]) each.run = run;
    if (latest && latest.run.ids[0] === run.ids[0]) {
      latest.run = run;
      if (type === 'withdraw') this.#latest = undefined;
    } else if (before?.sources.length === 0 && isOpen(run)) {
      if (protocol === ANNOUNCED) this.#announced.set(session, { protocol, session, run });
      else return this.#begin({ protocol, session, run }, signal);
    }
    return false;
  }

  #begin(shared: Shared, signal: Stamped): boolean {
    const open = this.#latest && isOpen(this.#latest.run) ? this.#latest : undefined;
    const isReplacing = open?.protocol === INFERRED;
    if (isReplacing) this.#tell(open, signal, { type: 'withdraw' });
    // Inference follows the run that the user prompted, and not one that begins beside it.
    else if (open && (signal.type !== 'prompt' || open.run.inferred)) return false;
    this.#latest = { ...shared, isWatched: isReplacing };
    return isReplacing;
  }

  #announce(signal: Stamped): void {
    const { type, session, at } = signal;
    const latest = this.#latest;
    this.#isModelAnnounced ||= type === 'info';
    if (this.#announced.size > LIMITS.sessionsInTab) this.#announced.clear();
    if (type === 'prompt') this.#announced.delete(session);
    if (type === 'prompt' && latest) {
      this.#latest = undefined;
      const isSame = isOpen(latest.run) || at - latest.run.activeAt < SLACK_MS;
      if (isSame && (latest.step ?? latest.run.asks[0])) return this.#carryOn(latest, signal);
      if (isOpen(latest.run)) return this.#replace(latest, signal);
    }
    const shared = this.#announced.get(session);
    if (shared?.calls) this.pass(into(shared, withDecodedCall(signal, shared.run, shared.calls)));
    else this.pass(signal);
    if (type === 'end') this.#announced.delete(session);
  }

  /** The steps that were decoded stand, and the page tells the rest. */
  #carryOn(decoded: Shared, prompt: Stamped): void {
    decoded.calls = new Map();
    this.#announced.set(prompt.session, decoded);
    this.#overruled.set(nameOf(decoded), decoded);
    this.#tell(decoded, prompt, { type: 'resume' });
  }

  /** Of a run with no decoded step, only the wait and the model are kept. */
  #replace(lesser: Shared, prompt: Stamped): void {
    const { startedAt, model } = lesser.run;
    this.#tell(lesser, prompt, { type: 'withdraw' });
    this.pass({ ...prompt, at: Math.min(prompt.at, startedAt) });
    const announced = this.#announced.get(prompt.session);
    if (!announced) return;
    this.#overruled.set(nameOf(lesser), announced);
    this.#supplement(announced, { ...prompt, type: 'info', model });
  }

  /** The announced run that a lesser source's fact is about. What follows that run's end is left over from it. */
  #announcedFor(signal: Stamped): Shared | undefined {
    if (this.#announced.size + this.#overruled.size === 0) return undefined;
    const name = nameOf(signal);
    const known = this.#overruled.get(name);
    const isBeginning = ['prompt', 'resume', 'start'].includes(signal.type);
    const isOfSession = signal.type === 'view' || signal.type === 'info';
    if (known && (isOpen(known.run) || !(isBeginning || isOfSession))) return known;
    if (isBeginning) this.#overruled.delete(name);

    const open = [...this.#announced.values()].findLast(({ run }) => isOpen(run));
    // Another session's run that was under way already goes on by itself.
    const own = open?.session === signal.session ? undefined : this.sessions.get(signal.session)?.run;
    if (!open || (own && isOpen(own))) return undefined;
    if (this.#overruled.size >= LIMITS.sessionsInTab) this.#overruled.clear();
    this.#overruled.set(name, open);
    return open;
  }

  /** A decoder adds only what the page does not say: usage, the model, and the end of what it began before. */
  #supplement(announced: Shared, signal: Stamped): void {
    const { run, calls } = announced;
    const isTakenOver = (id: string): boolean => [...(calls?.values() ?? [])].includes(id);
    const own = { ...run, calls: run.calls.filter(({ id, stage }) => stage !== 'running' || !isTakenOver(id)) };
    if (signal.type === 'info' && !this.#isModelAnnounced)
      this.#tell(announced, signal, { type: 'info', model: signal.model });
    else if (signal.type === 'usage' || (signal.protocol === announced.protocol && endsSomethingOf(own, signal)))
      this.pass(into(announced, signal));
  }

  #decode(signal: Stamped): void {
    const latest = this.#latest;
    if ('guessed' in signal && signal.guessed && !fits(signal, this.sessions.get(signal.session)?.run)) return;
    const isInferring = latest?.protocol === INFERRED && isOpen(latest.run);
    // A prompt's request is timed better than its key press, unless the page kept the user waiting first.
    if (isInferring && signal.type === 'prompt' && signal.at - latest.run.startedAt > SLACK_MS)
      return this.pass({ ...signal, at: latest.run.startedAt });
    // A reply ends so that the user can answer.
    if (
      signal.type === 'finish' &&
      signal.ending === 'completed' &&
      latest?.session === signal.session &&
      isSeenAsking(latest)
    )
      return;
    const isUnread = latest?.session === signal.session && !latest.step && isOpen(latest.run);
    this.pass(isUnread ? besideInference(latest, signal) : signal);
    const own = this.#latest?.session === signal.session ? this.#latest : undefined;
    if (own && (signal.type === 'unknown' || (signal.type === 'ask' && !signal.guessed)))
      own.isPuzzled = signal.type === 'unknown';
    if (own && showsWork(signal) && (own.step || (signal.type !== 'ask' && signal.type !== 'answer')))
      own.step = signal;
  }

  /** Inference shows a decoder's run only until the decoder tells a step, and ends it only if the decoder does not. */
  #infer(heard: Stamped): void {
    const { type, at } = heard;
    if (type === 'prompt' && this.#latest && !isOpen(this.#latest.run) && this.#latest.run.activeAt < at)
      this.#latest = undefined;
    const latest = this.#latest;
    if (type === 'withdraw' && !(latest?.protocol === INFERRED && isOpen(latest.run))) return;
    if (!latest || latest.protocol === INFERRED)
      return this.pass(type === 'lost' ? derived(heard, { type: 'end', ending: 'unknown' }) : heard);

    const { run, step } = latest;
    const signal = { ...heard, inferred: true };
    if (hasEnded(run)) return;
    if (type === 'prompt') {
      latest.isWatched = true;
      if (!step && run.end) this.#tell(latest, signal, { type: 'resume' });
    } else if (signal.type === 'ask' && step && (latest.protocol === COMMON || (latest.isPuzzled && !run.asks[0]))) {
      // A page may ask of its own accord, or in words that are not known.
      latest.seenAsk = signal.id;
      this.pass(into(latest, { ...signal, call: undefined, vague: true, guessed: latest.protocol !== COMMON }));
    } else if (signal.type === 'end') {
      if (latest.protocol === COMMON && run.wait?.outcome && signal.ending !== 'stopped') return;
      const isCut = signal.ending === 'failed' || signal.ending === 'stopped';
      const isAtWork = step?.type === 'ask' || (step?.type === 'tool' && latest.protocol !== COMMON);
      if ((step && step.at > at + SLACK_MS) || (isAtWork && !isCut)) return;
      // A run whose end was not seen goes on if its decoder has more to say.
      this.#tell(latest, signal, signal.ending === 'unknown' ? { type: 'lost', left: true } : signal);
    } else if (step ? endsSomethingOf(run, signal) : type !== 'lost' || run.inferred) {
      // The page no longer asks anything, whoever told of it.
      this.pass(into(latest, signal.type === 'answer' && !step ? { ...signal, id: undefined } : signal));
    }
  }

  #tell(shared: Shared, cause: Stamped, fact: Fact): void {
    this.pass(into(shared, derived(cause, fact)));
  }
}

const isOpen = (run: RunState): boolean => !run.lost && !isOver(run);
const isSeenAsking = ({ run, seenAsk }: Shared): boolean => run.asks.some(({ id }) => id === seenAsk);
/** A guess begins no run, and brings none back. */
const fits = ({ type }: Stamped, run?: RunState): boolean =>
  run !== undefined && !run.wait?.outcome && (type === 'ask' || run.asks.length > 0);
const nameOf = ({ protocol, session }: Pick<Stamped, 'protocol' | 'session'>): string => `${protocol} ${session}`;

/** A fact's own ids for its run, and its harness's clock, mean nothing in another source's. */
function into({ protocol, session, run }: Shared, signal: Stamped): Stamped {
  return { ...signal, protocol, session, local: run.ids[0], run: undefined, reply: undefined, reportedAt: undefined };
}

/** What a decoder's fact means in a run of which it has understood no step, and which inference may be showing. */
function besideInference({ run, isWatched }: Shared, signal: Stamped): Stamped {
  if (signal.type === 'unknown' && run.inferred) return { ...signal, type: 'activity' };
  if (signal.type === 'ask' && run.inferred) return { ...signal, call: undefined, vague: true };
  // A stream that was not understood may end long before its run does.
  const isEnd = signal.type === 'end' || (signal.type === 'close' && ['ended', 'unfollowed'].includes(signal.how));
  const isBlindEnd = isEnd && isWatched && !run.finish && (signal.ending ?? 'unknown') === 'unknown';
  return isBlindEnd ? { ...derived(signal, { type: 'activity' }), inferred: true } : signal;
}

function endsSomethingOf({ calls, asks }: RunState, signal: Stamped): boolean {
  if (signal.type === 'answer') return asks.some(({ ids }) => ids.includes(signal.id ?? ''));
  return (
    signal.type === 'result' && calls.some(({ id, tool }) => (signal.call ? id === signal.call : tool === signal.tool))
  );
}

/** A call that the page announces is the decoder's oldest open one of that tool, if there is one. */
function withDecodedCall(signal: Stamped, run: RunState, calls: Map<string, string>): Stamped {
  if (!('call' in signal) || signal.call === undefined) return signal;
  const taken = [...calls.values()];
  const tool = 'tool' in signal && signal.tool;
  const decoded = run.calls.find((each) => each.tool === tool && !taken.includes(each.id));
  const call = calls.get(signal.call) ?? decoded?.id ?? signal.call;
  if (signal.type === 'result') calls.delete(signal.call);
  else calls.set(signal.call, call);
  return { ...signal, call };
}
