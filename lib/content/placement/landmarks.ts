// The parts of a page that the overlay is placed and styled by.
import { visibilityOf } from '../button/visibility';
import { ancestorsOf, isShown, shownIn } from '../dom';
import { boxOf, composerOf, promptBox, windowSize, type Measured } from './measure';
import type { Size } from './place';
import { themeOf, type Theme } from './theme';

export interface Landmarks {
  window: Size;
  theme: Theme;
  /** The model button, if it is in view. `isCovered` by a menu, for example. */
  button?: Measured & { theme: Theme; zIndex: number; isCovered: boolean };
  composer?: Measured;
  /** An observer of the document does not see into these. */
  shadowRoots: ShadowRoot[];
  /** Changes when any of these moves or changes colour. */
  fingerprint: string;
  /** Whether these still describe the page. Finding out if the button has been covered is the costly half. */
  areCurrent(mayBeCovered: boolean): boolean;
}

export function measureLandmarks(nearby: Element[], found: Element | undefined): Landmarks {
  const visibility = found && visibilityOf(found);
  const button = visibility === 'away' ? undefined : found;
  const composer = composerOf(promptBox(nearby), button);
  // Some apps set their font and colours well below the body, but what holds a button has them.
  const themed =
    button?.parentElement ?? button ?? composer ?? shownIn(nearby, 'button').at(-1)?.parentElement ?? document.body;

  function fingerprint(seen: typeof visibility): string {
    const boxes = [found, composer].map((element) => element && isShown(element) && boxOf(element));
    const { color, backgroundColor } = getComputedStyle(themed);
    return JSON.stringify([innerWidth, innerHeight, boxes, color, backgroundColor, seen]);
  }
  const measured = fingerprint(visibility);
  return {
    window: windowSize(),
    theme: themeOf(themed),
    button: button && {
      element: button,
      box: boxOf(button),
      theme: themeOf(button),
      zIndex: zIndexOver(button),
      isCovered: visibility === 'covered',
    },
    composer: composer && { element: composer, box: boxOf(composer) },
    shadowRoots: nearby.flatMap(({ shadowRoot }) => shadowRoot ?? []),
    fingerprint: measured,
    areCurrent: (mayBeCovered) =>
      fingerprint(found && (mayBeCovered || visibility !== 'clear') ? visibilityOf(found) : visibility) === measured,
  };
}

/** The least z-index that shows over an element. What the site stacks higher then stays on top. */
function zIndexOver(element: Element): number {
  return Math.max(0, ...ancestorsOf(element).map((each) => Number(getComputedStyle(each).zIndex) || 0));
}
