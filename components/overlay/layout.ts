import {
  firstClear,
  MARGIN,
  nearest,
  within,
  type Box,
  type Room,
  type Size,
  type Candidate,
} from '../../lib/content/placement/place';
import { boxOf, coversText } from '../../lib/content/placement/measure';
import { cardCandidates, labelCandidates, pillCandidates } from '../../lib/content/placement/candidates';
import type { PillPlace } from './pill';

export interface Site {
  button?: Box;
  composer?: Box;
  pill?: PillPlace;
}

interface Arranger {
  /** Moves the rendered label and cards to where they cover no control. False if the cards had to go far, or hide. */
  (room: Room, site: Site): boolean;
  forget(): void;
}

export function createArranger(root: HTMLElement): Arranger {
  /** For each part that got one of its candidates: which, and where. */
  const chosen = new Map<string, { candidate: number; bottom: number }>();

  /** Text is avoided where it can be, but a part does not flee from text that later scrolls under it. */
  function choose(part: string, candidates: Candidate[], size: Size, room: Room): Box | undefined {
    const boxes = candidates.map((candidate) => firstClear(candidate, size, room));
    const before = chosen.get(part);
    const isKept = (box: Box, candidate: number): boolean =>
      candidate === before?.candidate && bottomOf(box) === before.bottom;
    const box =
      boxes.find((each, candidate) => each && (isKept(each, candidate) || !coversText(each))) ?? boxes.find(Boolean);
    if (box) chosen.set(part, { candidate: boxes.indexOf(box), bottom: bottomOf(box) });
    else chosen.delete(part);
    return box ?? nearest(candidates[0]!, size, room);
  }

  function placeLabel(size: Size, room: Room, { button, composer, pill }: Site): Box | undefined {
    const { window } = room;
    if (button)
      return choose(
        'label',
        labelCandidates(size, { window, anchor: button, composer: composer ?? button }),
        size,
        room,
      );
    const candidates = pillCandidates(size, window, composer);
    const free = { x: window.width - size.width - MARGIN, y: window.height - size.height - MARGIN };
    const wanted = within(window, { ...size, ...(pill ? { x: pill.x * free.x, y: pill.y * free.y } : candidates[0]!) });
    if (pill?.isHeld) return wanted;
    // The pill is all that shows the state, so it stays even on a page with no clear place.
    return (pill ? nearest(wanted, size, room) : choose('pill', candidates, size, room)) ?? wanted;
  }

  function arrange({ window, obstacles }: Room, site: Site): boolean {
    const [label, cards] = ['.label', '.cards'].map((part) => root.querySelector<HTMLElement>(part));
    const [labelSize, cardsSize] = [label, cards].map((part) => part && sizeOf(part));
    const room = { window, obstacles: site.button ? [...obstacles, site.button] : obstacles };
    const labelBox = label ? placeLabel(labelSize!, room, site) : undefined;
    if (label) put(label, labelBox, window);
    if (!cards) {
      for (const part of chosen.keys()) if (part.startsWith('cards')) chosen.delete(part);
      return true;
    }

    const anchor = site.button ?? labelBox ?? placeLabel({ width: 1, height: 1 }, room, site)!;
    const candidates = cardCandidates(cardsSize!, {
      window,
      anchor,
      composer: (site.button && site.composer) ?? anchor,
    });
    // The panel in the composer's place may hold the very command that the user is asked to approve.
    const rest = { window, obstacles: room.obstacles.concat(labelBox ?? [], site.composer ?? []) };
    put(cards, choose(cards.className, candidates, cardsSize!, rest), window);
    return chosen.has(cards.className);
  }

  return Object.assign(arrange, { forget: () => chosen.clear() });
}

const bottomOf = ({ y, height }: Box): number => Math.round(y + height);

function sizeOf(element: Element): Size {
  const { width, height } = boxOf(element);
  return { width, height };
}

function put({ style, dataset }: HTMLElement, box: Box | undefined, window: Size): void {
  style.visibility = box ? '' : 'hidden';
  if (!box) return;
  style.left = `${Math.round(box.x)}px`;
  style.top = `${Math.round(box.y)}px`;
  // The hint opens towards the middle of the window.
  dataset.corner = `${box.y < 80 ? 'top' : 'bottom'} ${box.x + box.width / 2 < window.width / 2 ? 'left' : 'right'}`;
}
