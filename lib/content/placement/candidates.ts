// The places that the label and the cards would like, best first.
import { GAP, type Box, type Size, type Candidate } from './place';

/** `anchor` is the model button, or the pill. `composer` is the message box with its toolbar. */
export interface Landmarks {
  window: Size;
  anchor: Box;
  composer: Box;
}

const EDGE = 16;

/** In the button's own row, towards the middle of the window first. */
export function labelCandidates(size: Size, landmarks: Landmarks): Candidate[] {
  const { anchor } = landmarks;
  const y = anchor.y + (anchor.height - size.height) / 2;
  const row: Candidate[] = [
    { x: anchor.x + anchor.width + GAP, y, slide: 'right', reach: 260 },
    { x: anchor.x - size.width - GAP, y, slide: 'left', reach: 260 },
  ];
  return [...(isOnRight(landmarks) ? row.reverse() : row), ...cardCandidates(size, landmarks)];
}

/** Over the composer and in line with the anchor, or else in the margin beside it, or else under it. */
export function cardCandidates({ width, height }: Size, landmarks: Landmarks): Candidate[] {
  const { anchor, composer } = landmarks;
  const x = isOnRight(landmarks) ? anchor.x + anchor.width - width : anchor.x;
  const above = composer.y - height - GAP;
  const level = composer.y + composer.height - height;
  const sides: Candidate[] = [
    { x: composer.x - width - 2 * GAP, y: level },
    { x: composer.x + composer.width + 2 * GAP, y: level },
  ];
  return [
    { x, y: above, slide: 'up', reach: 120 },
    ...(isOnRight(landmarks) ? sides.reverse() : sides),
    { x: composer.x + composer.width - width, y: above, slide: 'up', reach: 120 },
    { x, y: composer.y + composer.height + GAP, slide: 'down', reach: 120 },
  ];
}

/** On the composer's shoulder, where the eye already is, or else in a corner. */
export function pillCandidates({ width, height }: Size, window: Size, composer?: Box): Candidate[] {
  const corner = { x: window.width - width - EDGE, y: window.height - height - EDGE };
  const corners: Candidate[] = [
    { ...corner, slide: 'up' },
    { ...corner, x: EDGE, slide: 'up' },
  ];
  if (!composer) return corners;
  const y = composer.y - height - GAP;
  return [{ x: composer.x + composer.width - width, y, slide: 'up', reach: 120 }, { x: composer.x, y }, ...corners];
}

function isOnRight({ window, anchor, composer }: Landmarks): boolean {
  const middle = composer.width > anchor.width ? composer.x + composer.width / 2 : window.width / 2;
  return anchor.x + anchor.width / 2 > middle;
}
