import type { Stamped } from './signal';

/** Two clocks that differ by less than this are taken to agree. */
const AGREED_MS = 100;
/** With no prompt to compare with, a delay up to this is put down to the network and the page, not to the clocks. */
const USUAL_DELAY_MS = 5000;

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
  #prompts = new Map<string, number>();

  /** Takes a signal's evidence, and returns the offset as now known. */
  observe(signal: Stamped): number | undefined {
    const { type, local = '', at, reportedAt, replayed, late } = signal;
    if (type === 'prompt') this.#prompts.set(local, at);
    if (reportedAt === undefined) return undefined;

    const delay = at - reportedAt;
    const promptedAt = replayed ? undefined : this.#prompts.get(local);
    if (promptedAt !== undefined) {
      this.#prompts.delete(local);
      // Either clock may have been set since the last run, so the bounds start afresh.
      if (type === 'start' && !signal.joined) [this.#lower, this.#upper] = [promptedAt - reportedAt, delay];
    }
    if (!replayed || delay < 0) this.#upper = Math.min(this.#upper ?? Infinity, delay);
    this.#hasHeardOnTime ||= !replayed && !late;
    return this.#offset();
  }

  #offset(): number | undefined {
    const [lower, upper] = [this.#lower, this.#upper];
    if (upper === undefined) return undefined;
    const isUsual = upper <= USUAL_DELAY_MS || !this.#hasHeardOnTime;
    const mayAgree = upper > -AGREED_MS && (lower === undefined ? isUsual : lower <= AGREED_MS);
    return mayAgree ? 0 : (lower ?? upper);
  }
}
