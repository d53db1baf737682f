// Gives each part of the overlay the fullest form for which the page has a clear place, and moves it there.
import { boxOf, GAP, grown, intersection, nearestClear, overlaps, type Box } from '../../lib/content/placement/box';
import type { MeasuredPage } from '../../lib/content/placement/page';
import { cardsForms, FULLEST, LABEL_FORMS, NAME_FORMS, PILL_FORMS, WORD_FORMS, type Forms } from './forms';
import { boxAt, type PillPlace } from './pill';
import { failuresWithNoCard, shownCards, type Snapshot } from './snapshot';

export interface Layout {
  forms: Forms;
  label?: Box;
  cards?: Box;
}

interface Context {
  root: HTMLElement;
  snapshot: Snapshot;
  page: MeasuredPage;
  /** Where the user put the pill, or else where the button last was. */
  pill?: PillPlace;
  /** A part that is still of the same size stays where it was, if that is still clear. */
  kept?: Layout;
  render(forms: Forms): void;
}

/** Where a part of this size would best be, and the area that it may move in. */
type Aim = (size: Box) => { wanted: Box; area: Box; isLastResort?: boolean };

/** How far a part may be from the button, the composer or its own place. */
const REACH = { labelAcross: 480, labelDown: 12, cardsAcross: 24, cardsDown: 120, pill: 320 };
const CORNER = { x: 0.99, y: 0.98 };

export function layOut({ root, snapshot, page, pill, kept, render }: Context): Layout {
  const { button, composer, window: whole } = page.landmarks!;
  const window = grown(whole, -GAP);
  const { state, tool, more } = snapshot.status;
  const layout: Layout = { forms: FULLEST };

  /** Draws a part in each of its forms, until one `fits`. */
  function choose<Part extends keyof Forms>(part: Part, forms: readonly Forms[Part][], fits: Fits): void {
    for (const form of [...forms, undefined]) {
      render((layout.forms = { ...layout.forms, [part]: form }));
      const element = root.querySelector<HTMLElement>(`.${part}`);
      if (!form || !element || fits(element)) return;
    }
  }

  function place(part: 'label' | 'cards', forms: readonly Forms[typeof part][], aim: Aim): void {
    layout[part] = undefined;
    const isInToolbar = part === 'label' && button !== undefined;
    const taken = [layout.label, layout.cards, button?.box, isInToolbar ? undefined : composer?.box];
    const isHeld = part === 'label' && !button && pill?.isHeld;
    choose(part, forms, (element) => {
      const size = boxOf(element);
      const { wanted, area, isLastResort } = aim(size);
      const obstacles = (within: Box): Box[] => [
        ...page.obstacles(within, isInToolbar).filter(({ isBlank }) => !(isBlank && isLastResort)),
        ...taken.filter((box) => !!box),
      ];
      // A last resort is a tight place, and one that was chosen while a question slid in may end up touching it.
      const last = isLastResort ? undefined : kept?.[part];
      const isSame = last && Math.abs(last.width - size.width) + Math.abs(last.height - size.height) < 0.1;
      // The first choice is usually clear, and it costs far less to search than the whole area.
      const first = isSame ? last : nearestClear(wanted, area, []);
      const isClear = first && (isHeld || !obstacles(first).some((each) => overlaps(each, first)));
      const box = isClear ? first : nearestClear(wanted, area, obstacles(area));
      // A user's style sheet may have hidden it, and its true size is then unknown.
      if (!box || size.width === 0) return false;
      element.style.translate = `${Math.round(box.x)}px ${Math.round(box.y)}px`;
      layout[part] = box;
      return true;
    });
  }

  /** In the button's row, on the side towards the middle. */
  function aimLabel({ width, height }: Box): ReturnType<Aim> {
    const { box, toolbar } = button!;
    const x = isOnRight(box, toolbar.box) ? box.x - width - GAP : box.x + box.width + GAP;
    const area = intersection(intersection(toolbar.box, window), grown(box, REACH.labelAcross, REACH.labelDown));
    return { wanted: { x, y: box.y + (box.height - height) / 2, width, height }, area };
  }

  /** With no place of its own, over the composer, where the user is already looking. */
  function aimPill(size: Box): ReturnType<Aim> {
    const wanted =
      !pill && composer ? above(composer.box, size, composer.box, true) : boxAt(pill ?? CORNER, size, whole);
    return { wanted, area: intersection(window, grown(wanted, REACH.pill)) };
  }

  /** Anywhere, and as far as it can be from a question, which is the last thing in a chat. */
  function aimAnywhere(size: Box): ReturnType<Aim> {
    const { wanted } = aimPill(size);
    return { wanted: state === 'approval' ? { ...wanted, y: 0 } : wanted, area: window, isLastResort: true };
  }

  /** Over the composer and in line with the button, or else over the pill. A note matters enough to go anywhere. */
  function aimCards(size: Box): ReturnType<Aim> {
    const anchor = button?.box ?? layout.label;
    const base = (button && composer?.box) ?? anchor;
    const wanted = base
      ? above(base, size, anchor!, isOnRight(anchor!, base === anchor ? window : base))
      : aimPill(size).wanted;
    const near = grown(base ?? wanted, size.width + REACH.cardsAcross, size.height + REACH.cardsDown);
    return { wanted, area: snapshot.note ? window : intersection(window, near) };
  }

  function placeLabel(): void {
    place('label', button ? LABEL_FORMS : PILL_FORMS, button ? aimLabel : aimPill);
    if (!button && !layout.label) place('label', ['short', 'icon'], aimAnywhere);
  }

  const chooseName = (): void => choose('face', button ? NAME_FORMS : [], (face) => !tool || holdsItsText(face));
  chooseName();
  placeLabel();
  place('cards', cardsForms(shownCards(snapshot).length), aimCards);
  const carriesFailures = failuresWithNoCard(snapshot, layout.forms) > 0;
  if (carriesFailures) placeLabel();
  // With no room for the label, the button carries its words, unless it says enough as it is.
  const saysEnough = !carriesFailures && (state === 'output' || (tool && layout.forms.face && !more));
  if (button && !layout.label && !saysEnough) {
    choose('face', WORD_FORMS, holdsItsText);
    if (!layout.forms.face) chooseName();
  }
  return layout;
}

type Fits = (element: HTMLElement) => boolean;

const holdsItsText: Fits = (face) => face.scrollWidth <= face.clientWidth && face.scrollHeight <= face.clientHeight;
const isOnRight = (box: Box, within: Box): boolean => box.x + box.width / 2 > within.x + within.width / 2;

/** Over `base`, and flush with one side of `anchor`. */
function above(base: Box, { width, height }: Box, anchor: Box, isRight: boolean): Box {
  return { x: isRight ? anchor.x + anchor.width - width : anchor.x, y: base.y - height - GAP, width, height };
}
