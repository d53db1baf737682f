// A run as one tab follows it: each fact is timed, named, and then folded as it comes.
import { LIMITS } from '../limits';
import { isStep, timeOf, type Fact, type Stamped, type Usage } from '../signal';
import type { Moment, RunState } from '../state';
import type { RunSummary, Span } from '../timeline';
import { fold } from './fold';
import { STEP_MS, type HarnessClock } from './harness-clock';
import type { Keys } from './keys';

/** A page may send its next request before it has read all of the reply before. */
const RECENT_REPLIES = 8;

/** What a signal did. */
export interface Heard {
  signal: Stamped;
  /** Its run, if it has one in this tab. */
  before?: RunState;
  run?: RunState;
  /** The spans that it closed, and the run if it ended it. */
  spans: Span[];
  ended?: RunSummary;
  /** What history needs to be told. */
  reported?: Stamped[];
}

export class LiveRun {
  /** The responses that have carried it. Each replaces the one before. */
  replies: string[] = [];
  #isReplyOpen = false;
  #isNew = true;
  /** History with no times says only that a thing happened after the latest fact before it. A start may come first. */
  #reachedAt: number;

  /** `usageBefore` is the session's, on a wire that counts so. */
  constructor(
    public run: RunState,
    readonly keys: Keys,
    private readonly clock: HarnessClock,
    readonly usageBefore?: Usage,
  ) {
    this.#reachedAt = run.activeAt;
  }

  get isCarried(): boolean {
    return this.#isReplyOpen && !this.run.lost;
  }

  isReplaced({ type, reply }: Stamped): boolean {
    return type !== 'usage' && reply !== undefined && this.replies.slice(0, -1).includes(reply);
  }

  take(told: Stamped): Heard | undefined {
    const before = this.run;
    const { type, reply, run: id, replayed } = told;
    if (reply && type !== 'info' && !this.replies.includes(reply))
      [this.replies, this.#isReplyOpen] = [[...this.replies.slice(1 - RECENT_REPLIES), reply], true];
    if (type === 'close') this.#isReplyOpen = false;
    // This tab has missed nothing, and knows as much as the page does.
    if (type === 'state' && !told.local && !before.lost && !this.#isNew) return undefined;
    // Only a page that lost contact can have it back.
    if (type === 'back' && this.#isNew) return undefined;
    if (id !== undefined && !before.ids.includes(id))
      this.run = { ...before, id: before.id ?? id, ids: [...before.ids.slice(0, LIMITS.runIds), id] };

    const activity = { ...derived(told, { type: 'activity' }), reportedAt: undefined, local: before.ids[0] };
    const isRepeat = told.type === 'phase' && !replayed && told.phase === before.phase?.kind && isUnderWay(before);
    // It says nothing new of the run, but its time may show that the clock was set.
    if (isRepeat) this.#timed(told);
    const named = isRepeat
      ? { signal: activity, isKnown: false }
      : this.keys.name(told.snapshot ? told : this.#afterStart(told), before);
    const signal = { ...(named.isKnown ? named.signal : this.#timed(named.signal)), local: before.ids[0] };
    // A phase in history is of no use without its time, and live frames can overtake the history that fills a gap.
    const isOld = (type === 'phase' || type === 'retry' || type === 'unknown') && replayed;
    const isUntimed = isOld && told.reportedAt === undefined;
    // But only a later phase shows that a call which needs no result is over.
    const endsCall =
      isUntimed &&
      before.calls.some(({ id, resultOptional, start }) => resultOptional && start && this.keys.isReplayed(id));
    // One that history has is applied again, since steps that were fenced may have been replayed before it.
    const isPast = (isUntimed && !endsCall) || timeOf(signal) < (before.phase?.since ?? before.activeAt);
    const lacksCall = signal.type === 'ask' && before.asks.some(({ id, call }) => id === signal.id && !call);
    const isStale = isOld ? isPast : named.isKnown && !lacksCall;

    // A fact that is no news shows only that the page is in contact.
    const applied = isStale ? activity : signal;
    const moment = momentOf(this.run, applied, this.#reachedAt);
    const folded = fold(this.run, applied, moment);
    this.keys.note(signal, before, folded);
    const { run, spans } = folded;
    this.run = run;
    if (type !== 'start' && !isStale) this.#reachedAt = Math.max(this.#reachedAt, Math.min(moment.at, run.activeAt));

    // If a call's start was missed, history would take the time of its progress for that of its start.
    const isProgress = isStale && !replayed && signal.type === 'tool' && hasUntimedStart(before, signal.call);
    const reported: Stamped[] = isUntimed || isProgress || type === 'keepalive' ? [] : [signal];
    if (this.#isNew && run.model) reported.push({ ...activity, type: 'info', model: run.model });
    // History drops a fact that it has already, and would not learn from that one that contact is back.
    const isBack = before.lost && !run.lost && isStep(signal);
    if (isBack || (isStale && !replayed)) reported.push({ ...activity, replayed: isBack || undefined });
    this.#isNew = false;
    return { signal, before, run, spans, reported };
  }

  /** Nothing in a run happens before its start, so the clock was set back. After its end, only an id shows whose a fact is. */
  #afterStart(signal: Stamped): Stamped {
    const { joined, end, startedAt } = this.run;
    const isTimed = signal.reportedAt !== undefined && !signal.replayed;
    const isOwn = !joined && (!end || signal.run !== undefined) && (isStep(signal) || signal.type === 'end');
    return isTimed && isOwn && timeOf(signal) < startedAt - STEP_MS ? this.clock.step(signal) : signal;
  }

  /** Lets the harness's clock learn from a fact that is news. */
  #timed(signal: Stamped): Stamped {
    const { run } = this;
    if (signal.reportedAt === undefined || signal.replayed) return signal;
    if (signal.snapshot) return this.#afterStart(signal);
    if (signal.type === 'start' && run.isPrompt)
      return signal.joined ? signal : this.clock.startAfter(run.startedAt, signal);
    if (run.joined || run.end || !(isStep(signal) || ['start', 'unknown', 'end'].includes(signal.type))) return signal;
    const { stage, start } = run.calls.find(({ id }) => 'call' in signal && id === signal.call) ?? {};
    // A call's progress may repeat its start, and the results of calls that ran together may be told in any order.
    if (signal.type === 'tool' && (stage === 'running' || stage === 'held')) return signal;
    const causeAt = signal.type !== 'result' ? run.reportedAt : start?.timing === 'reported' ? start.at : undefined;
    return timeOf(signal) < (causeAt ?? run.startedAt) - STEP_MS ? this.clock.step(signal) : signal;
  }
}

const isUnderWay = ({ finish, wait, lost, end, isPrompt, summarisedIn }: RunState): boolean =>
  !(finish ?? wait ?? lost ?? end ?? isPrompt ?? summarisedIn);

const hasUntimedStart = ({ calls }: RunState, call: string | undefined): boolean =>
  calls.some(({ id, start }) => id === call && start && !start.timing);

function momentOf({ startedAt, activeAt }: RunState, signal: Stamped, reachedAt: number): Moment {
  const earliest = signal.type === 'start' ? -Infinity : startedAt;
  if (signal.reportedAt !== undefined) return { at: Math.max(earliest, timeOf(signal)), timing: 'reported' };
  if (signal.replayed) return { at: reachedAt };
  return { at: Math.max(activeAt, signal.at), timing: signal.late ? undefined : 'observed' };
}

/** A fact that follows from a signal, with that signal's evidence and stamp. */
export function derived(signal: Stamped, fact: Fact): Stamped {
  const { protocol, session, at, source, seq, offset, late, run, reply, reportedAt, replayed, inferred } = signal;
  return { protocol, session, at, source, seq, offset, late, run, reply, reportedAt, replayed, inferred, ...fact };
}

/** The fact that tells what is open in a run. */
export function stateOf(run: RunState, now: number): Fact {
  const kind = run.phase?.kind;
  return {
    type: 'state',
    ageMs: Math.max(0, now - run.startedAt),
    joined: run.joined,
    reopened: run.isReopened,
    phase: kind === 'retry' || kind === 'call' ? undefined : kind,
    calls: run.calls.map(({ id, tool, runBy, resultOptional, stage, tentative, start }) => {
      return { id, tool, runBy, resultOptional, stage, tentative, isRunning: start !== undefined };
    }),
    asks: run.asks.map(({ start: _start, ...ask }) => ask),
  };
}
