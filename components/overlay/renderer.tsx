// Draws a snapshot. Measuring the page is most of the cost, so the parts are placed again only when something has moved.
import { render } from 'preact';
import { ButtonLocator, type ButtonHints } from '../../lib/content/button/locator';
import { nearbyElements } from '../../lib/content/placement/dom';
import { measureLandmarks, type Landmarks } from '../../lib/content/placement/landmarks';
import { contains, type Box } from '../../lib/content/placement/place';
import { freeSpace } from '../../lib/content/placement/space';
import type { CardActions } from './Cards';
import type { Forms } from './forms';
import { fullestForms, layOut, type Layout } from './layout';
import { Overlay } from './Overlay';
import { createPill } from './pill';
import { isBlank, type Snapshot } from './snapshot';

export interface Renderer {
  /**
   * `mayHaveRoom` asks it to look again for a missing button, and for room for what was left out. Returns whether any
   * part lies where the page's content can reach it.
   */
  draw(snapshot: Snapshot, hints: ButtonHints, mayHaveRoom: boolean): boolean;
  /** Makes the next `draw` look for the button afresh, in case there is now a better one. */
  forgetButton(): void;
  clear(): void;
}

interface Listeners {
  redraw(): void;
  onButton(isFound: boolean): void;
  actions: CardActions;
}

/** Many pages take their button away while they ask, and bring it back a moment after the answer. */
const BUTTON_RETURN_MS = 2000;

export function createRenderer(root: HTMLElement, { redraw, onButton, actions }: Listeners): Renderer {
  const pill = createPill(redraw);
  const locator = new ButtonLocator(redraw);
  let landmarks: Landmarks | undefined;
  let lastComposer: Box | undefined;
  /** With the parts and the text that it was made for. */
  let layout: (Layout & { parts: string; text: string }) | undefined;
  let isExposed = false;
  let askedAt = -Infinity;

  function measure(hints: ButtonHints, isAsking: boolean): Landmarks {
    const nearby = nearbyElements();
    const measured = measureLandmarks(nearby, locator.locate(nearby, hints, isAsking));
    if (measured.button) lastComposer = measured.composer?.box;
    return measured;
  }

  function draw(snapshot: Snapshot, hints: ButtonHints, mayHaveRoom: boolean): boolean {
    const show = (forms: Forms): void =>
      render(<Overlay {...{ snapshot, landmarks, forms, actions }} pill={pill.handlers} />, root);
    const isAsking = snapshot.status.state === 'approval';

    if (isBlank(snapshot)) {
      // A button that was missing may be back, or have been picked, since the run ended.
      if (mayHaveRoom && !locator.button && locator.locate(nearbyElements(), hints, false)) onButton(true);
      locator.unfollow();
      landmarks = layout = undefined;
      show({});
      return false;
    }

    const isThorough = isAsking || (mayHaveRoom && isExposed);
    const mayHaveButton =
      locator.isOutdated(hints) || (!locator.button && (mayHaveRoom || snapshot.now - askedAt < BUTTON_RETURN_MS));
    if (!landmarks?.areCurrent() || mayHaveButton) {
      const before = landmarks;
      landmarks = measure(hints, isAsking);
      if (before?.fingerprint !== landmarks.fingerprint) layout = undefined;
    }
    locator.follow();
    if (isAsking) askedAt = snapshot.now;
    if (locator.button || snapshot.now - askedAt > BUTTON_RETURN_MS) onButton(locator.button !== undefined);

    const space = freeSpace(landmarks, isAsking, isThorough);
    const place = pill.place(snapshot.settings);
    const parts = JSON.stringify([fullestForms(snapshot, landmarks), place]);
    if (layout?.parts !== parts || (mayHaveRoom && layout.isCramped)) layout = undefined;
    if (layout) show(layout.forms);
    if (layout?.text !== textShape(root) || !(place?.isHeld || layout.boxes.every(space.isClear))) {
      const laidOut = layOut({ root, snapshot, landmarks, space, pill: place, lastComposer, render: show });
      layout = { ...laidOut, parts, text: textShape(root) };
    }

    const { button, composer } = landmarks;
    const isInComposer = (box: Box): boolean => composer !== undefined && contains(composer.box, box);
    isExposed = isAsking || !button || button.isCovered || layout.isCramped || !layout.boxes.every(isInComposer);
    return isExposed;
  }

  function clear(): void {
    locator.unfollow();
    landmarks = layout = undefined;
    render(null, root);
  }

  return {
    draw(...args) {
      try {
        return draw(...args);
      } catch (error) {
        // A picture that was left behind could come to lie over anything.
        clear();
        console.error(error);
        return false;
      }
    },
    forgetButton() {
      locator.forget();
      landmarks = undefined;
    },
    clear,
  };
}

/** Digits are all of one width, so most ticks of the clock leave every size as it was. */
function textShape(root: Element): string {
  return root.textContent.replace(/\d/g, '0');
}
