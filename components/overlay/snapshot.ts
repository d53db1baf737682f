import { isOpen, isShown, type Card } from '../../lib/content/cards/cards';
import { messageOf } from '../../lib/content/cards/messages';
import type { Note } from '../../lib/content/sessions/notes';
import type { Status } from '../../lib/model/status';
import type { Settings } from '../../lib/storage/settings';
import type { Forms } from './forms';

/** All that there is to show at one moment. */
export interface Snapshot {
  now: number;
  settings: Settings;
  status: Status;
  /** The open run. If it was `joined`, it began before `startedAt`. */
  run?: { startedAt: number; calls: number; joined?: boolean };
  cards: Card[];
  /** How often the user has asked for the next of the folded cards. */
  cardsPage: number;
  /** About another session of this tab. */
  note?: Note;
}

/** A call that runs alone is named by the button or the label, so it has a card only to carry the user's message. */
export function shownCards({ settings, status, cards, now }: Snapshot): Card[] {
  const isRedundant = (card: Card): boolean =>
    isOpen(card) && !card.isParallel && card.tool === status.tool && now < (messageOf(settings, card)?.at ?? Infinity);
  return settings.cards ? cards.filter((card) => isShown(card, now) && !isRedundant(card)) : [];
}

/** The failed calls that the label must tell of, because their cards have no room or may be folded away. */
export function failuresWithNoCard(snapshot: Snapshot, { cards }: Forms): number {
  const failed = cards && !cards.isRow ? [] : shownCards(snapshot).filter(({ state }) => state === 'failed');
  return failed.reduce((sum, { count }) => sum + count, 0);
}

export function isBlank(snapshot: Snapshot): boolean {
  return snapshot.status.state === 'idle' && !snapshot.note && shownCards(snapshot).length === 0;
}

/** When the snapshot next changes by itself. `isTicking` asks for each second of the clock. */
export function nextChange(snapshot: Snapshot, isTicking: boolean): number {
  const { now, status, cards } = snapshot;
  const tick = now + 1000 - (Math.max(0, now - (status.since ?? 0)) % 1000);
  return earliest(now, [isTicking ? tick : undefined, nextMessage(snapshot), ...cards.map(({ leavesAt }) => leavesAt)]);
}

export function nextMessage({ now, settings, cards }: Snapshot): number {
  const times = cards.map((card) => messageOf(settings, card)?.at);
  return earliest(now, times);
}

function earliest(after: number, times: (number | undefined)[]): number {
  return Math.min(...times.filter((time = 0) => time > after).map(Number));
}
