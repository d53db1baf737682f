import { isInView } from '../button/visibility';
import type { Box } from './box';
import { measureLandmarks, type Landmarks, type Measured } from './landmarks';
import { observeChange, observeMove } from './observe';
import { findObstacles, findPopups, groundOf, type Obstacle } from './obstacles';

/** The least time from one look at a page that keeps changing to the next. */
const GAP_MS = { asking: 80, usual: 250, forRoom: 1000 };

/** What has been measured of a page. It is kept until an observer says that the page has changed. */
export class MeasuredPage {
  landmarks: Landmarks | undefined;
  /** What may have changed: `anything`, or only what lies `underCards`. */
  stale: 'anything' | 'underCards' | undefined = 'anything';
  #isAsking = false;
  #measuredAt = 0;
  #popups: Measured[] = [];
  #inToolbar: Box[] | undefined;
  #shadowRoots = new Set<ShadowRoot>();
  #observers: Partial<Record<'move' | 'toolbar' | 'page', () => void>> = {};

  constructor(private readonly onChange: () => void) {}

  measure(found: Element | undefined, isAsking: boolean): Landmarks {
    const before = this.landmarks?.areCurrent() ? this.landmarks : undefined;
    const isCalm = before?.button && before.button.element === found && this.stale !== 'anything' && !isAsking;
    const button = found && (isCalm || isInView(found)) ? found : undefined;
    if (!before || button !== before.button?.element) {
      this.stop();
      this.landmarks = measureLandmarks(button);
    }
    if (!isCalm) {
      [this.#popups, this.#inToolbar] = [findPopups(this.landmarks!), undefined];
      this.#observers.toolbar = void this.#observers.toolbar?.();
    }
    [this.stale, this.#isAsking, this.#measuredAt] = [undefined, isAsking, performance.now()];
    return this.landmarks!;
  }

  /** What lies in an area. Unless an approval may have been laid over it, the toolbar is read once for each change. */
  obstacles(area: Box, isInToolbar: boolean): Obstacle[] {
    const find = (where: Box, root: Element): Box[] =>
      findObstacles(root, where, { ...this.landmarks!, isAsking: this.#isAsking, shadowRoots: this.#shadowRoots });
    const toolbar = isInToolbar && !this.#isAsking && this.landmarks!.button?.toolbar;
    return this.#popups
      .map(({ box }) => box)
      .concat(toolbar ? (this.#inToolbar ??= find(toolbar.box, groundOf(toolbar.element))) : find(area, document.body));
  }

  /** Calls `onChange` when the button moves or its toolbar or a popup changes, and if need be when anything else does. */
  watch(cards: 'none' | 'placed' | 'waitingForRoom'): void {
    const { button, composer } = this.landmarks!;
    const observers = this.#observers;
    const changed = (what: typeof this.stale): void => {
      if (this.stale !== 'anything') this.stale = what;
      this.onChange();
    };
    const observe = (
      part: 'toolbar' | 'page',
      roots: (Element | ShadowRoot)[],
      what: typeof this.stale,
      gapMs: number,
    ): void => {
      observers[part] = observeChange(roots, () => {
        const waitMs = this.#measuredAt + gapMs - performance.now();
        const timer = setTimeout(() => ((observers[part] = undefined), changed(what)), waitMs);
        observers[part] = () => clearTimeout(timer);
      });
    };
    observers.move ??= button && observeMove(button.element, () => changed('anything'));
    const popups = this.#popups.map(({ element }) => element);
    if (button && !observers.toolbar)
      observe('toolbar', [button.toolbar.element, button.element, ...popups], 'anything', GAP_MS.usual);

    // A conversation may scroll beneath a header that has no fill.
    const isDocked = button && (composer ?? groundOf(button.toolbar.element) === button.toolbar.element);
    const isExposed = !isDocked || this.#isAsking;
    const gapMs = GAP_MS[this.#isAsking ? 'asking' : cards === 'waitingForRoom' && !isExposed ? 'forRoom' : 'usual'];
    if (!isExposed && cards === 'none') observers.page = void observers.page?.();
    else if (!observers.page)
      observe('page', [document.body, ...this.#shadowRoots], isExposed ? 'anything' : 'underCards', gapMs);
  }

  stop(): void {
    for (const stop of Object.values(this.#observers)) stop?.();
    [this.#observers, this.#inToolbar, this.stale] = [{}, undefined, 'anything'];
    this.#shadowRoots.clear();
  }
}
