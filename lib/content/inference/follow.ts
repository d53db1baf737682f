// Follows one submission: on trial until the page looks like an agent's, then as a run until it looks idle.
import type { Relay } from '../relay';
import { INFERRED, type RunEnding } from '../../model/signal';
import type { Submission } from './submissions';
import { Reporter, type Emit } from './reporter';
import { decisionOf } from './parts';
import { createReader, type Snapshot } from './reader';

/** The least time between two scans at the page. */
const SCAN_MS = 100;
/** How long after a submission we give up: if its text stays put, if nothing follows, and if the page is only busy. */
const TRIAL_MS = { unsent: 5000, sent: 10_000, busy: 60_000 };
/** How long a run outlasts its signs. A stop button may blink; text may stall; a draft may hide the button. */
const GRACE_MS = { blink: 500, stall: 4000, hidden: 30_000 };

/** Takes each submission of a page, and follows one at a time. */
export function createInference(relay: Relay): (submission: Submission) => void {
  let current: Following | undefined;
  return (submission) => {
    // A prompt sent in mid-run steers that run.
    if (current?.isUnderWay() || relay.decoded.aborted || relay.lifetime.aborted) return submission.mutations.stop();
    current?.finish();
    current = follow(submission, relay);
  };
}

interface Following {
  isUnderWay(): boolean;
  finish(): void;
}

function follow(submission: Submission, relay: Relay): Following {
  const over = new AbortController();
  const emit: Emit = (signal, at) => relay.take({ ...signal, protocol: INFERRED, session: `page-${relay.source}` }, at);
  const read = createReader(submission);
  let reporter: Reporter | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let dueAt = Infinity;
  let isTaken = false;
  /** The latest scan at which the run showed a sign of life, and the page's address then. */
  let alive = { at: submission.at, address: location.href };
  /** The best sign that this page has given. Once it goes, lesser ones do not keep the run open. */
  let sign: 'stop' | 'busy' | 'text' = 'text';
  let stop: Element | undefined;
  let isHeld = false;
  let isStopped = false;

  function scanAt(time: number): void {
    if (time >= dueAt) return;
    clearTimeout(timer);
    dueAt = time;
    timer = setTimeout(scan, time - relay.now());
  }

  function scan(): void {
    dueAt = Infinity;
    if (!relay.isConnected()) return;
    const [snapshot, now] = [read(), relay.now()];
    if (!reporter && snapshot.isAgent) {
      reporter = new Reporter(emit);
      emit({ type: 'prompt', agoMs: now - submission.at }, now);
    }
    const until = reporter ? run(reporter, snapshot, now) : trial(snapshot);
    if (now >= until) finish();
    // A field's value changes with no mutation to say so.
    else scanAt(Math.min(until, reporter?.pausesAt ?? Infinity, isTaken || reporter ? Infinity : now + 5 * SCAN_MS));
  }

  /** Returns when to give up. */
  function trial({ composer, isBusy, stop: button }: Snapshot): number {
    isTaken ||= composer !== 'unsent' && composer !== 'edited';
    if (!isTaken) return composer === 'edited' ? 0 : submission.at + TRIAL_MS.unsent;
    return submission.at + (isBusy || button ? TRIAL_MS.busy : TRIAL_MS.sent);
  }

  /** Returns when the run will be over, unless the page changes. */
  function run(started: Reporter, snapshot: Snapshot, now: number): number {
    const isWorking = snapshot.isBusy || snapshot.isThinking || snapshot.tools.length > 0;
    if (snapshot.stop) sign = 'stop';
    else if (snapshot.isBusy && sign === 'text') sign = 'busy';
    // A draft, or a question in the composer's place, hides the stop button on many pages.
    const mayBeHidden =
      sign === 'stop' && !isStopped && (snapshot.composer === 'drafting' || snapshot.composer === 'gone');
    const wasHeld = isHeld;
    stop = snapshot.stop;
    isHeld =
      stop !== undefined || (!isStopped && (snapshot.isAsking || (isWorking && (sign !== 'stop' || mayBeHidden))));
    if (isHeld || snapshot.grew) alive = { at: now, address: location.href };
    else if (wasHeld) alive.at = now;
    started.see(snapshot, now);
    if (snapshot.error === 'fatal') return now;
    if (isHeld) return Infinity;
    return alive.at + GRACE_MS[mayBeHidden ? 'hidden' : sign === 'text' ? 'stall' : 'blink'];
  }

  function ending({ ending: seen }: Reporter): RunEnding {
    if (isStopped) return 'stopped';
    const wasSeen = sign !== 'text' && alive.address === location.href && relay.now() - alive.at < GRACE_MS.hidden;
    return wasSeen ? seen : 'unknown';
  }

  function finish(): void {
    if (reporter && !over.signal.aborted) emit({ type: 'end', outcome: ending(reporter) }, alive.at);
    over.abort();
  }

  function onClick(event: Event): void {
    const path = event.composedPath().filter((target) => target instanceof Element);
    isStopped ||= stop !== undefined && path.includes(stop);
    if (reporter) reporter.decision = path.map(decisionOf).find(Boolean);
  }

  function giveWay(): void {
    if (reporter) emit({ type: 'withdraw' }, relay.now());
    over.abort();
  }

  const { signal } = over;
  addEventListener('click', onClick, { capture: true, passive: true, signal });
  relay.decoded.addEventListener('abort', giveWay, { signal });
  relay.lifetime.addEventListener('abort', () => over.abort(), { signal });
  signal.addEventListener('abort', () => {
    clearTimeout(timer);
    submission.mutations.stop();
  });
  submission.mutations.onChange = () => scanAt(relay.now() + SCAN_MS);
  scanAt(submission.at + SCAN_MS);
  return { isUnderWay: () => stop !== undefined && !isStopped && !signal.aborted, finish };
}
