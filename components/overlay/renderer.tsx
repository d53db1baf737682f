// Draws a snapshot. The page is measured only after it has changed, and our own parts only when their text changes shape.
import { render } from 'preact';
import { ButtonLocator, type ButtonHints } from '../../lib/content/button/locator';
import { afterLayout } from '../../lib/content/placement/observe';
import { MeasuredPage } from '../../lib/content/placement/page';
import type { CardActions } from './Cards';
import { FULLEST, type Forms } from './forms';
import { layOut, type Layout } from './layout';
import { Overlay } from './Overlay';
import { createPill, placeOf, type PillPlace } from './pill';
import { isBlank, shownCards, type Snapshot } from './snapshot';

export interface Renderer {
  /** `isUnsettled`: the user has just done something, so anything on the page may be different. */
  draw(snapshot: Snapshot, hints: ButtonHints, isUnsettled: boolean): void;
  /** Makes the next `draw` look for the button afresh: any button, or only one that was a `guess`. */
  forgetButton(which: 'any' | 'guess'): void;
  clear(): void;
}

interface Listeners {
  redraw(): void;
  onButton(isFound: boolean): void;
  actions: CardActions;
}

export function createRenderer(root: HTMLElement, { redraw, onButton, actions }: Listeners): Renderer {
  const pill = createPill(redraw);
  const locator = new ButtonLocator(onButton);
  const placeSoon = afterLayout(placeSafely);
  const page = new MeasuredPage(placeSoon);
  let current: { snapshot: Snapshot; hints: ButtonHints } | undefined;
  /** With what it was made for. */
  let layout: Layout & { shape?: string; pill?: string } = { forms: FULLEST };
  let lastButton: PillPlace | undefined;
  let shown: unknown[] = [];

  function show(forms: Forms): void {
    const props = { snapshot: current!.snapshot, landmarks: page.landmarks, forms, actions, pill: pill.handlers };
    const next = [props.snapshot, props.landmarks, forms.face, forms.label, forms.cards];
    if (next.some((each, index) => each !== shown[index])) render(<Overlay {...props} />, root);
    shown = next;
  }

  /** Digits are all of one width, so most ticks of the clock leave every size as it was. */
  function shapeOf(snapshot: Snapshot): string {
    const cards = shownCards(snapshot).map(({ state }) => state);
    return [root.textContent.replace(/\d/g, '0'), cards, snapshot.note?.text, snapshot.status.more].join();
  }

  function place({ snapshot, hints }: NonNullable<typeof current>): void {
    const isAsking = snapshot.status.state === 'approval';
    const before = page.landmarks;
    const landmarks = page.measure(locator.locate(hints, isAsking), isAsking);
    if (landmarks.button) lastButton = placeOf(landmarks.button.box, landmarks.window);
    const own = pill.place(snapshot.settings);
    const kept = landmarks === before && JSON.stringify(own) === layout.pill ? layout : undefined;
    const next = layOut({ root, snapshot, page, pill: own ?? lastButton, kept, render: show });
    layout = { ...next, shape: shapeOf(snapshot), pill: JSON.stringify(own) };
    const hasCards = snapshot.note ?? shownCards(snapshot)[0];
    page.watch(layout.cards ? 'placed' : hasCards ? 'waitingForRoom' : 'none');
    // The page may have gone to another session.
    if (before && landmarks !== before) redraw();
  }

  function placeSafely(): void {
    try {
      if (current && !isBlank(current.snapshot)) place(current);
    } catch (error) {
      // A picture that was left behind could come to lie over anything.
      clear();
      console.error(error);
    }
  }

  function clear(): void {
    page.stop();
    [current, shown] = [undefined, []];
    render(null, root);
  }

  return {
    draw(snapshot, hints, isUnsettled) {
      current = { snapshot, hints };
      show(layout.forms);
      if (isUnsettled) locator.forget('missing');
      if (isUnsettled) page.stale = 'anything';
      if (isBlank(snapshot)) {
        page.stop();
        // A button that was missing may be back, or have been picked, since the run ended.
        if (isUnsettled && !page.landmarks?.button) locator.locate(hints, false);
        return;
      }
      const isMoved = JSON.stringify(pill.place(snapshot.settings)) !== layout.pill;
      if (page.stale || locator.isDue || isMoved || shapeOf(snapshot) !== layout.shape) placeSoon();
    },
    forgetButton(which) {
      locator.forget(which);
      page.stale ??= 'underCards';
    },
    clear,
  };
}
