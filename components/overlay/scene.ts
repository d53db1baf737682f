import { cardsAt, type Card } from '../../lib/content/cards/cards';
import { messageOf } from '../../lib/content/cards/messages';
import type { Status } from '../../lib/model/status';
import type { Settings } from '../../lib/storage/settings';

/** All that there is to show at one moment. */
export interface Scene {
  now: number;
  settings: Settings;
  status: Status;
  cardList: Card[];
}

export function shownCards({ settings, cardList, now }: Scene, most?: number): ReturnType<typeof cardsAt> {
  return cardsAt(settings.cards ? cardList : [], now, most);
}

/** When the scene next changes by itself. `isBusy` asks for a tick on each second of the clock. */
export function nextChange(scene: Scene, isBusy: boolean): number {
  const { now, status, cardList } = scene;
  const tick = now + 1000 - (Math.max(0, now - (status.since ?? 0)) % 1000);
  return earliest(now, [isBusy ? tick : undefined, nextMessage(scene), ...cardList.map(({ leavesAt }) => leavesAt)]);
}

export function nextMessage({ now, settings, cardList }: Scene): number {
  const times = cardList.map((card) => messageOf(settings, card)?.at);
  return earliest(now, times);
}

function earliest(after: number, times: (number | undefined)[]): number {
  return Math.min(...times.filter((time = 0) => time > after).map(Number));
}
