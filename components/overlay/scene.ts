import { handAt, type Card } from '../../lib/cards/deck';
import { messageOf } from '../../lib/cards/messages';
import type { Status } from '../../lib/run/status';
import type { Settings } from '../../lib/settings';

/** All that there is to show at one moment. */
export interface Scene {
  now: number;
  settings: Settings;
  status: Status;
  deck: Card[];
}

export function handOf({ settings, deck, now }: Scene, most?: number): ReturnType<typeof handAt> {
  return handAt(settings.cards ? deck : [], now, most);
}

/** When the scene next changes by itself. `isBusy` asks for a tick on each second of the clock. */
export function nextChange(scene: Scene, isBusy: boolean): number {
  const { now, status, deck } = scene;
  const tick = now + 1000 - (Math.max(0, now - (status.since ?? 0)) % 1000);
  return earliest(now, [isBusy ? tick : undefined, nextMessage(scene), ...deck.map(({ leavesAt }) => leavesAt)]);
}

export function nextMessage({ now, settings, deck }: Scene): number {
  const times = deck.map((card) => messageOf(settings, card)?.at);
  return earliest(now, times);
}

function earliest(after: number, times: (number | undefined)[]): number {
  return Math.min(...times.filter((time = 0) => time > after).map(Number));
}
