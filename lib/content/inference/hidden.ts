// A page that draws in animation frames stands still while it is hidden, and draws all that it missed when it is shown.
// Firefox gives it a frame now and then, at ever longer intervals.
import type { Snapshot } from './reader';

/** How long after its tab is hidden, or shown, a page may still be drawing what came before. */
const SETTLE_MS = { hidden: 500, shown: 1000 };

/** A hidden page that draws twice within this time is not waiting for animation frames. */
const LIVE_MS = 700;

/** Knows whether what a page shows is out of date because its tab is, or was just now, hidden. */
export class Staleness {
  /** When the tab was hidden, unless the page has kept drawing since. */
  #since: number | undefined;
  #shownAt = Infinity;
  #drewAt = 0;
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
    const drewHidden = this.#wasHidden && hasDrawn && now >= (this.#since ?? 0) + SETTLE_MS.hidden;
    // A tool or an approval may follow the end of a response, so the page is believed then however slow it is.
    const isLive = drewHidden && (now - this.#drewAt < LIVE_MS || tools.length > 0 || isAsking);
    if (drewHidden) this.#drewAt = now;
    const hasCaughtUp = now >= this.#shownAt + SETTLE_MS.shown;
    if (isLive || hasCaughtUp) this.#since = undefined;
    return this.#since;
  }
}
