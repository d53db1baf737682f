import { ancestorsOf } from './dom';
import type { Landmarks } from './landmarks';
import { findObstacles } from './obstacles';
import { firstClear, grown, nearest, overlaps, subtract, sweptBy, type Box, type Candidate, type Size } from './place';

/** The free space of a page at one moment. */
export interface Space {
  isClear(box: Box): boolean;
  /** The first clear place among `candidates` that is also clear of `taken`. */
  first(candidates: Candidate[], size: Size, taken?: Box[]): Box | undefined;
  nearest(wanted: Box): Box | undefined;
}

/** Looks only where it is asked about, until a first choice proves taken. `isThorough` searches the window at once. */
export function freeSpace({ window, button, composer }: Landmarks, isAsking: boolean, isThorough: boolean): Space {
  // With no button to go by, what looks like the composer may be a question's own text box.
  const inner = button?.element ?? (isAsking ? undefined : composer?.element);
  const surroundings = { containers: inner ? ancestorsOf(inner) : [], composer: inner && composer?.element, isAsking };
  // A part goes inside the composer or outside it, never across its edge.
  const edges = composer ? subtract(composer.box, grown(composer.box, -1)) : [];
  const known = button ? [button.box, ...edges] : composer ? [composer.box] : [];
  let all: Box[] | undefined;
  const everywhere = (): Box[] => (all ??= known.concat(findObstacles(surroundings)));
  const near = (region: Box): Box[] =>
    all || isThorough ? everywhere() : known.concat(findObstacles(surroundings, region));

  return {
    isClear: (box) => !near(box).some((obstacle) => overlaps(obstacle, box)),
    first(candidates, size, taken = []) {
      for (const [index, candidate] of candidates.entries()) {
        const obstacles = index === 0 ? near(sweptBy(candidate, size, window)) : everywhere();
        const box = firstClear(candidate, size, { window, obstacles: obstacles.concat(taken) });
        if (box) return box;
      }
      return undefined;
    },
    nearest: (wanted) => nearest(wanted, wanted, { window, obstacles: everywhere() }),
  };
}
