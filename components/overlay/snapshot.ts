import { cardsAt, type Card } from '../../lib/content/cards/cards';
import { messageOf } from '../../lib/content/cards/messages';
import type { Status } from '../../lib/model/status';
import type { Settings } from '../../lib/storage/settings';

/** All that there is to show at one moment. */
export interface Snapshot {
  now: number;
  settings: Settings;
  status: Status;
  cardList: Card[];
}

export function shownCards({ settings, cardList, now }: Snapshot, most?: number): ReturnType<typeof cardsAt> {
  return cardsAt(settings.cards ? cardList : [], now, most);
}

/** When the snapshot next changes by itself. `isBusy` asks for a tick on each second of the clock. */
export function nextChange(snapshot: Snapshot, isBusy: boolean): number {
  const { now, status, cardList } = snapshot;
  const tick = now + 1000 - (Math.max(0, now - (status.since ?? 0)) % 1000);
  return earliest(now, [isBusy ? tick : undefined, nextMessage(snapshot), ...cardList.map(({ leavesAt }) => leavesAt)]);
}

export function nextMessage({ now, settings, cardList }: Snapshot): number {
  const times = cardList.map((card) => messageOf(settings, card)?.at);
  return earliest(now, times);
}

function earliest(after: number, times: (number | undefined)[]): number {
  return Math.min(...times.filter((time = 0) => time > after).map(Number));
}
