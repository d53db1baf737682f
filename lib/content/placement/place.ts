// The geometry of placing a box where it covers nothing, in the window's CSS pixels.

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  x: number;
  y: number;
}

/** A place to try. If it is taken, the box may `slide` from it by up to `reach` pixels. */
export interface Candidate {
  x: number;
  y: number;
  slide?: 'left' | 'right' | 'up' | 'down';
  reach?: number;
}

export interface Room {
  window: Size;
  obstacles: Box[];
}

export const GAP = 6;
/** What is kept clear at the window's edges. */
export const MARGIN = 4;

export function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

export function contains(outer: Box, { x, y, width, height }: Box): boolean {
  return x >= outer.x && y >= outer.y && x + width <= outer.x + outer.width && y + height <= outer.y + outer.height;
}

/** It has no area if the two do not overlap. */
export function intersection(a: Box, b: Box): Box {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.max(0, Math.min(a.x + a.width, b.x + b.width) - x);
  return { x, y, width, height: Math.max(0, Math.min(a.y + a.height, b.y + b.height) - y) };
}

export function grown({ x, y, width, height }: Box, by: number): Box {
  return { x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by };
}

/** The parts of `box` that are above, below, left and right of a `hole` that overlaps it. */
export function subtract(box: Box, hole: Box): Box[] {
  const [right, bottom] = [hole.x + hole.width, hole.y + hole.height];
  return [
    { ...box, height: hole.y - box.y },
    { ...box, y: bottom, height: box.y + box.height - bottom },
    { ...box, width: hole.x - box.x },
    { ...box, x: right, width: box.x + box.width - right },
  ].filter(({ width, height }) => width > 0 && height > 0);
}

/** The four strips of that width along the inside of a box's outline. */
export function edgesOf(box: Box, width: number): Box[] {
  return subtract(box, grown(box, -width));
}

/** The smallest box that holds both. */
export function union(a: Box, b: Box): Box {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return {
    x,
    y,
    width: Math.max(a.x + a.width, b.x + b.width) - x,
    height: Math.max(a.y + a.height, b.y + b.height) - y,
  };
}

/** The nearest place that is wholly in the window. */
export function within(window: Size, { x, y, width, height }: Box): Box {
  const clamp = (value: number, most: number): number => Math.max(MARGIN, Math.min(value, most - MARGIN));
  return { x: clamp(x, window.width - width), y: clamp(y, window.height - height), width, height };
}

/** The first clear place along a candidate, if it has one. */
export function firstClear({ x, y, slide, reach = Infinity }: Candidate, size: Size, room: Room): Box | undefined {
  const start = within(room.window, { x, y, ...size });
  let box = start;
  for (let hit; (hit = room.obstacles.find((obstacle) => overlaps(obstacle, box)));) {
    if (!slide) return undefined;
    const past = {
      left: { x: hit.x - size.width - GAP },
      right: { x: hit.x + hit.width + GAP },
      up: { y: hit.y - size.height - GAP },
      down: { y: hit.y + hit.height + GAP },
    };
    box = { ...box, ...past[slide] };
  }
  const isNear = Math.abs(box.x - start.x) + Math.abs(box.y - start.y) <= reach;
  return isNear && contains(grown({ x: 0, y: 0, ...room.window }, 1 - MARGIN), box) ? box : undefined;
}

/** The clear place nearest to a point, on any side of it. */
export function nearest(point: Pick<Box, 'x' | 'y'>, size: Size, room: Room): Box | undefined {
  const away = ({ x, y }: Box): number => Math.hypot(x - point.x, y - point.y);
  return (['up', 'down', 'left', 'right'] as const)
    .flatMap((slide) => firstClear({ x: point.x, y: point.y, slide }, size, room) ?? [])
    .sort((a, b) => away(a) - away(b))[0];
}
