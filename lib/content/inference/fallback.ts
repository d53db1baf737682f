// Decides where one inferred run's signals go. With no decoded run they make a run of their own. Otherwise they fill in
// what the decoder leaves out of its run, so there is never a second one, and the decoder can take over at any time.
import { INFERRED, type Addressed, type RunEnding, type Signal } from '../../model/signal';
import type { Relay } from '../relay';
import { hasDoubt, topicOf, type Decoded, type DecodedRun } from './decoded';

type Page = Pick<Relay, 'source' | 'isLate' | 'notices' | 'now' | 'take'>;

/** How long a decoder is given to report what the page already shows: a step, and the end. */
const PATIENCE_MS = { step: 1000, end: 3000 };

/** How a run ended by the look of the page. `wasSeen` is false if the user may only have gone to another session. */
export interface Ending {
  outcome: RunEnding;
  at: number;
  wasSeen: boolean;
}

export class Fallback {
  readonly #log: { signal: Signal; at: number }[] = [];
  /** How much of the log has been dealt with. */
  #done = 0;
  #target: DecodedRun | 'own' | undefined;
  /** The calls and questions that were opened in a decoded run. */
  readonly #opened = new Set<string | undefined>();
  /** When the page first showed a reply, and not only that it is busy. */
  #replyAt = Infinity;
  #ending: Ending | undefined;
  #withheld: { signal: Addressed; at: number } | undefined;
  #isFilling = false;
  #isClosed = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly page: Page,
    private readonly decoded: Decoded,
  ) {
    this.#target = decoded.run;
  }

  /** The decoders have this run in hand, so the page need not be watched. */
  get isNeedless(): boolean {
    const isDecoded = this.decoded.topics.size > 0 && !hasDoubt(this.page.notices);
    return (isDecoded && this.#opened.size === 0) || this.#run?.over === 'decoder';
  }

  get #run(): DecodedRun | undefined {
    return this.#target === 'own' ? undefined : this.#target;
  }

  /** Takes an inferred signal. */
  emit(signal: Signal, at: number): void {
    this.#log.push({ signal, at });
    this.#flush();
  }

  noteReply(at: number): void {
    if (at >= this.#replyAt) return;
    this.#replyAt = at;
    this.#flush();
  }

  /** A stream that was not understood ends as `unknown`, maybe long before the run does. The page may show better. */
  withholds(signal: Addressed, at: number): boolean {
    const run = this.#run;
    const isBlindEnd = signal.type === 'end' && signal.ending === 'unknown' && signal.session === run?.session;
    if (!isBlindEnd || !run || run.step || this.#isClosed) return false;
    const isShown = this.#log.length > 0;
    if (!isShown && at - run.at >= PATIENCE_MS.step) return false;
    this.#withheld = { signal, at };
    // The page has had no time to show a run yet. The first inferred signal clears this timer.
    if (!isShown) this.#timer = setTimeout(() => this.#release(), PATIENCE_MS.step);
    return true;
  }

  /** Moves to a run that a decoder has begun since, unless one is being filled in already. */
  update(now: number): void {
    const { run } = this.decoded;
    if (this.#run?.over === 'withdrawn') [this.#target, this.#done, this.#isFilling] = [undefined, 0, false];
    if (!run || run === this.#run || this.#isFilling || this.#isClosed) return;
    if (this.#target === 'own') this.#write({ type: 'withdraw' }, now);
    this.#withheld = undefined;
    [this.#target, this.#done] = [run, 0];
    // By then the signal that began the run has reached the tracker.
    this.#flushAt(now);
  }

  /** Leaves the run to the decoders. */
  giveWay(): void {
    if (this.#target === 'own' && !this.#isClosed) this.#write({ type: 'withdraw' }, this.page.now());
    this.close();
  }

  end(ending: Ending): void {
    this.#ending = ending;
    this.#flush();
  }

  /** The page showed no sign of a run. A decoded one that nothing can follow must not wait for ever. */
  giveUp(isRequestOpen: boolean): void {
    const run = this.#run;
    const isBlind = hasDoubt(this.page.notices) || (this.page.isLate && !run?.isHeard);
    const isLost = run && !run.over && isBlind && this.decoded.topics.size === 0 && !isRequestOpen;
    if (isLost && !this.#withheld) this.#suspend(run.at);
    this.close();
  }

  /** The next run is about to begin, so an end that is still waiting its turn is written now. */
  close(): void {
    if (this.#ending && !this.#isClosed) this.#flush(Infinity);
    this.#release();
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #flushAt(time: number): void {
    clearTimeout(this.#timer);
    if (time < Infinity) this.#timer = setTimeout(() => this.#flush(), time - this.page.now());
  }

  #flush(now = this.page.now()): void {
    const { notices } = this.page;
    const [first] = this.#log;
    if (this.#isClosed || this.#run?.over || !first) return;
    clearTimeout(this.#timer);
    const patience = notices.protocol && !notices.isInferred ? PATIENCE_MS.step : 0;
    const dueAt = (this.#run ? this.#replyAt : first.at) + patience;
    if (now >= dueAt && dueAt < Infinity) {
      this.#target ??= 'own';
      if (!this.#run && notices.protocol && this.#replyAt < Infinity) notices.isInferred = true;
      for (const { signal, at } of this.#log.slice(this.#done)) if (this.#isMissing(signal)) this.#write(signal, at);
      this.#done = this.#log.length;
    } else this.#flushAt(dueAt);

    if (!this.#ending || !this.#target) return;
    const isDecoderSilent = this.#target === 'own' || (this.#isFilling && !this.#run?.step);
    const endsAt = this.#ending.at + (isDecoderSilent ? 0 : PATIENCE_MS.end);
    if (now < endsAt) return this.#flushAt(now < dueAt ? Math.min(dueAt, endsAt) : endsAt);
    this.#isClosed = true;
    this.#writeEnd(this.#ending);
  }

  #isMissing(signal: Signal): boolean {
    if (!this.#run) return true;
    const { topics } = this.decoded;
    if (signal.type === 'result') return this.#opened.delete(signal.call);
    if (signal.type === 'answer') return this.#opened.delete(signal.id);
    // A decoder that understands some topics, and has met nothing strange, may only have had no use for the others.
    const isTrusted = topics.size > 0 && !hasDoubt(this.page.notices);
    if (signal.type === 'prompt' || isTrusted || topics.has(topicOf(signal) ?? 'text')) return false;
    if (signal.type === 'tool') this.#opened.add(signal.call);
    if (signal.type === 'ask') this.#opened.add(signal.id);
    return true;
  }

  #writeEnd({ outcome, at, wasSeen }: Ending): void {
    const run = this.#run;
    if (!run) return this.#write({ type: 'end', ending: outcome }, at);
    const { signal: step, at: stepAt = 0 } = run.step ?? {};
    if (stepAt > at + PATIENCE_MS.step) return;
    const isWorking = step?.type === 'tool' || step?.type === 'ask';
    const isAnswered = step?.type === 'phase' && step.phase === 'output';
    const known = outcome === 'unknown' && wasSeen && isAnswered ? 'completed' : outcome;
    if (known !== 'unknown' && !(known === 'completed' && isWorking)) {
      this.#write({ type: 'end', ending: known }, at);
      run.over = 'inference';
    } else if (this.#withheld) {
      this.#release();
    } else if (step ? wasSeen && !isWorking : this.#isFilling || this.page.isLate || hasDoubt(this.page.notices)) {
      this.#suspend(at);
    }
  }

  /** Lets the decoder's own end through, unless the run has had a better one. */
  #release(): void {
    const run = this.#run;
    if (!this.#withheld || !run || run.over) return;
    this.page.take(this.#withheld.signal, this.#withheld.at);
    run.over = 'decoder';
  }

  /** The run shows as idle, with its end not seen, and goes on if the decoder has more to say of it. */
  #suspend(at: number): void {
    this.#write({ type: 'lost', left: true }, at);
    this.#run!.over = 'inference';
  }

  #write(signal: Signal, at: number): void {
    const run = this.#run;
    if (!run) return this.page.take({ ...signal, protocol: INFERRED, session: `page-${this.page.source}` }, at);
    this.#isFilling = this.page.notices.isInferred = true;
    // The decoder has its own ids for the calls that it reports.
    const own = signal.type === 'ask' && !this.#opened.has(signal.call) ? { ...signal, call: undefined } : signal;
    this.page.take({ ...own, protocol: run.protocol, session: run.session, inferred: true }, at);
  }
}
