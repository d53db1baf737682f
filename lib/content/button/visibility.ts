import { ancestorsOf, isShown, OURS } from '../dom';
import { boxOf } from '../placement/box';

/** The middle and the corners, as shares of the button's width and height. */
const POINTS = [
  [0.5, 0.5],
  [0.06, 0.15],
  [0.06, 0.85],
  [0.94, 0.15],
  [0.94, 0.85],
] as const;

/** The button is neither removed, hidden, scrolled out of view, nor under something that the site has opened. */
export function isInView(button: Element): boolean {
  if (!isShown(button)) return false;
  const { x, y, width, height } = boxOf(button);
  const [tree, ancestors] = [button.getRootNode() as Document | ShadowRoot, ancestorsOf(button)];
  const canBeHit = getComputedStyle(button).pointerEvents !== 'none' && !button.closest('[inert]');
  return POINTS.every(([across, down], index) => {
    const point = [x + across * width, y + down * height] as const;
    // Asking for the topmost element alone is far cheaper.
    if (button.contains(tree.elementFromPoint(...point))) return true;
    const stack = tree.elementsFromPoint(...point).filter((each) => !each.matches(OURS));
    const own = stack.findIndex((each) => button.contains(each) || ancestors.includes(each));
    if (index === 0 && (own < 0 || (canBeHit && !stack.some((each) => button.contains(each))))) return false;
    return !stack.slice(0, Math.max(0, own)).some(paints);
  });
}

function paints(element: Element): boolean {
  const isSeeThrough = /^rgba\(.*, 0\)$|\/ 0\)$/.test(getComputedStyle(element).backgroundColor);
  return !isSeeThrough && element.checkVisibility({ opacityProperty: true });
}
