// Fetches sessions' titles from their pages. History keeps them only with `rememberTitles` on.
import browser from 'webextension-polyfill';
import type { Presence } from '../../model/presence';
import { announceChange } from '../../storage/history/changes';
import { sessionKey, write } from '../../storage/history/database';
import { labelSession } from '../../storage/history/edit';
import { readPresences } from '../../storage/presences';
import { readSettings } from '../../storage/settings';
import { addTitles, readTitles } from '../../storage/titles';
import { inTurn } from '../queue';
import { liveSessions } from './sessions';

/** A session's record is written a moment after it is first reported. */
const REMEMBER_DELAY_MS = 1000;

let timer: ReturnType<typeof setTimeout> | undefined;

/** Asks each frame that has reported new titles for them. A busy page answers late, so nothing waits for this. */
export function fetchTitles(presences: Presence[]): void {
  for (const presence of presences) {
    if (presence.titleRevision && !presence.isAsleep && !presence.isCrashed) fetchFrom(presence).catch(() => {});
  }
}

async function fetchFrom({ tabId, frameId, origin, source }: Presence): Promise<void> {
  const [answer] = await browser.scripting.executeScript({
    target: { tabId, frameIds: [frameId] },
    injectImmediately: true,
    args: [source],
    // The frame may have gone on to another site.
    func: (source: string) => globalThis.waitlight?.source === source && globalThis.waitlightSessions?.takeTitles(),
  });
  const titles = (answer?.result || []) as [string, string][];
  if (titles.length > 0) await inTurn(() => addTitles(titles.map(([id, text]) => [sessionKey({ origin, id }), text])));
}

export function rememberTitlesSoon(): void {
  timer ??= setTimeout(() => {
    timer = undefined;
    remember().catch(() => {});
  }, REMEMBER_DELAY_MS);
}

async function remember(): Promise<void> {
  const [presences, titles, settings] = await Promise.all([readPresences(), readTitles(), readSettings()]);
  if (!settings.rememberTitles || settings.paused) return;
  const titled = liveSessions(presences).filter(({ key }) => titles.has(key));
  await Promise.all(titled.map(({ key }) => labelSession(key, 'title', titles.get(key)!.text)));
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
