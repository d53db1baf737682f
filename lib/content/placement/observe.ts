// Ways to hear of a page's changes that never make the browser lay the page out.
import { ancestorsOf } from '../dom';
import { boxOf, windowBox } from './box';

const SHARES_IN_VIEW = [0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.999];
const MOVES = ['scroll', 'transitionend', 'animationend', 'toggle'];
const MUTATIONS = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ['class', 'style', 'data-theme', 'hidden', 'open'],
};

/** Returns the way to be called back once, between the browser's next layout and its paint, when measuring costs least. */
export function afterLayout(callback: () => void): () => void {
  const observer = new ResizeObserver(() => (observer.disconnect(), callback()));
  return () => observer.observe(document.documentElement);
}

/** Calls back when an element leaves the place where it now is. Returns the way to stop. */
export function observeMove(element: Element, callback: () => void): () => void {
  const [{ x, y, width, height }, window] = [boxOf(element), windowBox()];
  // The observer's area is shrunk to the element's own box, so that any move changes how much of the element is in it.
  const insets = [y, window.width - x - width, window.height - y - height, x];
  const observer = new IntersectionObserver(
    (entries) => {
      const now = entries.at(-1)!.boundingClientRect;
      if (Math.hypot(now.x - x, now.y - y, now.width - width, now.height - height) > 0.1) callback();
    },
    {
      root: document,
      rootMargin: insets.map((inset) => `${-Math.floor(inset)}px`).join(' '),
      threshold: SHARES_IN_VIEW,
    },
  );
  observer.observe(element);
  return () => observer.disconnect();
}

/** Calls back at the first change in any of `roots`, so a page that streams text pays for one. Returns the way to stop. */
export function observeChange(roots: (Element | ShadowRoot)[], callback: () => void): () => void {
  const onChange = (): void => (stop(), callback());
  const observer = new MutationObserver(onChange);
  const targets = roots.map((root) => (root === document.body ? document : root));
  function stop(): void {
    observer.disconnect();
    for (const target of targets) for (const name of MOVES) target.removeEventListener(name, onChange, true);
  }
  // A page sets its theme on one of these, and adds its dialogs to them or takes them away.
  const tops = new Set(roots.flatMap((root) => (root instanceof Element ? ancestorsOf(root) : [])));
  for (const top of tops) observer.observe(top, { attributes: true, childList: true });
  for (const root of roots) observer.observe(root, MUTATIONS);
  for (const target of targets) for (const name of MOVES) target.addEventListener(name, onChange, true);
  return stop;
}
