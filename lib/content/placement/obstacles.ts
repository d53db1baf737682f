// Finds what the overlay must not cover: the page's text, pictures, controls, menus and panels.
import { CONTROLS, isList, isShown, topAt } from './dom';
import { boxOf, windowSize } from './measure';
import { grown, intersection, overlaps, subtract, type Box } from './place';

export interface Surroundings {
  /** The elements that the overlay is drawn within, such as the model button's ancestors. Only their contents count. */
  containers: Element[];
  /** The message box with its toolbar. A conversation may scroll out of sight beneath it. */
  composer?: Element;
  /** An approval or a question is open, and even the blank parts of it must stay uncovered. */
  isAsking: boolean;
}

/** What the ancestors' `overflow` leaves visible, of content in the flow and of absolutely positioned content. */
interface Clips {
  flow: Box;
  absolute: Box;
}

const MODALS = ':modal, [aria-modal=true]';
const POPUPS = '[role=menu], [role=listbox], [role=dialog], [role=alertdialog], [role=tooltip], :popover-open';
const SOLID = `${CONTROLS}, img, svg, canvas, video, progress, meter`;
/** These may hold text that cannot be measured. */
const OPAQUE = 'iframe, textarea';

// Past these shares of the window, an element is part of the app's layout, and only its contents count.
const LARGEST_SOLID_AREA = 0.6;
const TALLEST_PANEL = 0.4;
const TALLEST_ASKING_PANEL = 0.85;
const TALLEST_ASKING_GROUP = 0.5;
const TEXT_MARGIN = 2;

/**
 * The obstacles in the whole window, or in one `region` of it. The search of a region is far cheaper, because it skips
 * each element that lies elsewhere. It can therefore miss a child that is positioned far outside its parent.
 */
export function findObstacles({ containers, composer, isAsking }: Surroundings, region?: Box): Box[] {
  const window = { x: 0, y: 0, ...windowSize() };
  const popups = [...document.querySelectorAll(`${MODALS}, ${POPUPS}`)].filter(
    (popup) => !containers.includes(popup) && isShown(popup) && overlaps(boxOf(popup), window),
  );
  if (popups.some((popup) => popup.matches(MODALS) && isShown(popup, { opacityProperty: true }))) return [window];

  const area = region ?? window;
  const composerBox = composer && boxOf(composer);
  const range = document.createRange();
  const isSmall = ({ width, height }: Box): boolean =>
    width * height < LARGEST_SOLID_AREA * window.width * window.height;
  const found = popups.map(boxOf).filter(isSmall);
  let controls = 0;
  let isInComposer = false;

  function add(box: Box, clip: Box, margin = 0): void {
    const visible = intersection(box, clip);
    if (visible.width <= 2 || visible.height <= 2 || !overlaps(grown(visible, margin), area)) return;
    const parts = isBeneathComposer(visible) ? subtract(visible, composerBox!) : [visible];
    found.push(...parts.map((part) => grown(part, margin)));
  }

  function isBeneathComposer(box: Box): boolean {
    if (isInComposer || !composerBox || !overlaps(box, composerBox)) return false;
    const { x, y, width, height } = intersection(box, composerBox);
    return composer!.contains(topAt(x + width / 2, y + height / 2, composer) ?? null);
  }

  function visitChildren(parent: ParentNode, clips: Clips, isVisible: boolean): void {
    const maySkip = region !== undefined || isList(parent);
    for (let child = parent.firstChild; child; child = child.nextSibling) {
      if (child.nodeType === Node.ELEMENT_NODE) visit(child as Element, clips, maySkip);
      else if (isVisible && child.nodeType === Node.TEXT_NODE && /\S/.test(child.nodeValue!)) {
        range.selectNode(child);
        for (const line of range.getClientRects()) add(line, clips.flow, TEXT_MARGIN);
      }
    }
  }

  function visit(element: Element, clips: Clips, maySkip: boolean): void {
    const box = boxOf(element);
    if (maySkip && isElsewhere(element, box, grown(area, TEXT_MARGIN))) return;
    const style = getComputedStyle(element);
    const { display, position } = style;
    if (display === 'none') return;
    const clip = position === 'fixed' ? window : position === 'absolute' ? clips.absolute : clips.flow;
    const isVisible = style.visibility === 'visible';
    const canBeWhole = isVisible && box.width > 0 && box.height > 0 && !containers.includes(element);
    const tallness = intersection(box, clip).height / window.height;

    if (canBeWhole && element.matches(SOLID)) {
      if (isAsking && element.matches(CONTROLS)) controls++;
      if (isSmall(intersection(box, clip)) || element.matches(OPAQUE)) return add(box, clip);
    }
    if (canBeWhole && tallness < (isAsking ? TALLEST_ASKING_PANEL : TALLEST_PANEL) && hasFrame(style)) {
      add(box, clip);
      if (!isAsking) return;
    }

    const isClipping = style.overflow !== 'visible' && display !== 'contents' && display !== 'inline';
    const flow = isClipping ? intersection(box, clip) : clip;
    const inner = { flow, absolute: position === 'static' ? clips.absolute : flow };
    const controlsBefore = controls;
    if (element === composer) isInComposer = true;
    if (element.shadowRoot) visitChildren(element.shadowRoot, inner, isVisible);
    visitChildren(element, inner, isVisible);
    if (element === composer) isInComposer = false;
    // A question need have no frame. Any small group with a control in it may be one.
    if (canBeWhole && controls > controlsBefore && tallness < TALLEST_ASKING_GROUP) add(box, clip);
  }

  visitChildren(document.body, { flow: window, absolute: window }, true);
  return found;
}

/** An element with no size says nothing of where its children are, and a short one may overflow downwards. */
function isElsewhere(element: Element, box: Box, area: Box): boolean {
  if (box.width === 0 || box.height === 0 || overlaps(box, area)) return false;
  return box.y > area.y || !overlaps({ ...box, height: element.scrollHeight }, area);
}

/** It is drawn as a panel or a bubble. */
function hasFrame(style: CSSStyleDeclaration): boolean {
  if (style.borderTopWidth !== '0px' && style.borderLeftWidth !== '0px') return true;
  return (
    style.borderTopLeftRadius !== '0px' && (style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.boxShadow !== 'none')
  );
}
