// Reads what is on the page, for `place` to keep clear of.
import { CONTROLS, ancestorsOf, shownIn, topAt } from './dom';
import { overlaps, type Box, type Room, type Size } from './place';

const POPUPS = '[role=menu], [role=listbox], [role=dialog], [role=tooltip], :popover-open';
const TEXT_BOXES = 'textarea, [contenteditable]:not([contenteditable=false]), input[type=text], input:not([type])';

export function boxOf(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

/** Without its scroll bars. */
export function windowSize(): Size {
  const { clientWidth, clientHeight } = document.compatMode === 'BackCompat' ? document.body : document.documentElement;
  return { width: clientWidth, height: clientHeight };
}

/** The controls and open menus in the window, apart from those that hold the button. */
export function surveyRoom(nearby: Element[], button?: Element): Room {
  const window = windowSize();
  const holders = button ? ancestorsOf(button) : [];
  const obstacles = shownIn(nearby, `${CONTROLS}, ${POPUPS}`)
    .filter((element) => !holders.includes(element))
    .map(boxOf)
    // What fills the window is a backdrop or the app itself.
    .filter(({ width, height }) => width * height < 0.6 * window.width * window.height);
  return { window, obstacles };
}

/** Whether any of a few points across `box` has the page's text under it. */
export function coversText(box: Box): boolean {
  const under = new Set<Element | undefined>();
  for (let y = box.y + 4; y < box.y + box.height; y += 18) {
    for (const part of [0.04, 0.35, 0.65, 0.96]) under.add(topAt(box.x + part * box.width, y));
  }
  const range = document.createRange();
  return [...under]
    .flatMap((element) => [...(element?.childNodes ?? [])])
    .filter((node) => node.nodeType === Node.TEXT_NODE)
    .some((node) => (range.selectNode(node), [...range.getClientRects()].some((line) => overlaps(line, box))));
}

/** The lowest text box on the page, which in a chat is where the prompt goes. */
export function promptBox(nearby: Element[]): Element | undefined {
  const bottom = (element: Element): number => element.getBoundingClientRect().bottom;
  return shownIn(nearby, TEXT_BOXES)
    .filter((element) => bottom(element) > 0 && bottom(element) <= innerHeight)
    .sort((a, b) => bottom(b) - bottom(a))[0];
}

/** The nearest rounded frame around the prompt's box and the button, or around whichever of them the page has. */
export function composerOf(prompt: Element | undefined, button?: Element): Element | undefined {
  const line = prompt ? ancestorsOf(prompt) : button ? ancestorsOf(button).slice(1) : [];
  const isFrame = (element: Element): boolean => parseFloat(getComputedStyle(element).borderTopLeftRadius) > 0;
  const shared = button ? ancestorsOf(button).find((element) => line.includes(element)) : prompt;
  const panels = line.slice(shared ? line.indexOf(shared) : Infinity).filter((element) => {
    const { height } = element.getBoundingClientRect();
    return height > 0 && (element === prompt || height < innerHeight / 2);
  });
  return panels.slice(0, 5).find(isFrame) ?? panels[0];
}

/** The panel that has taken the place of one that was at `box`, as a question takes the composer's. */
export function panelAt(box: Box): Element | undefined {
  const inner = topAt(box.x + box.width / 2, box.y + box.height / 2);
  return (inner ? ancestorsOf(inner) : []).findLast((element) => {
    const { width, height } = boxOf(element);
    return width > box.width / 2 && width <= box.width + 16 && height < 0.7 * innerHeight;
  });
}
