import { ancestorsOf } from '../dom';
import type { Landmarks } from './landmarks';
import { findObstacles } from './obstacles';
import {
  contains,
  edgesOf,
  firstClear,
  grown,
  nearest,
  overlaps,
  union,
  within,
  type Box,
  type Candidate,
  type Size,
} from './place';

/** The free space of a page. What it has found inside the composer it remembers, so it lasts only until that changes. */
export interface Space {
  isClear(box: Box): boolean;
  /** The first clear place among `candidates` that is also clear of `taken`. */
  first(candidates: Candidate[], size: Size, taken?: Box[]): Box | undefined;
  nearest(wanted: Box): Box | undefined;
}

/** Where a search begins: in the `composer` alone if that is where a box is, in the box's own `region`, or in the `window`. */
export type Scope = 'composer' | 'region' | 'window';

/** Whatever the `scope`, the whole window is searched once a first choice proves taken. */
export function freeSpace({ window, button, composer }: Landmarks, isAsking: boolean, scope: Scope): Space {
  // With no button to go by, what looks like the composer may be a question's own text box.
  const inner = button?.element ?? (isAsking ? undefined : composer?.element);
  const surroundings = {
    window: { x: 0, y: 0, ...window },
    containers: new Set(inner && ancestorsOf(inner)),
    composer: inner && composer,
    isAsking,
  };
  // A part goes inside the composer or outside it, never across its edge.
  const edges = composer ? edgesOf(composer.box, 1) : [];
  const known = button ? [button.box, ...edges] : composer ? [composer.box] : [];
  const search = (region?: Box, root?: Element): Box[] => known.concat(findObstacles(surroundings, region, root));
  let inWindow: Box[] | undefined;
  let inComposer: Box[] | undefined;

  function everywhere(): Box[] {
    // The rest of the page is not watched, so this holds only for the present task.
    if (!inWindow) queueMicrotask(() => (inWindow = undefined));
    return (inWindow ??= search());
  }

  function near(region: Box): Box[] {
    const wide = scope === 'window' ? everywhere : () => inWindow;
    if (!composer || !contains(grown(composer.box, 0.5), region)) return wide() ?? search(region);
    return (inComposer ??= wide() ?? search(composer.box, scope === 'composer' ? composer.element : undefined));
  }

  return {
    isClear: (box) => !near(box).some((obstacle) => overlaps(obstacle, box)),
    first(candidates, size, taken = []) {
      const firstAmong = (some: Candidate[], obstacles: Box[]): Box | undefined => {
        const room = { window, obstacles: obstacles.concat(taken) };
        return some.reduce<Box | undefined>((box, candidate) => box ?? firstClear(candidate, size, room), undefined);
      };
      // The best candidate is usually free. It may slide along the composer, but no further than was searched.
      const start = within(window, { ...candidates[0]!, ...size });
      const region = composer && candidates[0]!.slide ? union(start, composer.box) : start;
      const best = firstAmong(candidates.slice(0, 1), near(region));
      return best && contains(grown(region, 0.5), best) ? best : firstAmong(candidates, everywhere());
    },
    nearest: (wanted) => nearest(wanted, wanted, { window, obstacles: everywhere() }),
  };
}
