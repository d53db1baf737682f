// Keeps the browser from discarding a tab while it has an open run.
import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import { isGoing, type Presence } from '../../model/presence';

/** The ids of the tabs that we changed. One that was protected already is left alone. */
const held = storage.defineItem<number[]>('session:awake', { fallback: [] });

/** Call it in a turn. */
export async function keepAwake(presences: Presence[], now: number): Promise<void> {
  const working = presences.filter(
    ({ sessions, isAsleep }) => !isAsleep && sessions.some((each) => isGoing(each, now)),
  );
  const [wanted, before] = [new Set(working.map(({ tabId }) => tabId)), await held.getValue()];
  const tabs = await Promise.all(
    [...wanted].map((id) => (before.includes(id) ? undefined : browser.tabs.get(id).catch(() => {}))),
  );
  const added = tabs.flatMap((tab) => (tab?.autoDiscardable ? [tab.id!] : []));
  const ended = before.filter((id) => !wanted.has(id));
  if (added.length + ended.length === 0) return;
  await Promise.all(ended.map((id) => setDiscardable(id, true)));
  await held.setValue([...before.filter((id) => wanted.has(id)), ...added]);
  await Promise.all(added.map((id) => setDiscardable(id, false)));
}

/** The user can still discard a tab, and Chrome then gives it a new id. Call it in a turn. */
export async function followReplacedTab(tabId: number, formerId: number): Promise<void> {
  await held.setValue((await held.getValue()).map((id) => (id === formerId ? tabId : id)));
}

async function setDiscardable(tabId: number, autoDiscardable: boolean): Promise<void> {
  // It may have been closed.
  await browser.tabs.update(tabId, { autoDiscardable }).catch(() => {});
}
