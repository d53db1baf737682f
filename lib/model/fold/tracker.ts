import { LIMITS, TRAFFIC_LIMITS } from '../limits';
import type { Addressed, Stamp, Stamped } from '../signal';
import { compact } from '../spans';
import type { SessionState, Unfinished } from '../state';
import { HarnessClock } from './harness-clock';
import { ownKey } from './keys';
import { derived, stateOf, type Heard } from './live-run';
import { Session } from './session';
import { Sources } from './sources';

/** A fact that is told sooner than this after it happened counts as heard at the time. */
const BACKDATED_MS = 1000;

/** What a signal did, and its session's state after it. */
export interface Change extends Heard {
  state: SessionState;
  /** Counts the changes, and starts again if they are told again. */
  seq: number;
}

/** A signal of the tab's own may name its run by the tab's id for it. */
type Taken = Addressed & Pick<Stamp, 'local'>;

/** Keeps the live state of one page's sessions, and passes each signal on to history with its run's id and its key. */
export class Tracker {
  /** Those that have something to show, least recently changed first. */
  readonly sessions = new Map<string, SessionState>();
  /** The session of the latest `view` or `prompt`, or else of the latest run to begin. */
  viewed: Pick<Stamped, 'type' | 'session' | 'protocol'> | undefined;
  /** The latest `prompt`. */
  prompted: Pick<Stamped, 'session'> | undefined;
  /** Also those with a run that this tab left open before a reload, which shows only once this page hears of it. */
  readonly #all = new Map<string, Session>();
  /** The signals that came before `resume`. They are shown at once, and applied again once the earlier runs are known. */
  #early: [Taken, number, boolean?][] | undefined = [];
  readonly #clocks = new Map<string, HarnessClock>();
  readonly #listeners = new Set<(change: Change) => void>();
  #sources = new Sources(this.sessions, (signal) => this.#pass(signal));
  #isViewNamed = false;
  #setBackMs = 0;
  #seq = 0;
  #changes = 0;
  #sent = 0;

  /** `forward` is given each signal that history needs, and `onLimit` each limit that cost a step. */
  constructor(
    private readonly source: string,
    private readonly forward?: (signal: Stamped) => void,
    private readonly onLimit?: (limit: 'calls' | 'sessions') => void,
  ) {}

  /** Hears every change, and every `view`. Right after `resume`, the first few changes may be heard again. */
  listen(listener: (change: Change) => void): void {
    this.#listeners.add(listener);
  }

  /** `isLate` means that the page was frozen or blocked until just before `at`. */
  take(signal: Taken, at: number, isLate?: boolean): void {
    if (this.#early && this.#early.push([signal, at, isLate]) > TRAFFIC_LIMITS.backlog) return this.resume([]);
    const { agoMs = 0, session: id, ...fact } = signal;
    const stamp: Omit<Stamp, 'session'> = { at: at - agoMs, source: this.source, seq: this.#seq++ };
    if (agoMs > BACKDATED_MS) stamp.backdated = true;
    // A prompt is the page's own doing, so it is never heard late.
    const late = (isLate && signal.type !== 'prompt') || undefined;
    const open = (): string[] =>
      [...this.sessions.values()]
        .filter(({ protocol, run }) => protocol === signal.protocol && run)
        .map(({ id }) => id);
    for (const session of id === undefined ? open() : [id])
      this.#sources.take(this.#clockOf(signal.protocol).read({ ...fact, ...stamp, session, late }));
  }

  /** Signals were dropped, and any run's end may have been among them. */
  loseAll(at: number): void {
    for (const { protocol, session, local } of this.states(at))
      this.take({ type: 'lost', protocol, session, local }, at);
  }

  /** What is open in each run that is in contact, as signals. */
  states(now: number): Taken[] {
    return [...this.#all.values()].flatMap(({ state: { id: session, protocol }, open }) =>
      open
        .filter(({ lost, wait }) => !lost && !wait?.outcome)
        .map((run) => ({ ...stateOf(run, now), protocol, session, run: run.id, local: run.ids[0] })),
    );
  }

  /** How far this computer's clock has been set back since the page loaded. Our own time runs on regardless. */
  setBack(totalMs: number): void {
    if (totalMs !== this.#setBackMs)
      for (const clock of this.#clocks.values()) clock.setBack(totalMs - this.#setBackMs);
    this.#setBackMs = totalMs;
  }

  /** Takes up the runs that were open before this page loaded. */
  resume(unfinished: Unfinished[]): void {
    const early = this.#early;
    if (!early) return;
    [this.#early, this.#seq, this.#changes] = [undefined, 0, 0];
    for (const each of [this.#all, this.sessions, this.#clocks]) each.clear();
    this.#sources = new Sources(this.sessions, (signal) => this.#pass(signal));
    for (const each of unfinished) this.#add({ ...each, model: each.run.model });
    for (const taken of early) this.take(...taken);
  }

  #pass(signal: Stamped): void {
    if (signal.type === 'rename') this.#rename(signal, signal.to);
    else this.#sessionOf(signal.session, signal.protocol).take(signal);
  }

  /** Only the prompt moves: nothing else has happened in a chat that has no id yet. */
  #rename(signal: Stamped, to: string): void {
    const { run, model } = this.sessions.get(signal.session) ?? {};
    const moved = { ...signal, session: to, run: undefined };
    const session = this.#sessionOf(to, signal.protocol);
    if (run) this.#all.get(signal.session)!.take({ ...derived(signal, { type: 'withdraw' }), local: run.ids[0] });
    if (run) session.take({ ...derived(moved, { type: 'prompt' }), at: run.startedAt, reportedAt: undefined });
    session.take(derived(moved, { type: 'info', model }));
  }

  #clockOf(protocol: string): HarnessClock {
    if (this.#clocks.size > LIMITS.sessionsInTab) this.#clocks.clear();
    return this.#clocks.get(protocol) ?? this.#clocks.set(protocol, new HarnessClock()).get(protocol)!;
  }

  #sessionOf(id: string, protocol: string): Session {
    return this.#all.get(id) ?? this.#add({ id, protocol });
  }

  #add(state: SessionState & Partial<Unfinished>): Session {
    const session: Session = new Session(state, this.#clockOf(state.protocol), (heard) => this.#hear(heard, session));
    this.#all.set(state.id, session);
    if (this.#all.size > 3 * LIMITS.sessionsInTab)
      this.#all.delete(this.#all.keys().find((id) => !this.sessions.has(id))!);
    return session;
  }

  #hear(heard: Heard, { state }: Session): void {
    const { signal, before, run, reported = [] } = heard;
    const { type } = signal;
    for (const each of this.#early ? [] : reported) {
      // A title may hold the user's words.
      const sent = { ...each, title: undefined, rewinds: undefined, parent: state.parentId, seq: this.#sent++ };
      this.forward?.(compact({ ...sent, key: each.key ?? ownKey(sent) }));
    }
    if (isOneTooMany(heard)) this.onLimit?.('calls');

    const wasShown = this.sessions.has(state.id);
    const isChanged = type === 'info' || (run !== undefined && (wasShown || !run.lost || heard.ended !== undefined));
    if (isChanged) this.#keep(state);
    // After an update of the extension, a run that goes on is all that the page has said.
    const isBegun = type === 'start' ? !this.#isViewNamed && before?.sources.length === 0 : !this.viewed;
    if (type === 'view' || type === 'prompt' || (isBegun && isChanged && state.run && !state.parentId))
      this.viewed = signal;
    // A run may be withdrawn because it turns out to be another session's.
    if (type === 'withdraw' && this.viewed?.type === 'start' && this.viewed.session === state.id)
      this.viewed = undefined;
    if (this.#sources.hear(heard, state)) this.viewed = signal;
    if (type === 'prompt') this.prompted = signal;
    this.#isViewNamed ||= type === 'view';
    if (!isChanged && type !== 'view') return;
    const change = { ...heard, state, seq: this.#changes++ };
    for (const listener of this.#listeners) listener(change);
  }

  #keep(state: SessionState): void {
    this.sessions.delete(state.id);
    this.sessions.set(state.id, state);
    if (this.sessions.size <= LIMITS.sessionsInTab) return;
    const states = [...this.sessions.values()];
    const oldest = states.find(({ run }) => !run) ?? states.find(({ run }) => run?.lost) ?? states[0]!;
    for (const each of [this.sessions, this.#all]) each.delete(oldest.id);
    if (oldest.run && !oldest.run.lost) this.onLimit?.('sessions');
  }
}

/** The run had no room for this call or ask. */
function isOneTooMany({ signal, before, run }: Heard): boolean {
  if (signal.type === 'ask') return before?.asks.length === LIMITS.openCalls && before.asks === run?.asks;
  const isCall = (signal.type === 'call' || signal.type === 'tool') && signal.call !== undefined;
  return isCall && before?.calls.length === LIMITS.openCalls && !before.calls.some(({ id }) => id === signal.call);
}
