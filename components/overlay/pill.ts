// Moving the pill, by pointer or keyboard.
import { boxOf, GAP, windowBox, type Box, type Size } from '../../lib/content/placement/box';
import { ask } from '../../lib/messaging/messages';
import type { Settings } from '../../lib/storage/settings';

/** From 0 to 1 across the room that the pill has to move in, so that one left at an edge stays there as it grows. */
export interface PillPlace {
  x: number;
  y: number;
  /** The user is moving it, so it does not step aside for the page's content yet. */
  isHeld?: boolean;
}

export type PillHandlers = Record<
  `onPointer${'Down' | 'Move'}` | 'onLostPointerCapture',
  (event: PointerEvent) => void
> &
  Record<'onKeyDown' | 'onKeyUp', (event: KeyboardEvent) => void> & { onBlur(): void };

const STEP = 16;
const LEAST_DRAG = 3;
const ARROWS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export function placeOf({ x, y, width, height }: Box, window: Size): PillPlace {
  const share = (value: number, whole: number): number => Math.min(1, Math.max(0, value / whole || 0));
  return { x: share(x, window.width - width - GAP), y: share(y, window.height - height - GAP) };
}

export function boxAt({ x, y }: PillPlace, { width, height }: Size, window: Size): Box {
  return { x: x * (window.width - width - GAP), y: y * (window.height - height - GAP), width, height };
}

export function createPill(redraw: () => void): {
  handlers: PillHandlers;
  place(settings: Settings): PillPlace | undefined;
} {
  /** The new place, from the first move until it has been saved in the settings. */
  let moved: PillPlace | undefined;
  let drag: { box: Box; x: number; y: number } | undefined;
  /** Where the arrow keys have put it. It may be shown elsewhere, to clear a control that the keys are crossing. */
  let steered: Box | undefined;

  function move(box: Box, right: number, down: number, isHeld: boolean): Box {
    moved = { ...placeOf({ ...box, x: box.x + right, y: box.y + down }, windowBox()), isHeld };
    redraw();
    return boxAt(moved, box, windowBox());
  }

  function drop(): void {
    drag = undefined;
    if (!moved) return;
    moved = { x: moved.x, y: moved.y };
    void ask('savePill', moved);
    redraw();
  }

  return {
    place({ sites }) {
      const stored = sites[location.origin]?.pill;
      if (!drag && moved?.x === stored?.x && moved?.y === stored?.y) moved = undefined;
      return moved ?? stored;
    },
    handlers: {
      onPointerDown({ currentTarget, pointerId, button, clientX, clientY }) {
        if (button !== 0) return;
        (currentTarget as Element).setPointerCapture(pointerId);
        drag = { box: boxOf(currentTarget as Element), x: clientX, y: clientY };
        steered = undefined;
      },
      onPointerMove({ clientX, clientY }) {
        if (!drag) return;
        const [right, down] = [clientX - drag.x, clientY - drag.y];
        if (moved?.isHeld || Math.hypot(right, down) > LEAST_DRAG) move(drag.box, right, down, true);
      },
      onLostPointerCapture: drop,
      onKeyDown(event) {
        const arrow = ARROWS[event.key];
        if (!arrow) return;
        event.preventDefault();
        event.stopPropagation();
        const step = event.shiftKey ? 5 * STEP : STEP;
        steered = move(steered ?? boxOf(event.currentTarget as Element), arrow[0] * step, arrow[1] * step, false);
      },
      onKeyUp: ({ key }) => void (ARROWS[key] && drop()),
      onBlur: () => void (steered = undefined),
    },
  };
}
