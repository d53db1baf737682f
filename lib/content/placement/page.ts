import { isInView } from '../button/visibility';
import type { Box } from './box';
import { measureLandmarks, type Landmarks } from './landmarks';
import { observeChange, observeMove } from './observe';
import { findObstacles, findPopups, groundOf, type Obstacle } from './obstacles';

/** The least time from one look at a page that keeps changing to the next. */
const GAP_MS = { asking: 80, otherwise: 250 };

/** What has been measured of a page. It is kept until an observer says that the page has changed. */
export class MeasuredPage {
  landmarks: Landmarks | undefined;
  /** It has `changed` in a part that is watched, or is `unsettled` and may have changed anywhere. */
  stale: 'changed' | 'unsettled' | undefined = 'unsettled';
  #isAsking = false;
  #measuredAt = 0;
  #popups: Box[] = [];
  #inToolbar: Box[] | undefined;
  #shadowRoots = new Set<ShadowRoot>();
  #observers: Partial<Record<'move' | 'toolbar' | 'page', () => void>> = {};

  constructor(private readonly onChange: () => void) {}

  measure(found: Element | undefined, isAsking: boolean): Landmarks {
    const before = this.landmarks?.areCurrent() ? this.landmarks : undefined;
    // Short of an input, only an approval is likely to cover the button.
    const isCalm = before?.button && before.button.element === found && this.stale !== 'unsettled' && !isAsking;
    const button = found && (isCalm || isInView(found)) ? found : undefined;
    if (!before || button !== before.button?.element) {
      this.stop();
      this.landmarks = measureLandmarks(button);
    }
    if (!isCalm) this.#popups = findPopups(this.landmarks!);
    [this.stale, this.#isAsking, this.#measuredAt] = [undefined, isAsking, performance.now()];
    return this.landmarks!;
  }

  /** What lies in an area. Unless an approval may have been laid over it, the toolbar is read once for each change. */
  obstacles(area: Box, isInToolbar: boolean): Obstacle[] {
    const find = (where: Box, root: Element): Box[] =>
      findObstacles(root, where, { ...this.landmarks!, isAsking: this.#isAsking, shadowRoots: this.#shadowRoots });
    const toolbar = isInToolbar && !this.#isAsking && this.landmarks!.button?.toolbar;
    return this.#popups.concat(
      toolbar ? (this.#inToolbar ??= find(toolbar.box, groundOf(toolbar.element))) : find(area, document.body),
    );
  }

  /** Calls `onChange` when the button moves or its toolbar changes, and if need be when anything else does. */
  watch(isWhole: boolean): void {
    const { button } = this.landmarks!;
    const observers = this.#observers;
    const changed = (): void => void ((this.stale ??= 'changed'), this.onChange());
    const observe = (part: 'toolbar' | 'page', roots: Node[]): (() => void) =>
      observeChange(roots, () => {
        if (part === 'toolbar') this.#inToolbar = undefined;
        const calmAt = this.#measuredAt + GAP_MS[this.#isAsking ? 'asking' : 'otherwise'];
        const timer = setTimeout(() => ((observers[part] = undefined), changed()), calmAt - performance.now());
        observers[part] = () => clearTimeout(timer);
      });
    observers.move ??= button && observeMove(button.element, changed);
    observers.toolbar ??= button && observe('toolbar', [button.toolbar.element]);
    if (isWhole || !button || this.#isAsking) observers.page ??= observe('page', [document.body, ...this.#shadowRoots]);
    else observers.page = void observers.page?.();
  }

  stop(): void {
    for (const stop of Object.values(this.#observers)) stop?.();
    [this.#observers, this.#inToolbar, this.stale] = [{}, undefined, 'unsettled'];
    this.#shadowRoots.clear();
  }
}
