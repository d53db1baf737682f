// Whether the button can be seen, and how high the page stacks it.
import { lineOf, stackAt } from '../layout/dom';
import { boxOf } from '../layout/survey';

/** `covered` by something that the site opened over it, or scrolled `away`. */
export function sightOf(button: Element): 'clear' | 'covered' | 'away' {
  const { x, y, width, height } = boxOf(button);
  const line = lineOf(button);
  const stackOver = (across: number, down: number): Element[] => stackAt(x + across * width, y + down * height, button);
  const middle = stackOver(0.5, 0.5);
  const canBeHit = getComputedStyle(button).pointerEvents !== 'none' && !button.closest('[inert]');
  if (middle.length === 0 || (canBeHit && !middle.some((element) => button.contains(element)))) return 'away';

  const corners = [0.06, 0.94].flatMap((across) => [stackOver(across, 0.15), stackOver(across, 0.85)]);
  const isCovered = [middle, ...corners].some((stack) => {
    const depth = stack.findIndex((element) => button.contains(element) || line.includes(element));
    return stack.slice(0, Math.max(0, depth)).some(paints);
  });
  return isCovered ? 'covered' : 'clear';
}

function paints(element: Element): boolean {
  const isSeeThrough = /^rgba\(.*, 0\)$|\/ 0\)$/.test(getComputedStyle(element).backgroundColor);
  return !isSeeThrough && element.checkVisibility({ opacityProperty: true });
}

/** The least z-index that shows over the button. What the site stacks higher then stays on top by itself. */
export function layerOf(button: Element): number {
  return Math.max(0, ...lineOf(button).map((element) => Number(getComputedStyle(element).zIndex) || 0));
}
