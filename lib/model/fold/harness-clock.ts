import type { Stamped } from '../signal';

/** Two clocks that differ by less than this are taken to agree. */
const AGREED_MS = 100;
/** With no prompt to compare with, a delay up to this is put down to the network and the page, not to the clocks. */
const USUAL_DELAY_MS = 5000;
/** A time that is impossible by this much shows that a clock was set: if the offset is known well, and if it is not. */
export const STEP_MS = 2000;
const ROUGH_STEP_MS = 60_000;

/**
 * Finds the offset from a harness's clock to ours. A fact happened before it arrived, which bounds the offset from above.
 * A run started after its prompt was sent, which bounds it from below. Most harnesses share our clock, so the offset is
 * zero wherever the bounds allow it, and otherwise the lower bound. Neither depends on how late a page hears.
 */
export class HarnessClock {
  #lower: number | undefined;
  #upper: number | undefined;
  /** A page that was frozen or blocked cannot tell a wrong clock from its own delay. */
  #hasHeardOnTime = false;
  /** Undoes the steps of the harness's clock, so that its times run on as if it had not been set. */
  #shift = 0;

  /** Puts a signal's time on the clock as it was before any step, and adds the offset as now known. */
  read(signal: Stamped): Stamped {
    const { at, reportedAt, replayed } = signal;
    if (reportedAt === undefined) return { ...signal, offset: this.#offset };
    const steady = { ...signal, reportedAt: reportedAt + this.#shift };
    const delay = at - steady.reportedAt;
    const isTooEarly = !replayed && this.#hasHeardOnTime && delay < this.#leastDelay;
    // A picture of the present may give a time from before the clock was set back.
    if (isTooEarly) return signal.snapshot && this.#shift > 0 ? { ...signal, offset: this.#offset } : this.step(steady);
    if (!replayed || delay < 0) this.#upper = Math.min(this.#upper ?? Infinity, delay);
    this.#hasHeardOnTime ||= !replayed && !signal.late;
    return { ...steady, offset: this.#offset };
  }

  /** `signal`, which has been read, is the start of a run whose prompt was sent at `promptedAt`. */
  startAfter(promptedAt: number, signal: Stamped): Stamped {
    // Either clock may have been set since the last run, so the bounds start afresh.
    [this.#lower, this.#upper] = [promptedAt - signal.reportedAt!, signal.at - signal.reportedAt!];
    return { ...signal, offset: this.#offset };
  }

  /** The time of `signal`, which has been read, cannot be right. So the clock was set, and the fact happened just now. */
  step(signal: Stamped): Stamped {
    const before = this.#shift;
    this.#shift += signal.at - signal.reportedAt! - (this.#upper ?? 0);
    if (Math.abs(this.#shift) < STEP_MS) this.#shift = 0;
    return { ...signal, reportedAt: signal.reportedAt! + this.#shift - before, offset: this.#offset };
  }

  /** This computer's clock was set back, and with it that of a harness which runs here. */
  setBack(byMs: number): void {
    if (this.#offset === 0) this.#shift += byMs;
  }

  get #leastDelay(): number {
    return this.#lower !== undefined || this.#offset === 0
      ? Math.min(this.#lower ?? 0, this.#upper!) - STEP_MS
      : this.#upper! - ROUGH_STEP_MS;
  }

  get #offset(): number | undefined {
    const [lower, upper] = [this.#lower, this.#upper];
    if (upper === undefined) return undefined;
    const isUsual = upper <= USUAL_DELAY_MS || !this.#hasHeardOnTime;
    const mayAgree = upper > -AGREED_MS && (lower === undefined ? isUsual : lower <= AGREED_MS);
    return mayAgree ? 0 : (lower ?? upper);
  }
}
