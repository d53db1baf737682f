import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

/** An element's inner width or height in pixels, kept up to date. It is 0 for the first render. */
export function useSize(ref: RefObject<HTMLElement | null>, side: 'clientWidth' | 'clientHeight'): number {
  const [px, setPx] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current!;
    const sizes = new ResizeObserver(() => setPx(element[side]));
    sizes.observe(element);
    setPx(element[side]);
    return () => sizes.disconnect();
  }, []);
  return px;
}
