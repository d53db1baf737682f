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
let isAllDue = false;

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

/** `all` takes in the sessions that no tab has any more. */
export function rememberTitlesSoon(which: 'live' | 'all'): void {
  isAllDue ||= which === 'all';
  timer ??= setTimeout(() => {
    timer = undefined;
    remember(isAllDue).catch(() => {});
    isAllDue = false;
  }, REMEMBER_DELAY_MS);
}

async function remember(isAll: boolean): Promise<void> {
  const [presences, titles, settings] = await Promise.all([readPresences(), readTitles(), readSettings()]);
  if (!settings.rememberTitles || settings.paused) return;
  const live = new Set(liveSessions(presences).map(({ key }) => key));
  const due = [...titles].filter(([key]) => isAll || live.has(key));
  await Promise.all(due.map(([key, { text }]) => labelSession(key, 'title', text)));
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
