// Finds what the overlay must not cover: the page's text, pictures, controls, panels and dividing lines.
import { ancestorsOf, CONTROLS, isShown } from '../dom';
import { around, boxOf, grown, intersection, overlaps, type Box } from './box';
import type { Landmarks, Measured } from './landmarks';

export interface Obstacle extends Box {
  /** It is only the space in and around what may be a question. */
  isBlank?: boolean;
}

interface Page extends Pick<Landmarks, 'window' | 'containers'> {
  /** An approval or a question is open, and even the blank parts of it must stay uncovered. */
  isAsking: boolean;
  /** Takes each shadow root that was entered, since an observer of the document does not see into it. */
  shadowRoots: Set<ShadowRoot>;
}

const MODALS = ':modal, [aria-modal=true]';
const POPUPS = `${MODALS}, [role=menu], [role=listbox], [role=dialog], [role=alertdialog], [role=tooltip], :popover-open`;
const SOLID = `${CONTROLS}, img, svg, canvas, video, progress, meter, [role=progressbar]`;
/** These may hold text that cannot be measured. */
const OPAQUE = 'iframe, textarea';
const FIELDS = 'input, textarea';
const NO_COLOUR = 'rgba(0, 0, 0, 0)';

/** Past these shares of the window, an element is part of the app's layout, and only its edges and contents count. */
const LARGEST = { solidArea: 0.6, panel: 0.4, askingPanel: 0.85, askingGroup: 0.5 };
const GROUP_PADDING = { across: 24, down: 32 };
const TEXT_MARGIN = 2;

const isSmall = (box: Box, window: Box): boolean =>
  box.width * box.height < LARGEST.solidArea * window.width * window.height;

/** Menus and dialogs, which may hang far outside the element that holds them. A modal one takes the whole window. */
export function findPopups({ window, containers }: Landmarks): Measured[] {
  return [...document.querySelectorAll(POPUPS)]
    .filter((each) => !containers.includes(each) && isShown(each, { opacityProperty: true }))
    .flatMap((element) => {
      const box = boxOf(element);
      if (!overlaps(box, window)) return [];
      if (element.matches(MODALS)) return { element, box: window };
      return isSmall(box, window) ? { element, box } : [];
    });
}

/** The nearest element that paints behind this one. Nothing from further behind shows through. */
export function groundOf(element: Element): Element {
  const isFilled = (each: Element): boolean => getComputedStyle(each).backgroundColor !== NO_COLOUR;
  return ancestorsOf(element).find((each) => each === document.body || isFilled(each)) ?? document.body;
}

/** The obstacles in `area` among the descendants of `root`. An element that lies elsewhere is skipped whole. */
export function findObstacles(
  root: Element,
  area: Box,
  { window, containers, isAsking, shadowRoots }: Page,
): Obstacle[] {
  const [found, groups]: [Box[], Obstacle[]] = [[], []];
  const searched = isAsking ? window : grown(area, TEXT_MARGIN);
  const range = document.createRange();
  let choices = 0;

  /** `clip` is what the ancestors' overflow leaves visible, and `ground` the colour that they paint. */
  function visit(element: Element, clip: Box, ground: string): void {
    const box = boxOf(element);
    const hasArea = box.width > 0 && box.height > 0;
    if (hasArea ? isElsewhere(element, box, searched) : element.localName === 'svg') return;
    const style = getComputedStyle(element);
    const { display, position, visibility, backgroundColor, borderWidth } = style;
    if (display === 'none') return;
    if (position === 'fixed') clip = window;
    function add(part: Box, margin = 0, within = clip): void {
      const seen = intersection(part, within);
      if (visibility === 'visible' && seen.width > 0 && seen.height > 0) found.push(grown(seen, margin));
    }

    const canBeWhole = box.width > 2 && box.height > 2 && !containers.includes(element);
    if (canBeWhole && element.matches(SOLID)) {
      if (isAsking && element.matches(CONTROLS) && (element.textContent.trim() || element.matches(FIELDS))) choices++;
      if (isSmall(box, window) || element.matches(OPAQUE)) return add(box);
    }
    const tallness = (isAsking ? intersection(box, clip) : box).height / window.height;
    const isFilled = backgroundColor !== NO_COLOUR;
    const isFramed =
      !/\b0px/.test(borderWidth) || (style.borderTopLeftRadius !== '0px' && (isFilled || style.boxShadow !== 'none'));
    const isPanel = canBeWhole && isFramed && tallness < (isAsking ? LARGEST.askingPanel : LARGEST.panel);
    if (isPanel) add(box);
    if (isPanel && !isAsking) return;
    const standsOut = backgroundColor !== ground || position === 'absolute' || position === 'fixed';
    const hasEdges = isFramed || borderWidth !== '0px' || (isFilled && standsOut);
    if (hasArea && hasEdges) for (const edge of edgesOf(box)) add(edge);

    // The body's overflow belongs to the window.
    const isClipping = !/visible/.test(style.overflow) && !/^(contents|inline)$/.test(display);
    const inner = isClipping && element !== document.body ? intersection(box, clip) : clip;
    const before = { choices, found: found.length };
    if (element.shadowRoot) shadowRoots.add(element.shadowRoot);
    for (const child of [...(element.shadowRoot?.childNodes ?? []), ...element.childNodes]) {
      if (child instanceof Element) visit(child, inner, isFilled ? backgroundColor : ground);
      else if (child instanceof Text && /\S/.test(child.data)) {
        range.selectNode(child);
        for (const line of range.getClientRects()) add(line, TEXT_MARGIN, inner);
      }
    }
    if (!canBeWhole || choices < before.choices + 2) return;
    // A question need have no frame. Any small group of choices may be one, but for the conversation itself.
    const isGroup = tallness < LARGEST.askingGroup && element.scrollHeight < window.height;
    const padded = grown(around(found.slice(before.found)), GROUP_PADDING.across, GROUP_PADDING.down);
    if (isPanel) groups.push({ ...grown(box, GROUP_PADDING.across, GROUP_PADDING.down), isBlank: true });
    else if (isGroup) groups.push({ ...intersection(intersection(box, clip), padded), isBlank: true });
  }

  visit(root, window, '');
  return [...found, ...groups].filter((box) => overlaps(box, area));
}

/** An element above the area may overflow down into it. */
function isElsewhere(element: Element, box: Box, area: Box): boolean {
  if (overlaps(box, area) || element === document.body) return false;
  return box.y > area.y || !overlaps({ ...box, height: element.scrollHeight }, area);
}

function edgesOf(box: Box): Box[] {
  const [across, down] = [
    { ...box, height: 1 },
    { ...box, width: 1 },
  ];
  return [across, down, { ...across, y: box.y + box.height - 1 }, { ...down, x: box.x + box.width - 1 }];
}
