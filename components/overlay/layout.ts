// Gives each part of the overlay the fullest form for which the page has a clear place, and moves it there.
import { composerCandidates, pillCandidates, toolbarCandidates } from '../../lib/content/placement/candidates';
import type { Landmarks } from '../../lib/content/placement/landmarks';
import { boxOf } from '../../lib/content/placement/measure';
import { MARGIN, within, type Box, type Size } from '../../lib/content/placement/place';
import type { Space } from '../../lib/content/placement/space';
import { cardsForms, LABEL_FORMS, NAME_FORMS, type Forms } from './forms';
import type { PillPlace } from './pill';
import { shownCards, type Snapshot } from './snapshot';

export interface Layout {
  forms: Forms;
  boxes: Box[];
  /** Some part has less than its fullest form, for lack of room. */
  isCramped: boolean;
}

interface Context {
  root: HTMLElement;
  snapshot: Snapshot;
  landmarks: Landmarks;
  space: Space;
  pill?: PillPlace;
  /** Where the composer was before an approval took its place. */
  lastComposer?: Box;
  render(forms: Forms): void;
}

/** Every part that the snapshot has, in its fullest form. */
export function fullestForms(snapshot: Snapshot, { button }: Landmarks): Forms {
  const { status, note } = snapshot;
  return {
    name: status.tool && button && !button.isCovered ? NAME_FORMS[0] : undefined,
    label: status.state === 'idle' ? undefined : LABEL_FORMS[0],
    cards: note || shownCards(snapshot).length > 0 ? cardsForms(0)[0] : undefined,
  };
}

export function layOut(context: Context): Layout {
  const { root, snapshot, landmarks, render } = context;
  const fullest = fullestForms(snapshot, landmarks);
  let forms = fullest;
  render(forms);

  function setForm(change: Forms): void {
    forms = { ...forms, ...change };
    render(forms);
  }

  function place<Part extends 'label' | 'cards'>(
    part: Part,
    options: Forms[Part][],
    placeFor: (size: Size) => Box | undefined,
  ): Box | undefined {
    if (!fullest[part]) return undefined;
    for (const [index, form] of options.entries()) {
      if (index > 0) setForm({ [part]: form });
      const element = root.querySelector<HTMLElement>(`.${part}`)!;
      const { width, height } = boxOf(element);
      // A user's style sheet may have hidden it, and its true size is then unknown.
      const box = width > 0 ? placeFor({ width, height }) : undefined;
      if (!box) continue;
      Object.assign(element.style, { left: `${Math.round(box.x)}px`, top: `${Math.round(box.y)}px` });
      return box;
    }
    setForm({ [part]: undefined });
    return undefined;
  }

  for (let index = 1; forms.name && isOverflowing(root.querySelector('.face')!); index++) {
    setForm({ name: NAME_FORMS[index] });
  }
  const needsWords = !landmarks.button || landmarks.button.isCovered || (snapshot.status.tool && !forms.name);
  const labelForms = LABEL_FORMS.filter((form) => form !== 'figures' || !needsWords);
  const label = place('label', labelForms, (size) => placeLabel(size, context));
  const cards = place('cards', cardsForms(shownCards(snapshot).length), (size) => placeCards(size, label, context));
  const isCramped = forms.label !== fullest.label || forms.cards?.most !== fullest.cards?.most;
  return { forms, boxes: [label, cards].filter((box) => box !== undefined), isCramped };
}

function isOverflowing({ scrollWidth, clientWidth, scrollHeight, clientHeight }: Element): boolean {
  return scrollWidth > clientWidth || scrollHeight > clientHeight;
}

function placeLabel(size: Size, { landmarks, space, pill, lastComposer }: Context): Box | undefined {
  const { window, button, composer } = landmarks;
  if (button) {
    const anchors = { window, anchor: button.box, composer: (composer ?? button).box };
    return space.first([...toolbarCandidates(size, anchors), ...composerCandidates(size, anchors)], size);
  }
  if (!pill) return space.first(pillCandidates(size, window, composer?.box ?? lastComposer), size);
  const free = { x: window.width - size.width - MARGIN, y: window.height - size.height - MARGIN };
  const wanted = within(window, { ...size, x: pill.x * free.x, y: pill.y * free.y });
  return pill.isHeld || space.isClear(wanted) ? wanted : space.nearest(wanted);
}

function placeCards(size: Size, label: Box | undefined, { landmarks, space, snapshot }: Context): Box | undefined {
  const { window, button, composer } = landmarks;
  const anchor = button?.box ?? label;
  const anchors = anchor && { window, anchor, composer: (button && composer?.box) ?? anchor };
  const candidates = [
    ...(anchors ? composerCandidates(size, anchors) : []),
    ...(anchors && button ? toolbarCandidates(size, anchors) : pillCandidates(size, window, composer?.box)),
  ];
  // Some pages put an approval inside the composer.
  const taken = [label, snapshot.status.state === 'approval' ? composer?.box : undefined];
  return space.first(
    candidates,
    size,
    taken.filter((box) => box !== undefined),
  );
}
