// With `rememberTitles` on, history keeps the title of the tab that has a session on screen.
import browser from 'webextension-polyfill';
import { announceChange } from '../../storage/history/changes';
import { write } from '../../storage/history/database';
import { labelSession } from '../../storage/history/edit';
import { readPresences } from '../../storage/presences';
import { liveSessions } from '../live/sessions';
import { readTabTitles } from '../live/tabs';
import { readSettings } from '../../storage/settings';

/** When the user moves to another session, the title and the session on screen do not change together. */
const SETTLE_MS = 1000;

let timer: ReturnType<typeof setTimeout> | undefined;

/** Listens to tabs only while `isWanted`, since any tab's update would wake the service worker. */
export function followTitles(isWanted: boolean): void {
  browser.tabs.onUpdated[isWanted ? 'addListener' : 'removeListener'](onUpdated);
  if (isWanted) rememberSoon();
}

function onUpdated(_tabId: number, { title }: { title?: string }): void {
  if (title !== undefined) rememberSoon();
}

function rememberSoon(): void {
  timer ??= setTimeout(() => {
    timer = undefined;
    remember().catch(() => {});
  }, SETTLE_MS);
}

async function remember(): Promise<void> {
  const [presences, titles, settings] = await Promise.all([readPresences(), readTabTitles(), readSettings()]);
  if (!settings.rememberTitles || settings.paused) return;
  const labelling = liveSessions(presences)
    .filter(({ isOnScreen, tabId }) => isOnScreen && titles.has(tabId))
    .map(({ key, tabId }) => labelSession(key, 'title', titles.get(tabId)!));
  await Promise.all(labelling);
}

/** Forgets the titles that were read from tabs. One that came in a file is the user's own data, like a name. */
export async function forgetTitles(): Promise<void> {
  await write(async (tx) => {
    for await (const cursor of tx.objectStore('sessions')) {
      const { title, ...untitled } = cursor.value;
      if (title !== undefined && !untitled.isTitleImported) await cursor.update(untitled);
    }
  });
  announceChange();
}
