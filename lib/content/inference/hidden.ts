// A page that draws in animation frames stands still while it is hidden, and draws all that it missed when it is shown.
import type { Snapshot } from './reader';

/** How long after its tab is hidden, or shown, a page may still be drawing what came before. */
const SETTLE_MS = { hidden: 500, shown: 1000 };

/** Knows whether what a page shows is out of date because its tab is, or was just now, hidden. */
export class Staleness {
  /** When the tab was hidden, if the page has drawn nothing of the run since. */
  #since: number | undefined;
  #shownAt = Infinity;
  #wasHidden = false;
  #before = '';

  /** Call it whenever the tab's visibility changes, too. */
  update(isHidden: boolean, now: number): void {
    if (isHidden && !this.#wasHidden) [this.#since, this.#shownAt] = [now, Infinity];
    if (!isHidden && this.#wasHidden) this.#shownAt = now;
    this.#wasHidden = isHidden;
  }

  /** Returns when the page stopped drawing, if this snapshot may be late for that reason. */
  since({ grew, hasNewAnswer, tools, isAsking, stop }: Snapshot, now: number): number | undefined {
    const shape = `${tools.length} ${isAsking} ${!stop}`;
    const hasDrawn = grew !== undefined || hasNewAnswer || shape !== this.#before;
    this.#before = shape;
    const isLive = this.#wasHidden && hasDrawn && now >= (this.#since ?? 0) + SETTLE_MS.hidden;
    const hasCaughtUp = now >= this.#shownAt + SETTLE_MS.shown;
    if (isLive || hasCaughtUp) this.#since = undefined;
    return this.#since;
  }
}
