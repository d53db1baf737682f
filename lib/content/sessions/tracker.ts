import { LIMITS } from '../../model/limits';
import { reduce, type Step } from '../../model/reduce';
import type { Addressed, Stamped } from '../../model/signal';
import type { SessionState } from '../../model/state';

/** A signal that changed a session, and what it did. */
export interface Change extends Step {
  signal: Stamped;
}

/** The sessions of one page, kept by the reducer. */
export class Tracker {
  /** Least recently changed first. */
  readonly sessions = new Map<string, SessionState>();
  /** The session of the latest `view` or `prompt`, or else of the latest run to begin. */
  viewed: Pick<Stamped, 'session' | 'protocol'> | undefined;
  /** The latest `prompt`. */
  prompted: Pick<Stamped, 'session'> | undefined;
  /** Every signal so far, until `resume` says what they follow. */
  #early: Stamped[] | undefined = [];
  /** Runs that an earlier page left open. None is shown until this page hears of it. */
  #dormant = new Map<string, SessionState>();
  /** Sessions with a run that another tab left open. Only history knows what their signals change. */
  #unfinished = new Set<string>();
  #listeners = new Set<(change: Change) => void>();
  #isViewNamed = false;
  #seq = 0;

  /** `forward` is given each signal that history needs, and `onLimit` each limit that cost a step. */
  constructor(
    private readonly source: string,
    private readonly forward: (signal: Stamped) => void,
    private readonly onLimit?: (limit: 'calls' | 'sessions') => void,
  ) {}

  /** Hears every change, and every `view`. Right after `resume`, the first few changes may be heard again. */
  listen(listener: (change: Change) => void): void {
    this.#listeners.add(listener);
  }

  take(signal: Addressed, at: number): void {
    const stamped = { ...signal, at, source: this.source, seq: this.#seq++ };
    if (this.#early && this.#early.push(stamped) > LIMITS.signalsPerSecond) this.resume([]);
    else this.#apply(stamped);
  }

  /** Signals were dropped, and any run's end may have been among them. */
  loseAll(at: number): void {
    const live = [...this.sessions.values()].filter(({ run }) => run && !run.lost && !run.paused);
    for (const { id: session, protocol } of live) this.take({ type: 'lost', session, protocol }, at);
  }

  /** Takes up the runs that were open before this page loaded. The overlay does not wait for them. */
  resume(own: SessionState[], others: string[] = []): void {
    const early = this.#early ?? [];
    this.#early = undefined;
    this.#unfinished = new Set(others);
    this.#dormant = new Map(
      own.map((state) => [state.id, { ...state, run: state.run && { ...state.run, lost: true } }]),
    );
    for (const { session } of early) this.sessions.delete(session);
    for (const signal of early) this.#apply(signal);
  }

  #apply(signal: Stamped): void {
    const { session, type } = signal;
    const shown = this.sessions.get(session);
    const before = shown ?? this.#dormant.get(session);
    const step = reduce(before, signal);
    const isChanged = step.state.applied !== before?.applied;
    if ((isChanged || this.#unfinished.has(session)) && !this.#early) this.forward(signal);
    if (isOneTooMany(before, signal)) this.onLimit?.('calls');
    if (!this.#early && step.state.run && !before?.run) this.#introduce(step.state, signal);

    if (isChanged && !shown && step.state.run?.lost) this.#dormant.set(session, step.state);
    else if (isChanged) this.#keep(step.state);

    const isNewRun = type === 'start' && isChanged && !step.state.parentId && !this.#isViewNamed;
    // After an update, a run that goes on is all that the page has said.
    const isTakenUp = !this.viewed && before?.run && this.sessions.has(session) && !step.state.parentId;
    if (type === 'view' || type === 'prompt' || isNewRun || isTakenUp) this.viewed = signal;
    if (type === 'prompt') this.prompted = signal;
    this.#isViewNamed ||= type === 'view';
    if (isChanged || type === 'view') for (const listener of this.#listeners) listener({ ...step, signal });
  }

  /** History keeps nothing of a session before its first run, so what was learnt by then is told again. */
  #introduce(
    { id: session, protocol, model, parentId: parent, last }: SessionState,
    { at, source, seq }: Stamped,
  ): void {
    if (last || !(model ?? parent)) return;
    this.forward({ type: 'info', model, parent, protocol, session, at, source, seq: seq + 0.5 });
  }

  #keep(state: SessionState): void {
    this.#dormant.delete(state.id);
    this.sessions.delete(state.id);
    this.sessions.set(state.id, state);
    if (this.sessions.size <= LIMITS.sessionsInTab) return;
    const states = [...this.sessions.values()];
    const oldest = states.find(({ run }) => !run) ?? states.find(({ run }) => run?.lost) ?? states[0]!;
    this.sessions.delete(oldest.id);
    if (oldest.run && !oldest.run.lost) this.onLimit?.('sessions');
  }
}

/** The reducer has no room for this call or question. */
function isOneTooMany(state: SessionState | undefined, signal: Stamped): boolean {
  const isOver = (open: { id: string }[] = [], id: string): boolean =>
    open.length >= LIMITS.openCalls && !open.some((each) => each.id === id);
  if (signal.type === 'ask') return isOver(state?.run?.asks, signal.id);
  return (signal.type === 'call' || signal.type === 'tool') && isOver(state?.run?.calls, signal.call);
}
