import { panned, zoomed, type Range } from './axis';

/** Changes the range in view. */
export type Move = (change: (view: Range) => Range) => void;

export const ZOOM_STEP = 1.5;
const PAN_STEP = 0.15;
const DRAG_PX = 4;

/** Where a pointer is across an element, as a fraction of its width. */
export function across({ clientX }: MouseEvent, element: Element): number {
  const { left, width } = element.getBoundingClientRect();
  return Math.min(1, Math.max(0, (clientX - left) / width));
}

/** Follows a press until its release, once it has moved far enough not to be a click. */
export function drag(press: PointerEvent, follow: (event: PointerEvent) => void, onClick?: () => void): void {
  if (press.button !== 0) return;
  const held = new AbortController();
  const { signal } = held;
  let isDragging = false;
  function onMove(event: PointerEvent): void {
    isDragging ||= Math.abs(event.clientX - press.clientX) >= DRAG_PX;
    if (isDragging) follow(event);
  }
  addEventListener('pointermove', onMove, { signal });
  addEventListener('pointerup', () => (held.abort(), isDragging || onClick?.()), { signal });
  addEventListener('pointercancel', () => held.abort(), { signal });
}

/** A sideways wheel pans, and any other zooms about `anchor`. */
export function wheel(event: WheelEvent, anchor: number, move: Move): void {
  event.preventDefault();
  const { deltaX, deltaY, shiftKey } = event;
  if (isSideways(event)) move((view) => panned(view, (shiftKey ? deltaX || deltaY : deltaX) / 800));
  // A pinch comes as many small steps, and a mouse's notch as one large one.
  else move((view) => zoomed(view, Math.exp(Math.max(-0.3, Math.min(0.3, deltaY / 100))), anchor));
}

export function isSideways({ deltaX, deltaY, shiftKey }: WheelEvent): boolean {
  return shiftKey || Math.abs(deltaX) > Math.abs(deltaY);
}

/** What a key does to the view, if it zooms or pans. W, A, S and D work as in the browser's profiler. */
export function keyMove(key: string, anchor: number): ((view: Range) => Range) | undefined {
  if (['+', '=', 'w'].includes(key)) return (view) => zoomed(view, 1 / ZOOM_STEP, anchor);
  if (['-', '_', 's'].includes(key)) return (view) => zoomed(view, ZOOM_STEP, anchor);
  if (['arrowleft', 'a'].includes(key)) return (view) => panned(view, -PAN_STEP);
  if (['arrowright', 'd'].includes(key)) return (view) => panned(view, PAN_STEP);
  return undefined;
}
