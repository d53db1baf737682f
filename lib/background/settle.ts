// Keeps history in step with what the open frames hear, so that no run stays "running" for ever.
import browser from 'webextension-polyfill';
import { sessionKey } from '../storage/history/database';
import { amend, CUT_OFF } from '../storage/history/record';
import { disown, liveStates, readState } from '../storage/history/states';
import { frameKey, readPresences } from '../storage/presences';
import { isGoing } from '../model/presence';
import { readSavingFault, usingHistory } from '../storage/saving-fault';
import { readSettings } from '../storage/settings';
import { onAlarm } from './alarms';
import { inTurn } from './queue';

const SOON_MS = 1000;
const RETRY = 'settle';

/** Call it in a turn. A run that nobody watches is lost at `leftAt` if its page was seen to go, or else at its last activity. */
export async function settle(leftAt?: number): Promise<void> {
  const done = await usingHistory('upkeep', async () => {
    const [live, presences, { paused }] = await Promise.all([liveStates(), readPresences(), readSettings()]);
    const watches = presences.flatMap((frame) =>
      frame.sessions
        .filter((session) => isGoing(session, Date.now()))
        .map(({ id }) => ({ frame, key: sessionKey({ origin: frame.origin, id }) })),
    );
    const watched = Map.groupBy(watches, ({ key }) => key);

    for (const { key, teller, isOwned } of live) {
      const frames = watched.get(key)?.map(({ frame }) => frame);
      watched.delete(key);
      if (paused) await amend(key, CUT_OFF);
      else if (!frames) await amend(key, { type: 'lost', replayed: leftAt === undefined }, leftAt);
      else if (isOwned && !frames.some((frame) => frameKey(frame) === teller && !frame.isAsleep)) await disown(key);
    }
    // The page that was telling a lost run has thawed, or hears its server again.
    for (const [key, own] of paused ? [] : watched) {
      const { run, applied } = (await readState(key))?.state ?? {};
      const isBack = own.some(({ frame }) => frame.source === applied?.source);
      if (run?.lost && !run.paused && isBack) await amend(key, { type: 'start' });
    }
  });
  if (!done && (await readSavingFault()) !== 'newer') await browser.alarms.create(RETRY, { delayInMinutes: 1 });
}

/** Call it as the background starts. Settling that failed is tried again, though every tab may have gone. */
export function retrySettling(): void {
  onAlarm(RETRY, settleSoon);
}

let timer: ReturnType<typeof setTimeout> | undefined;

export function settleSoon(): void {
  timer ??= setTimeout(() => {
    timer = undefined;
    void inTurn(() => settle());
  }, SOON_MS);
}
