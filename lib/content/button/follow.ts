import { ancestorsOf } from '../dom';
import { boxOf, windowSize } from '../placement/measure';

const STEPS = [0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.999];

/**
 * Calls `onMove` when the button is removed, resized, scrolled or pushed from where it now is. No MutationObserver is
 * involved, so a page that streams text pays nothing. Returns the way to stop.
 */
export function followButton(button: Element, onMove: () => void): () => void {
  const box = boxOf(button);
  const check = (): void => void (JSON.stringify(boxOf(button)) === JSON.stringify(box) || onMove());

  // The observer's area is shrunk to the button's own box, so that any move changes how much of the button is in it.
  const window = windowSize();
  const insets = [box.y, window.width - box.x - box.width, window.height - box.y - box.height, box.x];
  const rootMargin = insets.map((inset) => `${-Math.floor(inset)}px`).join(' ');
  const observers = [
    new IntersectionObserver(check, { root: document, rootMargin, threshold: STEPS }),
    new ResizeObserver(check),
  ];
  for (const observer of observers) observer.observe(button);

  const listening = new AbortController();
  for (const scroller of [...ancestorsOf(button), document]) {
    scroller.addEventListener('scroll', check, { passive: true, signal: listening.signal });
  }
  return () => {
    for (const observer of observers) observer.disconnect();
    listening.abort();
  };
}
