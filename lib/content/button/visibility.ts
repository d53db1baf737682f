// Whether the button can be seen.
import { ancestorsOf, isShown, stackAt, topAt } from '../dom';
import { boxOf } from '../placement/measure';

/** The middle and the corners, as shares of the button's width and height. */
const POINTS = [
  [0.5, 0.5],
  ...[0.06, 0.94].flatMap((across) => [
    [across, 0.15],
    [across, 0.85],
  ]),
] as [number, number][];

/** `covered` by something that the site opened over it, or `away`: removed, hidden or scrolled out of view. */
export function visibilityOf(button: Element): 'clear' | 'covered' | 'away' {
  if (!isShown(button)) return 'away';
  const { x, y, width, height } = boxOf(button);
  const ancestors = ancestorsOf(button);
  const isOwn = (element?: Element): boolean =>
    element !== undefined && (button.contains(element) || ancestors.includes(element));
  const points = POINTS.map(([across, down]) => [x + across * width, y + down * height, button] as const);
  const [top, ...tops] = points.map((point) => topAt(...point));
  if (top && button.contains(top) && tops.every(isOwn)) return 'clear';

  const [middle = [], ...corners] = points.map((point) => stackAt(...point));
  const canBeHit = getComputedStyle(button).pointerEvents !== 'none' && !button.closest('[inert]');
  if (middle.length === 0 || (canBeHit && !middle.some((element) => button.contains(element)))) return 'away';

  const isCovered = [middle, ...corners].some((stack) =>
    stack.slice(0, Math.max(0, stack.findIndex(isOwn))).some(paints),
  );
  return isCovered ? 'covered' : 'clear';
}

function paints(element: Element): boolean {
  const isSeeThrough = /^rgba\(.*, 0\)$|\/ 0\)$/.test(getComputedStyle(element).backgroundColor);
  return !isSeeThrough && element.checkVisibility({ opacityProperty: true });
}
