// Measures the window, and finds the composer: a chat's message box with its toolbar.
import { ancestorsOf, shownIn } from '../dom';
import type { Box, Size } from './place';

const TEXT_BOXES = 'textarea, [contenteditable]:not([contenteditable=false]), input[type=text], input:not([type])';

export interface Measured {
  element: Element;
  box: Box;
}

export function boxOf(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

/** Without its scroll bars. */
export function windowSize(): Size {
  const { clientWidth, clientHeight } = document.compatMode === 'BackCompat' ? document.body : document.documentElement;
  return { width: clientWidth, height: clientHeight };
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
  const ancestors = prompt ? ancestorsOf(prompt) : button ? ancestorsOf(button).slice(1) : [];
  const isFrame = (element: Element): boolean => parseFloat(getComputedStyle(element).borderTopLeftRadius) > 0;
  const shared = button ? ancestorsOf(button).find((element) => ancestors.includes(element)) : prompt;
  const panels = ancestors.slice(shared ? ancestors.indexOf(shared) : Infinity).filter((element) => {
    const { height } = element.getBoundingClientRect();
    return height > 0 && (element === prompt || height < innerHeight / 2);
  });
  return panels.slice(0, 5).find(isFrame) ?? panels[0];
}
