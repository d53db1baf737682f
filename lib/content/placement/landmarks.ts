// The parts of a page that the overlay is placed and styled by.
import { ancestorsOf, isShown, nearbyElements, promptBox, shownIn, TEXT_BOXES } from '../dom';
import { boxOf, windowBox, type Box } from './box';
import { themeOf, type Theme } from './theme';

export interface Measured {
  element: Element;
  box: Box;
}

export interface Landmarks {
  window: Box;
  theme: Theme;
  /** The page's own CSS zoom of its root, which would apply to the overlay too. */
  zoom: number;
  /** The model button, if it can be seen. Its `toolbar` is the element around it that holds the label. */
  button?: Measured & { theme: Theme; zIndex: number; toolbar: Measured };
  /** The button's ancestors. The overlay is drawn within them, so only their edges and contents are in its way. */
  containers: Element[];
  /** A chat's message box with its controls. */
  composer?: Measured;
  /** Whether none of these has moved or changed colour. */
  areCurrent(): boolean;
}

const LEAST_TOOLBAR_ROOM = 240;

const measured = (element: Element): Measured => ({ element, box: boxOf(element) });

export function measureLandmarks(button: Element | undefined): Landmarks {
  const nearby = button ? [] : nearbyElements();
  const around = button ? ancestorsOf(button).slice(1) : [];
  const composer = frameAround(button ? around.find((each) => each.querySelector(TEXT_BOXES)) : promptBox(nearby));
  const isWide = (each: Element): boolean => boxOf(each).width > boxOf(button!).width + LEAST_TOOLBAR_ROOM;
  const toolbar = composer ?? around.find(isWide) ?? document.body;
  // Some apps set their font and colours well below the body, but what holds a button has them.
  const themed = around[0] ?? composer ?? shownIn(nearby, 'button').at(-1)?.parentElement ?? document.body;

  function fingerprint(): string {
    const { color, backgroundColor } = getComputedStyle(themed);
    const boxes = [button, button ? toolbar : composer].map((each) => each && isShown(each) && boxOf(each));
    return JSON.stringify([windowBox(), boxes, color, backgroundColor]);
  }
  const before = fingerprint();
  return {
    window: windowBox(),
    theme: themeOf(themed),
    zoom: document.documentElement.currentCSSZoom,
    button: button && {
      ...measured(button),
      theme: themeOf(button),
      // The least that shows over the button, so that what the site stacks higher stays on top.
      zIndex: Math.max(0, ...[button, ...around].map((each) => Number(getComputedStyle(each).zIndex) || 0)),
      toolbar: measured(toolbar),
    },
    containers: around,
    composer: composer && measured(composer),
    areCurrent: () => fingerprint() === before,
  };
}

/** The nearest rounded frame around an element, unless that fills much of the window. */
function frameAround(element: Element | undefined): Element | undefined {
  const panels = (element ? ancestorsOf(element) : []).filter((each) => {
    const { height } = boxOf(each);
    return height > 0 && (height < innerHeight / 2 || each.matches(TEXT_BOXES));
  });
  return panels.slice(0, 5).find((each) => parseFloat(getComputedStyle(each).borderTopLeftRadius) > 0) ?? panels[0];
}
