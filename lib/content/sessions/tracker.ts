import { HarnessClock } from '../../model/harness-clock';
import { Keys, ownKey, resultKey } from '../../model/identity';
import { LIMITS, TRAFFIC_LIMITS } from '../../model/limits';
import { beginsRun, reduce, runOf, type Step } from '../../model/reduce';
import type { Addressed, Signal, Stamped } from '../../model/signal';
import { compact } from '../../model/spans';
import type { SessionState, Unfinished } from '../../model/state';

/** A signal that changed a session, and what it did. */
export interface Change extends Step {
  signal: Stamped;
}

/** Keeps the live state of one page's sessions, and passes each signal on to history with its run's id and its key. */
export class Tracker {
  /** Least recently changed first. */
  readonly sessions = new Map<string, SessionState>();
  /** The session of the latest `view` or `prompt`, or else of the latest run to begin. */
  viewed: Pick<Stamped, 'session' | 'protocol'> | undefined;
  /** The latest `prompt`. */
  prompted: Pick<Stamped, 'session'> | undefined;
  /** The signals that came before `resume`. They are shown at once, and applied again once the earlier runs are known. */
  #early: Stamped[] | undefined = [];
  /** Runs that this tab left open before it was reloaded. One is shown only when this page hears of it. */
  #dormant = new Map<string, SessionState>();
  /** What has been heard of each session's latest run. */
  #keys = new Map<string, Keys>();
  #clocks = new Map<string, HarnessClock>();
  #listeners = new Set<(change: Change) => void>();
  #isViewNamed = false;
  #seq = 0;
  #sent = 0;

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

  /** `isLate` means that the page was frozen or blocked until just before `at`. */
  take({ agoMs = 0, ...signal }: Addressed, at: number, isLate?: boolean): void {
    const stamped: Stamped = { ...signal, at: at - agoMs, source: this.source, seq: this.#seq++ };
    // A prompt is the page's own doing, so it is never heard late.
    if (isLate && signal.type !== 'prompt') stamped.late = true;
    const offset = this.#clockOf(signal.protocol).observe(stamped);
    if (offset !== undefined) stamped.offset = offset;
    if (this.#early && this.#early.push(stamped) > TRAFFIC_LIMITS.backlog) this.resume([]);
    else this.#apply(stamped);
  }

  /** Signals were dropped, and any run's end may have been among them. */
  loseAll(at: number): void {
    const live = [...this.sessions.values()].filter(({ run }) => run && !run.lost && !run.paused);
    for (const { id: session, protocol } of live) this.take({ type: 'lost', session, protocol }, at);
  }

  /** Takes up the runs that were open before this page loaded. */
  resume(unfinished: Unfinished[]): void {
    const early = this.#early ?? [];
    this.#early = undefined;
    this.#keys.clear();
    for (const { state, keys } of unfinished) {
      this.#dormant.set(state.id, { ...state, run: state.run && { ...state.run, lost: true } });
      this.#keys.set(state.id, new Keys(keys));
    }
    for (const { session } of early) this.sessions.delete(session);
    for (const signal of early) this.#apply(signal);
  }

  #clockOf(protocol: string): HarnessClock {
    if (this.#clocks.size > LIMITS.sessionsInTab) this.#clocks.clear();
    return this.#clocks.get(protocol) ?? this.#clocks.set(protocol, new HarnessClock()).get(protocol)!;
  }

  #apply(heard: Stamped): void {
    const { session, type } = heard;
    const shown = this.sessions.get(session);
    const before = shown ?? this.#dormant.get(session);
    const run = runOf(before, heard);
    const isNewRun = !run && beginsRun(heard);
    const local = heard.local ?? run?.ids[0] ?? (isNewRun ? `~${heard.source}.${heard.seq}` : undefined);
    const signal = local === heard.local ? heard : { ...heard, local };
    const keys = run
      ? this.#keys.get(session)
      : isNewRun
        ? this.#keys.set(session, new Keys()).get(session)
        : undefined;

    // A fact that was heard before shows only that the page is in contact.
    const step = reduce(
      before,
      keys?.isKnown(signal) ? { ...signal, type: 'beat', keepalive: false, replayed: true } : signal,
    );
    const { state } = step;
    const isChanged = state !== before && (before !== undefined || state.run !== undefined || type === 'info');
    const key = (keys ?? new Keys()).next(signal);
    if (!isNewRun) for (const { kind, callId } of step.spans) if (kind === 'tool') keys?.add(resultKey(callId!));
    if (!this.#early) this.#report({ ...signal, key }, before, state, isNewRun);
    if (isOneTooMany(before, signal)) this.onLimit?.('calls');

    if (isChanged && !shown && state.run?.lost) this.#dormant.set(session, state);
    else if (isChanged) this.#keep(state);

    const isStarted = isNewRun && !state.parentId && !this.#isViewNamed;
    // After an update of the extension, a run that goes on is all that the page has said.
    const isTakenUp = !this.viewed && before?.run && this.sessions.has(session) && !state.parentId;
    if (type === 'view' || type === 'prompt' || isStarted || isTakenUp) this.viewed = signal;
    if (type === 'prompt') this.prompted = signal;
    this.#isViewNamed ||= type === 'view';
    if (isChanged || type === 'view') for (const listener of this.#listeners) listener({ ...step, signal });
  }

  /** Sends a signal to history, which knows only runs, with what the session's state adds to it. */
  #report(signal: Stamped, before: SessionState | undefined, after: SessionState, isNewRun: boolean): void {
    const { type, protocol, session, at, source, local } = signal;
    const send = (fact: Signal, key?: string): void => {
      const stamped = { protocol, session, at, source, local, ...fact, seq: this.#sent++ };
      this.forward({ ...stamped, key: key ?? ownKey(stamped) });
    };
    const earlier = before?.run ?? before?.resumable;
    if (isNewRun && earlier)
      send({ type: 'end', outcome: 'unknown', local: earlier.ids[0], replayed: signal.replayed });

    const isNoFact = type === 'view' || type === 'info' || (signal.type === 'beat' && signal.keepalive);
    // A title may hold the user's words.
    if (!isNoFact) send(signal.type === 'tool' ? compact({ ...signal, title: undefined }) : signal, signal.key);
    const { run, model, parentId: parent } = after;
    const isNews = isNewRun || model !== before?.model || parent !== before?.parentId;
    if (run && isNews && (model ?? parent) && !run.lost) send({ type: 'info', model, parent, local: run.ids[0] });
    // History drops a fact that it has already, and would not learn from that one that contact is back.
    if (!isNewRun && earlier?.lost && run && !run.lost) send({ type: 'beat', replayed: true });
  }

  #keep(state: SessionState): void {
    this.#dormant.delete(state.id);
    this.sessions.delete(state.id);
    this.sessions.set(state.id, state);
    if (!state.run && !state.resumable) this.#keys.delete(state.id);
    if (this.sessions.size <= LIMITS.sessionsInTab) return;
    const states = [...this.sessions.values()];
    const oldest = states.find(({ run }) => !run) ?? states.find(({ run }) => run?.lost) ?? states[0]!;
    this.sessions.delete(oldest.id);
    this.#keys.delete(oldest.id);
    if (oldest.run && !oldest.run.lost) this.onLimit?.('sessions');
  }
}

/** The run has no room for this call or question. */
function isOneTooMany(state: SessionState | undefined, signal: Stamped): boolean {
  const isOver = (open: { id: string }[] = [], id: string): boolean =>
    open.length >= LIMITS.openCalls && !open.some((each) => each.id === id);
  if (signal.type === 'ask') return isOver(state?.run?.asks, signal.id);
  return (signal.type === 'call' || signal.type === 'tool') && isOver(state?.run?.calls, signal.call);
}
