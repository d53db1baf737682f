// Measures the page, renders the snapshot, and puts each part in its place.
import { render } from 'preact';
import { findButton, type ButtonHints } from '../../lib/content/button/find';
import { followButton } from '../../lib/content/button/follow';
import { layerOf, visibilityOf } from '../../lib/content/button/visibility';
import { isShown, nearbyElements } from '../../lib/content/placement/dom';
import type { Box, Room } from '../../lib/content/placement/place';
import { boxOf, composerOf, panelAt, promptBox, surveyRoom } from '../../lib/content/placement/measure';
import { themeOf } from '../../lib/content/placement/theme';
import { createArranger, type Site } from './layout';
import { Overlay, type Setting } from './Overlay';
import { createPill } from './pill';
import { shownCards, type Snapshot } from './snapshot';

/** The widths of a card with its gap, and of the count of folded ones. */
const CARD_PX = 228;
const FOLDED_PX = 80;

export interface Renderer {
  draw(snapshot: Snapshot, hints: ButtonHints, mustLook: boolean): void;
  /** Makes the next `draw` look for the button afresh, in case there is now a better one. */
  forgetButton(): void;
  clear(): void;
}

/** The page as it was last measured. */
interface View {
  room: Room;
  site: Site;
  setting: Setting;
}

interface Listeners {
  redraw(): void;
  onButton(isFound: boolean): void;
  onDismiss(key: number): void;
}

export function createRenderer(root: HTMLElement, { redraw, onButton, onDismiss }: Listeners): Renderer {
  const arrange = createArranger(root);
  const pill = createPill(redraw);
  let button: Element | undefined;
  let isFound: boolean | undefined;
  let view: View | undefined;
  let lastComposer: Box | undefined;
  let watched: { button?: Element; key?: string; stop?(): void } = {};

  /** Keeps up with the button's moves, and with the pointer and the focus coming to it. */
  function watch(next?: Element): void {
    const key = next && JSON.stringify([boxOf(next), innerWidth, innerHeight]);
    if (next === watched.button && key === watched.key) return;
    watched.stop?.();
    watched = {};
    if (!next) return;
    const unfollow = followButton(next, redraw);
    const listening = new AbortController();
    for (const name of ['pointerenter', 'pointerleave', 'focus', 'blur']) {
      next.addEventListener(name, redraw, { signal: listening.signal });
    }
    watched = { button: next, key, stop: () => (unfollow(), listening.abort()) };
  }

  function locateButton(nearby: Element[], hints: ButtonHints): void {
    if (nearby.length === 0) return;
    // A guess gives way as soon as the site's own selector finds something.
    const isSure = !hints.selector || hints.picked || button?.matches(hints.selector);
    if (!(button && isSure && isShown(button))) button = findButton(nearby, hints);
    if (isFound !== (isFound = button !== undefined)) onButton(isFound);
  }

  function look(hints: ButtonHints): View {
    const nearby = nearbyElements();
    locateButton(nearby, hints);
    watch(button);
    const visibility = button && visibilityOf(button);
    const seen = visibility === 'away' ? undefined : button;
    const composer = (!button && lastComposer && panelAt(lastComposer)) || composerOf(promptBox(nearby), seen);
    if (seen) lastComposer = composer && boxOf(composer);
    const site = { button: seen && boxOf(seen), composer: composer && boxOf(composer) };
    const setting = {
      theme: themeOf(seen?.parentElement ?? seen ?? composer ?? document.body),
      layer: seen && layerOf(seen),
      button: seen && { box: site.button!, theme: themeOf(seen), isCovered: visibility === 'covered' },
      isExplained: seen?.matches(':hover, :focus-visible') ?? false,
      pill: pill.handlers,
      onDismiss: (key: number) => (onDismiss(key), redraw()),
    };
    return { room: surveyRoom(nearby, seen), site, setting };
  }

  function draw(snapshot: Snapshot, hints: ButtonHints, mustLook: boolean): void {
    if (snapshot.status.state === 'idle' && shownCards(snapshot).cards.length === 0) {
      // A button that was missing may be back, or have been picked, since the run ended.
      if (!isFound) locateButton(nearbyElements(), hints);
      view = undefined;
      watch();
      arrange.forget();
      return render(<Overlay snapshot={snapshot} />, root);
    }
    if (mustLook || !view) view = look(hints);
    const { room, setting } = view;
    const site = { ...view.site, pill: pill.place(snapshot.settings) };
    // Many chats make each line of the conversation a button, which leaves only a strip over the composer.
    const inStrip = Math.max(1, Math.floor(((site.composer ?? room.window).width - FOLDED_PX) / CARD_PX));
    for (const abreast of [undefined, inStrip]) {
      render(<Overlay snapshot={snapshot} setting={{ ...setting, abreast }} />, root);
      if (arrange(room, site)) return;
    }
  }

  return {
    draw,
    forgetButton: () => void (button = undefined),
    clear: () => (watch(), render(null, root)),
  };
}
