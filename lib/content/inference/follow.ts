// Follows one submission: first to see whether it began a run, and then as that run until it is over.
import { hasDoubt } from '../../model/presence';
import type { RunEnding } from '../../model/signal';
import type { Relay } from '../relay';
import { decisionOf } from './asking';
import { Combiner } from './combine';
import { Staleness } from './hidden';
import { Network, type Reply } from './network';
import { createReader, type Snapshot } from './reader';
import { Reporter } from './reporter';
import type { Submission } from './submissions';
import type { Teller } from './teller';

/** The least time between two scans, and the time that a page is given to finish a change. */
const SCAN_MS = { apart: 100, after: 20 };
/** How long a submission is watched with no run: a click, text that stays put, text that is taken, a busy page. */
const WATCH_MS = { clicked: 3000, unsent: 5000, sent: 10_000, busy: 60_000 };
/**
 * How long a run outlasts its signs. A stop button may blink; a page that is not drawing may follow its reply with
 * another request; text may stall; a new session's page may be loading; a draft may hide the stop button.
 */
const GRACE_MS = { blink: 500, reply: 1500, stall: 4000, loading: 10_000, covered: 30_000 };
/** A run that vanishes this soon after a click may only have been left for another session. */
const CLICK_MS = 1000;

export interface Decoded {
  /** The run that a decoder began last, until it ends or has been followed. It `isHeard` once the server has spoken. */
  run?: { session?: string; at: number; isHeard?: boolean };
}

export class Follower {
  readonly #over = new AbortController();
  readonly #read: ReturnType<typeof createReader>;
  readonly #network: Network;
  readonly #combiner: Combiner;
  readonly #staleness = new Staleness();
  /** Made once the submission is known to have begun a run. */
  #reporter: Reporter | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #scannedAt = 0;
  #dueAt = Infinity;
  #clickedAt: number | undefined;
  /** The latest sign of life: when it happened, when the page showed it, and the page's address then. */
  #alive: { at: number; shownAt: number; address: string };
  /** The best sign that this page has given. Once it goes, lesser ones do not keep the run open. */
  #sign: 'stop' | 'busy' | 'text' = 'text';
  #stop: Element | undefined;
  /** A sign that the run is going on is showing now. */
  #isHeld = false;
  /** A draft, or a question in the composer's place, hides the stop button on many pages. */
  #mayBeCovered = false;
  #isStopped = false;
  /** The page has shown more of the run than that it is busy. */
  #hasShownWork = false;

  constructor(
    readonly submission: Submission,
    private readonly relay: Relay,
    private readonly decoded: Decoded,
    readonly teller: Teller,
  ) {
    const { recorder, at } = submission;
    this.#read = createReader(submission);
    this.#network = new Network(recorder);
    this.#combiner = new Combiner(this.#network);
    this.#alive = { at, shownAt: at, address: location.href };

    const { signal } = this.#over;
    const noteVisibility = (): void => this.#staleness.update(document.hidden, relay.now());
    addEventListener('click', (event) => this.#onClick(event), { capture: true, passive: true, signal });
    document.addEventListener('visibilitychange', noteVisibility, { signal });
    relay.lifetime.addEventListener('abort', () => this.cancel(), { signal });
    noteVisibility();
    recorder.onChange = () => this.#onChange();
    this.#scan();
  }

  get isOver(): boolean {
    return this.#over.signal.aborted;
  }

  /** Whether a new submission is part of this run, or no prompt at all, and so should not replace it. */
  absorbs({ kind }: Submission): boolean {
    if (this.isOver) return false;
    if (kind === 'suggestion') return this.#reporter !== undefined || this.submission.kind !== 'suggestion';
    return kind === 'typed' ? this.#stop !== undefined && !this.#isStopped : this.#isHeld;
  }

  /** Ends the run at its latest sign of life. */
  finish(): void {
    if (this.isOver) return;
    const { at, shownAt, address } = this.#alive;
    const isClicked = this.#clickedAt !== undefined && Math.abs(shownAt - this.#clickedAt) < CLICK_MS;
    const { reply } = this.#network;
    const isReplied = reply !== undefined && Math.abs(at - reply.endedAt) < GRACE_MS.stall;
    const isShown = this.#sign !== 'text' && !this.#mayBeCovered && address === location.href;
    const wasSeen = !isClicked && (isReplied || isShown);
    this.#end(this.#isStopped ? 'stopped' : wasSeen ? this.#reporter?.ending : 'unknown', at, wasSeen);
  }

  /** Stops watching, and says nothing more. */
  cancel(): void {
    this.#over.abort();
    clearTimeout(this.#timer);
    this.submission.recorder.stop();
  }

  #end(outcome: RunEnding = 'unknown', at: number, wasSeen: boolean): void {
    const { notices, isLate } = this.relay;
    const { run } = this.decoded;
    // A run that its decoder cannot follow either must not wait for ever.
    const isBlind = !notices.isDecoded && (hasDoubt(notices) || (isLate && !run?.isHeard));
    const isEnd = wasSeen || isBlind || outcome !== 'unknown';
    if (this.#reporter) this.teller.tell(isEnd ? { type: 'end', ending: outcome } : { type: 'lost', left: true }, at);
    else if (run && isBlind && this.#network.open === 0) this.teller.tell({ type: 'end', ending: 'unknown' }, run.at);
    this.decoded.run = undefined;
    this.cancel();
  }

  #onClick(event: Event): void {
    const path = event.composedPath().filter((target) => target instanceof Element);
    const decision = path.map(decisionOf).find(Boolean);
    this.#isStopped ||= this.#stop !== undefined && path.includes(this.#stop);
    if (this.#reporter) this.#reporter.decision = decision;
    if (!decision) this.#clickedAt = this.relay.now();
  }

  #onChange(): void {
    const [now, soonest] = [this.relay.now(), this.#scannedAt + SCAN_MS.apart];
    // A hidden tab's timers may be a minute late.
    if (document.hidden && now >= soonest) this.#scan();
    else this.#scanAt(Math.max(now + SCAN_MS.after, soonest), document.hidden);
  }

  #scanAt(time: number, mustRestart = false): void {
    if (time >= this.#dueAt && !mustRestart) return;
    clearTimeout(this.#timer);
    this.#dueAt = time;
    this.#timer = setTimeout(() => this.#scan(), time - this.relay.now());
  }

  #scan(): void {
    clearTimeout(this.#timer);
    this.#dueAt = Infinity;
    if (!this.relay.isConnected()) return;
    const now = (this.#scannedAt = this.relay.now());
    const drawn = this.#read(this.#clickedAt !== undefined);
    this.#network.update(now);
    const staleSince = this.#staleness.since(drawn, now);

    // A decoder's word that there is a run makes any sign of one enough.
    const isDecodedRun = this.decoded.run !== undefined && Boolean(drawn.stop ?? drawn.grew ?? drawn.isBusy);
    if (!this.#reporter && (drawn.isAgent || isDecodedRun)) {
      this.#reporter = new Reporter((signal, at) => this.teller.tell(signal, at));
      this.teller.tell({ type: 'prompt', agoMs: now - this.submission.at }, now);
    }
    const until = this.#reporter ? this.#follow(this.#reporter, drawn, staleSince, now) : this.#watch(drawn);
    const reply = this.#reporter && staleSince && document.hidden && this.#network.reply;
    const repliedUntil = reply && reply.endedAt > staleSince ? reply.endedAt + GRACE_MS.reply : Infinity;
    if (reply && now >= repliedUntil) return this.#end(outcomeOf(reply), reply.endedAt, true);
    if (now >= until) return this.finish();

    // A field's value changes with no mutation to say so.
    const poll = !this.#reporter && drawn.composer === 'unsent' ? now + 5 * SCAN_MS.apart : Infinity;
    const changes = [this.#combiner.changesAt ?? 0, this.#reporter?.pausesAt ?? 0].filter((time) => time > now);
    const next = Math.min(until, repliedUntil, poll, ...changes);
    if (next < Infinity) this.#scanAt(Math.max(next, now + SCAN_MS.after));
  }

  /** Returns when to give up on there being a run. */
  #watch({ composer, isBusy, stop }: Snapshot): number {
    const { kind, at } = this.submission;
    if (composer === 'edited') return 0;
    const from = Math.max(at, this.decoded.run?.at ?? 0);
    if (composer === 'unsent' && !stop && this.#network.open === 0) return from + WATCH_MS.unsent;
    if (isBusy || stop) return from + WATCH_MS.busy;
    return from + (kind === 'suggestion' && !this.decoded.run ? WATCH_MS.clicked : WATCH_MS.sent);
  }

  /** Reports a snapshot, and returns when the run will be over unless something changes. */
  #follow(reporter: Reporter, drawn: Snapshot, staleSince: number | undefined, now: number): number {
    const network = this.#network;
    const quietSince = network.quietSince ? Math.max(network.quietSince, document.hidden ? network.latest.at : 0) : 0;
    const isStale = staleSince !== undefined && now - staleSince > GRACE_MS.reply;
    const isLateEnd = this.#stop !== undefined && !drawn.stop && now - network.latest.at > GRACE_MS.blink;
    // A hidden page that drew on time at first may have been slowed since.
    const isCatchingUp = document.hidden ? isLateEnd : isStale;
    // What a page draws as it catches up happened when the network last had anything for it.
    const heardAt = isCatchingUp && quietSince > (staleSince ?? 0) ? quietSince : undefined;
    const at = Math.max(heardAt ?? now, this.submission.at);
    const snapshot = this.#combiner.combine(drawn, now);
    // Hints alone are too weak to overrule a decoder that has met nothing strange.
    const { grew, isAsking, tools } = hasDoubt(this.relay.notices) ? snapshot : drawn;
    if (grew || isAsking || tools.length > 0) this.teller.noteReply(now);

    const isWorking = drawn.isBusy || drawn.isThinking || drawn.tools.length > 0;
    if (drawn.stop) this.#sign = 'stop';
    // Some pages do not bring the stop button back after an approval.
    else if (drawn.isAsking) this.#sign = 'text';
    else if (drawn.isBusy && this.#sign === 'text') this.#sign = 'busy';
    const [sign, wasHeld] = [this.#sign, this.#isHeld];
    this.#mayBeCovered = sign === 'stop' && !this.#isStopped && ['drafting', 'gone'].includes(drawn.composer);
    const isGoingOn = drawn.isAsking || (isWorking && (sign !== 'stop' || this.#mayBeCovered));
    this.#stop = drawn.stop;
    this.#isHeld = drawn.stop !== undefined || (isGoingOn && !this.#isStopped);

    if (isStale && !document.hidden && !heardAt && wasHeld && !this.#isHeld && !this.#isStopped) {
      // It ended while the page was not drawing, and nothing says when.
      this.#end('unknown', staleSince, false);
      return now;
    }
    const hasGrown = snapshot.grew !== undefined;
    if (this.#isHeld || hasGrown) this.#alive = { at, shownAt: now, address: location.href };
    else if (wasHeld) this.#alive = { ...this.#alive, at, shownAt: now };
    reporter.see(snapshot, at);

    const isLoading = this.#isLoading(drawn, hasGrown);
    if (drawn.error === 'fatal') return now;
    if (this.#isHeld) return Infinity;
    if (isLoading) return this.#alive.shownAt + GRACE_MS.loading;
    const isStreaming = sign === 'text' && network.open > 0 && !network.hasReplied;
    const grace = this.#mayBeCovered || isStreaming ? 'covered' : sign === 'text' ? 'stall' : 'blink';
    return this.#alive.shownAt + GRACE_MS[grace];
  }

  /** A first prompt often replaces the page with its new session's, which may be slow to show the run. */
  #isLoading(drawn: Snapshot, hasGrown: boolean): boolean {
    const isGone = drawn.composer === 'gone';
    const isAnswered = !this.#isHeld && (drawn.hasNewAnswer || drawn.error !== undefined || this.#network.hasReplied);
    // Text that comes while there is no composer may only be a note on the loading.
    this.#hasShownWork ||= drawn.stop !== undefined || drawn.tools.length > 0 || (!isGone && (hasGrown || isAnswered));
    const isReplaced = isGone || location.href !== this.submission.recorder.firstAddress;
    return isReplaced && this.#clickedAt === undefined && !this.#hasShownWork;
  }
}

function outcomeOf({ status }: Reply): RunEnding {
  return status === 0 ? 'unknown' : status < 400 ? 'completed' : 'failed';
}
