import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Route } from '../ui/route';
import icon from '../../assets/icons/icon-48.png';
import './board.css';

interface Props {
  view: Route['view'];
  /** Changes whenever a link leads somewhere else. */
  place: string;
  /** What follows the name in the top bar. */
  bar: ComponentChildren;
  children: ComponentChildren;
}

/** The top bar and the main area of the board, and of an exported page. */
export function Layout({ view, place, bar, children }: Props): JSX.Element {
  const main = useRef<HTMLElement>(null);
  const isFirst = useRef(true);
  useEffect(() => {
    // The link that led here has gone with its view, so the keyboard starts again from the top of the new one.
    if (!isFirst.current && document.activeElement === document.body) main.current!.focus({ preventScroll: true });
    isFirst.current = false;
    scrollTo(0, 0);
  }, [place]);

  return (
    <>
      <header class="top-bar">
        <span class="brand">
          <img src={icon} alt="" width={20} height={20} />
          Waitlight
        </span>
        {bar}
      </header>
      <main ref={main} tabIndex={-1} data-view={view}>
        {children}
      </main>
    </>
  );
}
