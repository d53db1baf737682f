// Where a box can go without covering anything. Geometry alone, in the window's CSS pixels.

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  x: number;
  y: number;
}

/** A place to try, and the way to slide from it, for up to `reach` pixels, past what is there. */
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
  const inside = within(room.window, box);
  const isNear = Math.abs(box.x - start.x) + Math.abs(box.y - start.y) <= reach;
  return isNear && inside.x === box.x && inside.y === box.y ? box : undefined;
}

/** The clear place nearest to a point, on any side of it. */
export function nearest(point: Pick<Box, 'x' | 'y'>, size: Size, room: Room): Box | undefined {
  const away = ({ x, y }: Box): number => Math.hypot(x - point.x, y - point.y);
  return (['up', 'down', 'left', 'right'] as const)
    .flatMap((slide) => firstClear({ x: point.x, y: point.y, slide }, size, room) ?? [])
    .sort((a, b) => away(a) - away(b))[0];
}
