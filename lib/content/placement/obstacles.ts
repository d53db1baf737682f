// Finds what the overlay must not cover: the page's text, pictures, controls, menus and panels.
import { createClips } from './clips';
import { CONTROLS, isList, isShown, topAt } from '../dom';
import { boxOf, type Measured } from './measure';
import { edgesOf, grown, intersection, overlaps, subtract, type Box } from './place';

export interface Surroundings {
  window: Box;
  /** The elements that the overlay is drawn within, such as the model button's ancestors. Only their contents count. */
  containers: Set<Element>;
  /** The message box with its toolbar. A conversation may scroll out of sight beneath it. */
  composer?: Measured;
  /** An approval or a question is open, and even the blank parts of it must stay uncovered. */
  isAsking: boolean;
}

const MODALS = ':modal, [aria-modal=true]';
const POPUPS = '[role=menu], [role=listbox], [role=dialog], [role=alertdialog], [role=tooltip], :popover-open';
const SOLID = `${CONTROLS}, ${POPUPS}, img, svg, canvas, video, progress, meter, [role=progressbar]`;
/** These may hold text that cannot be measured. */
const OPAQUE = 'iframe, textarea';

// Past these shares of the window, an element is part of the app's layout, and only its frame and contents count.
const LARGEST_SOLID_AREA = 0.6;
const TALLEST_PANEL = 0.4;
const TALLEST_ASKING_PANEL = 0.85;
const TALLEST_ASKING_GROUP = 0.5;
const TEXT_MARGIN = 2;
const FRAME_WIDTH = 3;

/**
 * The obstacles in the whole window, or in one `region` of it, among the descendants of `root`. The search of a region is
 * far cheaper, because it skips each element that lies elsewhere. It can therefore miss a child that is positioned far
 * outside its parent.
 */
export function findObstacles(surroundings: Surroundings, region?: Box, root: Element = document.body): Box[] {
  const { window, containers, composer, isAsking } = surroundings;
  const popups = region ? [] : openPopups(surroundings);
  if (popups.some((popup) => popup.matches(MODALS) && isShown(popup, { opacityProperty: true }))) return [window];

  const area = grown(region ?? window, TEXT_MARGIN);
  const isSmall = ({ width, height }: Box): boolean =>
    width * height < LARGEST_SOLID_AREA * window.width * window.height;
  const found = popups.map(boxOf).filter(isSmall);
  const clips = createClips(window);
  const range = document.createRange();
  let controls = 0;
  let isInComposer = root === composer?.element;

  function add(visible: Box, margin = 0): void {
    if (visible.width <= 2 || visible.height <= 2 || !overlaps(visible, area)) return;
    const parts =
      composer && !isInComposer && isBeneath(composer, visible) ? subtract(visible, composer.box) : [visible];
    found.push(...parts.map((part) => grown(part, margin)));
  }

  function visitChildren(parent: ParentNode, owner: Element): void {
    const maySkip = region !== undefined || isList(parent);
    for (let child = parent.firstChild; child; child = child.nextSibling) {
      const { nodeType } = child;
      if (nodeType === Node.ELEMENT_NODE) visit(child as Element, maySkip);
      else if (nodeType === Node.TEXT_NODE && /\S/.test(child.nodeValue!)) {
        range.selectNode(child);
        const lines = [...range.getClientRects()].filter((line) => overlaps(line, area));
        if (lines.length === 0 || getComputedStyle(owner).visibility !== 'visible') continue;
        for (const line of lines) add(intersection(line, clips.inside(owner)), TEXT_MARGIN);
      }
    }
  }

  function visit(element: Element, maySkip: boolean): void {
    const box = boxOf(element);
    const hasArea = box.width > 0 && box.height > 0;
    if (hasArea ? maySkip && isElsewhere(element, box, area) : isEmpty(element)) return;
    const canBeWhole = hasArea && !containers.has(element);
    function addParts(parts: Box[]): void {
      if (!element.checkVisibility({ visibilityProperty: true })) return;
      const clip = clips.around(element);
      for (const part of parts) add(intersection(part, clip));
    }
    const tallness = (isAsking ? intersection(box, clips.around(element)) : box).height / window.height;

    if (canBeWhole && element.matches(SOLID)) {
      if (isAsking && element.matches(CONTROLS)) controls++;
      if (isSmall(box) || element.matches(OPAQUE)) return addParts([box]);
    }
    if (canBeWhole && hasFrame(element)) {
      const isPanel = tallness < (isAsking ? TALLEST_ASKING_PANEL : TALLEST_PANEL);
      addParts(isPanel ? [box] : edgesOf(box, FRAME_WIDTH));
      if (isPanel && !isAsking) return;
    }

    const controlsBefore = controls;
    if (element === composer?.element) isInComposer = true;
    if (element.shadowRoot) visitChildren(element.shadowRoot, element);
    visitChildren(element, element);
    if (element === composer?.element) isInComposer = false;
    // A question need have no frame. Any small group with a control in it may be one.
    if (canBeWhole && controls > controlsBefore && tallness < TALLEST_ASKING_GROUP) addParts([box]);
  }

  visitChildren(root, root);
  return found;
}

/** A menu may hang far outside the control that holds it. */
function openPopups({ window, containers }: Surroundings): Element[] {
  return [...document.querySelectorAll(`${MODALS}, ${POPUPS}`)].filter(
    (popup) => !containers.has(popup) && isShown(popup) && overlaps(boxOf(popup), window),
  );
}

function isBeneath({ element, box: cover }: Measured, box: Box): boolean {
  if (!overlaps(box, cover)) return false;
  const { x, y, width, height } = intersection(box, cover);
  return element.contains(topAt(x + width / 2, y + height / 2, element) ?? null);
}

/** An element with no area may still have children that can be seen. An `svg` with none is a store of icons. */
function isEmpty(element: Element): boolean {
  const hasContent = element.firstChild !== null || element.shadowRoot !== null;
  return !hasContent || element.localName === 'svg' || getComputedStyle(element).display === 'none';
}

/** An element above the area may overflow down into it. */
function isElsewhere(element: Element, box: Box, area: Box): boolean {
  if (overlaps(box, area)) return false;
  const { x, y, width } = box;
  return y > area.y || !overlaps({ x, y, width, height: element.scrollHeight }, area);
}

/** It is drawn as a panel or a bubble. */
function hasFrame(element: Element): boolean {
  const style = getComputedStyle(element);
  if (style.borderTopWidth !== '0px' && style.borderLeftWidth !== '0px') return true;
  return (
    style.borderTopLeftRadius !== '0px' && (style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.boxShadow !== 'none')
  );
}
