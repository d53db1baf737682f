// Keeps history in step with what the open frames hear, so that no run stays "running" for ever.
import browser from 'webextension-polyfill';
import { isGoing } from '../model/presence';
import { sessionKey } from '../storage/history/database';
import { liveJournals, pruneJournals } from '../storage/history/journals';
import { fencePause } from '../storage/history/fences';
import { amend, type Amendment, type RunAmendments } from '../storage/history/record';
import { readPresences } from '../storage/presences';
import { readSavingFault, usingHistory } from '../storage/saving-fault';
import { readSettings } from '../storage/settings';
import { onAlarm } from './alarms';
import { inTurn } from './queue';

const SOON_MS = 1000;
const RETRY = 'settle';

/**
 * Call it from the queue. A page that no longer watches a run lost contact with it at `leftAt`, if it was seen to go, or
 * else at the run's last activity. A pause in recording ends every page's contact now.
 */
export async function settle(leftAt?: number): Promise<void> {
  const done = await usingHistory('upkeep', async () => {
    const [live, presences, { paused }] = await Promise.all([liveJournals(), readPresences(), readSettings()]);
    const watches = presences.flatMap(({ origin, source, sessions }) =>
      sessions
        .filter((session) => isGoing(session, Date.now()))
        .map(({ id }) => ({ key: sessionKey({ origin, id }), source })),
    );

    const runs: RunAmendments[] = [];
    for (const { session, startedAt, sources } of live) {
      const amendments = sources.flatMap((source): Amendment[] => {
        const isWatching = watches.some((each) => each.key === session && each.source === source);
        return isWatching && !paused
          ? []
          : [{ source, signal: { type: 'lost' }, at: isWatching ? Date.now() : leftAt }];
      });
      if (amendments.length > 0) runs.push({ session, startedAt, amendments });
    }
    // A page has thawed, or hears its server again.
    for (const { key, source } of paused ? [] : watches) {
      const isKnown = live.some(({ session, sources }) => session === key && sources.includes(source));
      if (!isKnown) runs.push({ session: key, amendments: [{ source, signal: { type: 'activity' } }] });
    }
    await amend(runs);
  });
  if (!done && (await readSavingFault()) !== 'newer') await browser.alarms.create(RETRY, { delayInMinutes: 1 });
}

/** Notes that the silent runs which pages still watch have lasted until now, since a browser that quits says no goodbye. */
export async function markSilentRuns(): Promise<void> {
  await usingHistory('upkeep', async () => {
    const [presences, { paused }, at] = [await readPresences(), await readSettings(), Date.now()];
    const runs = (paused ? [] : presences).flatMap(({ origin, source, sessions }) =>
      sessions
        // A model that is writing shows by itself how far it got.
        .filter((each) => isGoing(each, at) && !['reasoning', 'output'].includes(each.status.state))
        .map(({ id }): RunAmendments => ({
          session: sessionKey({ origin, id }),
          amendments: [{ source, signal: { type: 'activity' }, at }],
        })),
    );
    await amend(runs);
  });
}

/** Ends the runs in history as recording is paused, and keeps the time of the pause out. */
async function followPause(): Promise<void> {
  const { paused } = await readSettings();
  await usingHistory('upkeep', () => fencePause(paused));
  await settle();
}

/** Call it as the background starts. Settling that failed is tried again, though every tab may have gone. */
export function startSettling(): void {
  onAlarm(RETRY, settleSoon);
  browser.storage.local.onChanged.addListener(({ paused }) => void (paused && inTurn(followPause)));
  void inTurn(() => usingHistory('upkeep', pruneJournals));
}

let timer: ReturnType<typeof setTimeout> | undefined;

export function settleSoon(): void {
  timer ??= setTimeout(() => {
    timer = undefined;
    void inTurn(() => settle());
  }, SOON_MS);
}
