// Draws a snapshot. Measuring the page is most of the cost, so the parts are placed again only when something has moved.
import { render } from 'preact';
import { ButtonLocator, type ButtonHints } from '../../lib/content/button/locator';
import { nearbyElements } from '../../lib/content/dom';
import { measureLandmarks, type Landmarks } from '../../lib/content/placement/landmarks';
import { contains, type Box } from '../../lib/content/placement/place';
import { freeSpace, type Scope, type Space } from '../../lib/content/placement/space';
import type { CardActions } from './Cards';
import type { Forms } from './forms';
import { fullestForms, layOut, type Layout } from './layout';
import { Overlay } from './Overlay';
import { createPill } from './pill';
import type { Check } from './scheduler';
import { isBlank, type Snapshot } from './snapshot';

export interface Renderer {
  /** Returns the parts of the page whose changes can reach what was drawn. */
  draw(snapshot: Snapshot, hints: ButtonHints, check: Check): Node[];
  /** Makes the next `draw` look for the button afresh: any button, or only one that was a `guess`. */
  forgetButton(which: 'any' | 'guess'): void;
  clear(): void;
}

interface Listeners {
  onMove(): void;
  onButton(isFound: boolean): void;
  actions: CardActions;
}

/** Many pages take their button away while they ask, and bring it back a moment after the answer. */
const BUTTON_RETURN_MS = 2000;

export function createRenderer(root: HTMLElement, { onMove, onButton, actions }: Listeners): Renderer {
  const pill = createPill(onMove);
  const locator = new ButtonLocator(onMove);
  let landmarks: Landmarks | undefined;
  let lastComposer: Box | undefined;
  /** With the parts and the text that it was made for. */
  let layout: (Layout & { parts: string; text: string }) | undefined;
  /** Kept while every part is inside the composer, where nothing changes unseen and most draws measure nothing. */
  let dockedSpace: Space | undefined;
  let askedAt = -Infinity;

  function checkLandmarks({ status, now }: Snapshot, hints: ButtonHints, check: Check): Landmarks {
    const isAsking = status.state === 'approval';
    if (isAsking) askedAt = now;
    const mayReturn = now - askedAt < BUTTON_RETURN_MS;
    const mayBeFound = locator.isOutdated(hints) || (!locator.button && (mayReturn || check === 'search'));
    if (mayBeFound || !landmarks?.areCurrent(isAsking || check === 'search')) {
      const [before, nearby] = [landmarks, nearbyElements()];
      landmarks = measureLandmarks(nearby, locator.locate(nearby, hints, isAsking));
      if (landmarks.button) lastComposer = landmarks.composer?.box;
      if (landmarks.fingerprint !== before?.fingerprint) layout = undefined;
    }
    locator.follow();
    if (locator.button || !mayReturn) onButton(locator.button !== undefined);
    return landmarks;
  }

  function scopeOf({ button }: Landmarks, check: Check): Scope {
    if (!button || button.isCovered) return check === 'search' || !layout || layout.isCramped ? 'window' : 'region';
    if (check !== 'search') return 'composer';
    return layout && !dockedSpace ? 'window' : 'region';
  }

  function draw(snapshot: Snapshot, hints: ButtonHints, check: Check): Node[] {
    const show = (forms: Forms): void =>
      render(<Overlay {...{ snapshot, landmarks, forms, actions }} pill={pill.handlers} />, root);
    if (isBlank(snapshot)) {
      // A button that was missing may be back, or have been picked, since the run ended.
      if (check === 'search' && !locator.button && locator.locate(nearbyElements(), hints, false)) onButton(true);
      locator.unfollow();
      layout = dockedSpace = undefined;
      show({});
      return [];
    }

    const isAsking = snapshot.status.state === 'approval';
    const kept = check === 'none' && !isAsking ? dockedSpace : undefined;
    const page = (kept && landmarks) ?? checkLandmarks(snapshot, hints, check);
    const space = kept ?? freeSpace(page, isAsking, isAsking ? 'window' : scopeOf(page, check));
    const place = pill.place(snapshot.settings);
    const parts = JSON.stringify([fullestForms(snapshot, page), place]);
    if (layout?.parts !== parts || (check === 'search' && layout.isCramped)) layout = undefined;
    if (layout) show(layout.forms);
    if (layout?.text !== textShape(root) || !(place?.isHeld || layout.boxes.every(space.isClear))) {
      const laidOut = layOut({ root, snapshot, landmarks: page, space, pill: place, lastComposer, render: show });
      layout = { ...laidOut, parts, text: textShape(root) };
    }

    const { button, composer, shadowRoots } = page;
    const isDocked =
      !isAsking && button?.isCovered === false && composer && layout.boxes.every((box) => contains(composer.box, box));
    dockedSpace = isDocked ? space : undefined;
    return isDocked ? [composer.element] : [document.body, ...shadowRoots];
  }

  function clear(): void {
    locator.unfollow();
    landmarks = layout = dockedSpace = undefined;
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
        return [];
      }
    },
    forgetButton(which) {
      if (which === 'guess' && !locator.isGuess) return;
      locator.button = landmarks = dockedSpace = undefined;
    },
    clear,
  };
}

/** Digits are all of one width, so most ticks of the clock leave every size as it was. */
function textShape(root: Element): string {
  return root.textContent.replace(/\d/g, '0');
}
