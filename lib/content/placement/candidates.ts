// The places to try for the label, the pill and the cards, best first.
import { GAP, type Box, type Candidate, type Size } from './place';

/** `anchor` is the model button, or the pill. `composer` is the message box with its toolbar. */
export interface Anchors {
  window: Size;
  anchor: Box;
  composer: Box;
}

const EDGE = 16;
const ROW_REACH = 260;
const COLUMN_REACH = 120;

/** In the button's own row, towards the middle first, or else just over the button. No conversation flows there. */
export function toolbarCandidates(size: Size, anchors: Anchors): Candidate[] {
  const { anchor } = anchors;
  const y = anchor.y + (anchor.height - size.height) / 2;
  const row: Candidate[] = [
    { x: anchor.x + anchor.width + GAP, y, slide: 'right', reach: ROW_REACH },
    { x: anchor.x - size.width - GAP, y, slide: 'left', reach: ROW_REACH },
  ];
  const over = { x: alignedX(size, anchors), y: anchor.y - size.height - GAP };
  return [...(isOnRight(anchors) ? row.reverse() : row), over];
}

/** Over the composer and in line with the anchor, or else in the margin beside it, or else under it. */
export function composerCandidates(size: Size, anchors: Anchors): Candidate[] {
  const { width, height } = size;
  const { composer } = anchors;
  const x = alignedX(size, anchors);
  const above = composer.y - height - GAP;
  const level = composer.y + composer.height - height;
  const sides: Candidate[] = [
    { x: composer.x - width - GAP, y: level },
    { x: composer.x + composer.width + GAP, y: level },
  ];
  return [
    { x, y: above },
    { x: composer.x + composer.width - width, y: above, slide: 'left', reach: composer.width - width },
    ...(isOnRight(anchors) ? sides.reverse() : sides),
    { x, y: above, slide: 'up', reach: COLUMN_REACH },
    { x: composer.x + composer.width - width, y: above, slide: 'up', reach: COLUMN_REACH },
    { x, y: composer.y + composer.height + GAP, slide: 'down', reach: COLUMN_REACH },
  ];
}

/** Over the composer's right end, where the user is already looking, or else up from a corner of the window. */
export function pillCandidates({ width, height }: Size, window: Size, composer?: Box): Candidate[] {
  const corner = { x: window.width - width - EDGE, y: window.height - height - EDGE };
  const corners: Candidate[] = [
    { ...corner, slide: 'up' },
    { ...corner, x: EDGE, slide: 'up' },
  ];
  if (!composer) return corners;
  const above = { x: composer.x + composer.width - width, y: composer.y - height - GAP };
  return [
    { ...above, slide: 'left', reach: Math.max(0, composer.width - width) },
    { x: composer.x + composer.width + GAP, y: composer.y + composer.height - height },
    { ...above, slide: 'up', reach: 2 * COLUMN_REACH },
    ...corners,
  ];
}

function alignedX({ width }: Size, anchors: Anchors): number {
  const { anchor } = anchors;
  return isOnRight(anchors) ? anchor.x + anchor.width - width : anchor.x;
}

function isOnRight({ window, anchor, composer }: Anchors): boolean {
  const middle = composer.width > anchor.width ? composer.x + composer.width / 2 : window.width / 2;
  return anchor.x + anchor.width / 2 > middle;
}
