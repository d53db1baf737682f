// Rectangles in the window's CSS pixels, and the search for a clear one.

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  x: number;
  y: number;
}

export const GAP = 6;

export function boxOf(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

/** Without its scroll bars. */
export function windowBox(): Box {
  const { clientWidth, clientHeight } = document.compatMode === 'BackCompat' ? document.body : document.documentElement;
  return { x: 0, y: 0, width: clientWidth, height: clientHeight };
}

export function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** It has no area if the two do not overlap. */
export function intersection(a: Box, b: Box): Box {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.max(0, Math.min(a.x + a.width, b.x + b.width) - x);
  return { x, y, width, height: Math.max(0, Math.min(a.y + a.height, b.y + b.height) - y) };
}

/** The smallest box that holds them all. */
export function around(boxes: Box[]): Box {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  return { x, y, width, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

export function grown({ x, y, width, height }: Box, across: number, down = across): Box {
  return { x: x - across, y: y - down, width: width + 2 * across, height: height + 2 * down };
}

/** The place nearest to `wanted` that is inside `area` and clear of every obstacle. */
export function nearestClear(wanted: Box, area: Box, obstacles: Box[]): Box | undefined {
  /** Along one axis: the wanted place, and the places just before and after each obstacle, nearest first. */
  function stops(at: 'x' | 'y', length: keyof Size, among: Box[]): number[] {
    const last = area[at] + area[length] - wanted[length];
    const beside = among.flatMap((each) => [each[at] - wanted[length] - GAP, each[at] + each[length] + GAP]);
    return (last < area[at] ? [] : [wanted[at], ...beside])
      .map((stop) => Math.max(area[at], Math.min(stop, last)))
      .sort((a, b) => Math.abs(a - wanted[at]) - Math.abs(b - wanted[at]));
  }
  let best: { box?: Box; away: number } = { away: Infinity };
  for (const y of stops('y', 'height', obstacles)) {
    if (Math.abs(y - wanted.y) >= best.away) break;
    const inRow = obstacles.filter((each) => overlaps(each, { ...area, y, height: wanted.height }));
    const box = stops('x', 'width', inRow)
      .map((x) => ({ ...wanted, x, y }))
      .find((place) => !inRow.some((each) => overlaps(each, place)));
    const away = box ? Math.hypot(box.x - wanted.x, y - wanted.y) : Infinity;
    if (away < best.away) best = { box, away };
  }
  return best.box;
}
