import { parentOf } from '../dom';
import { boxOf } from './measure';
import { intersection, type Box } from './place';

export interface Clips {
  /** The part of the window in which an element can be seen. */
  around(element: Element): Box;
  /** The same for its contents. */
  inside(element: Element): Box;
}

/** What the `overflow` of ancestors leaves visible. Reading styles is slow, so each is read only when asked for, and once. */
export function createClips(window: Box): Clips {
  const known = new Map<Element, Box>();

  function around(element: Element): Box {
    const { position } = getComputedStyle(element);
    let parent = position === 'fixed' ? undefined : parentOf(element);
    if (position === 'absolute')
      while (parent && getComputedStyle(parent).position === 'static') parent = parentOf(parent);
    return parent ? inside(parent) : window;
  }

  function inside(element: Element): Box {
    // The body's overflow belongs to the window.
    if (element === document.body || element === document.documentElement) return window;
    if (!known.has(element)) {
      const { overflowX, overflowY, display } = getComputedStyle(element);
      const isClipping =
        overflowX !== 'visible' && overflowY !== 'visible' && display !== 'contents' && display !== 'inline';
      known.set(element, isClipping ? intersection(boxOf(element), around(element)) : around(element));
    }
    return known.get(element)!;
  }
  return { around, inside };
}
