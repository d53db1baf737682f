import type { RefObject } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Row, Tree } from './rows';
import { useSize } from './size';

export const ROW_PX = 26;
const SPARE_ROWS = 6;

export interface Scroller {
  ref: RefObject<HTMLDivElement | null>;
  /** The selected row's index, or -1 while it is not listed. */
  index: number;
  inView: Row[];
  /** The indexes of the rows to draw: those near the view, and the selected one, which a screen reader is on. */
  drawn: number[];
  onScroll(): void;
}

/** Scrolls a list of rows under a header. It shows the selected row, and follows new rows while it is at the end. */
export function useScroller(tree: Tree, rows: Row[], selected: Row): Scroller {
  const ref = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const page = Math.max(0, Math.round(useSize(ref, 'clientHeight') / ROW_PX) - 1);
  const index = useMemo(() => rows.indexOf(selected), [rows, selected]);
  const count = rows.length;

  const onScroll = (): void => setTop(Math.round(ref.current!.scrollTop / ROW_PX));
  function scrollTo(px: number): void {
    ref.current!.scrollTop = px;
    onScroll();
  }

  useLayoutEffect(() => {
    const { scrollTop, clientHeight } = ref.current!;
    const [highest, lowest] = [index * ROW_PX, (index + 2) * ROW_PX - clientHeight];
    // On opening (`page` is still 0), or after a long jump, the row goes to the top so that what follows it is in view.
    const isFar = page === 0 || scrollTop < lowest - 2 * ROW_PX;
    if (index >= 0) scrollTo(isFar ? highest : Math.min(highest, Math.max(lowest, scrollTop)));
  }, [selected.id, index >= 0]);

  // A run that is still going opens at its end.
  const countBefore = useRef(selected.isOpen ? 0 : Infinity);
  useLayoutEffect(() => {
    const { scrollTop, clientHeight } = ref.current!;
    const wasAtEnd = scrollTop + clientHeight >= (countBefore.current + 0.5) * ROW_PX;
    if (wasAtEnd && count > countBefore.current) scrollTo(count * ROW_PX);
  }, [tree]);
  useLayoutEffect(() => void (countBefore.current = count), [count]);

  const start = Math.max(0, Math.min(top, count - page));
  const [first, last] = [Math.max(0, start - SPARE_ROWS), Math.min(count, start + page + SPARE_ROWS)];
  const drawn = Array.from({ length: last - first }, (_, offset) => first + offset);
  if (index >= last) drawn.push(index);
  else if (index >= 0 && index < first) drawn.unshift(index);
  return { ref, index, inView: rows.slice(start, start + page), drawn, onScroll };
}
