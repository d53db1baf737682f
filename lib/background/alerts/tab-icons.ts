// Puts a small mark on the icon of each hidden tab that has an alert.
import browser, { type Tabs } from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import type { Presence } from '../../model/presence';
import { drawIcon, GLOBE, MARKED_ICON } from './draw-icon';
import { lookOf, type Look } from './looks';
import { showIcon, type MarkedIcon } from './page-icon';
import type { Ranked } from './rank';

interface Mark {
  look: Look;
  /** The tab's page loads. A new page has to be marked afresh. */
  sources: string;
  /** Before the mark, the tab had its site's `/favicon.ico`. */
  hadDefaultIcon: boolean;
}

/** By tab id. */
const marked = storage.defineItem<Record<string, Mark>>('session:marks', { fallback: {} });

/** `alerts` come most urgent first. Call it in a turn. Returns whether any tab is marked. */
export async function markTabs(alerts: Ranked[], presences: Presence[]): Promise<boolean> {
  const [before, tabs] = await Promise.all([marked.getValue(), alerts.length > 0 ? browser.tabs.query({}) : []]);
  const marks: Record<string, Mark> = {};
  for (const { alert, frames } of alerts) {
    // Every tab of a harness may hear of a session. Those that show it are marked, or else the one that we would go to.
    for (const { tabId } of frames.filter(({ isOnScreen }, index) => isOnScreen || index === 0)) {
      const sources = presences.flatMap((each) => (each.tabId === tabId ? each.source : [])).join();
      const { active, favIconUrl = '' } = tabs.find(({ id }) => id === tabId) ?? {};
      const hadDefaultIcon = before[tabId]?.hadDefaultIcon ?? favIconUrl.endsWith('/favicon.ico');
      if (!active) marks[tabId] ??= { look: lookOf(alert!), sources, hadDefaultIcon };
    }
  }
  const changed = Object.keys({ ...before, ...marks }).filter(
    (id) => before[id]?.look !== marks[id]?.look || before[id]?.sources !== marks[id]?.sources,
  );
  if (changed.length > 0) await marked.setValue(marks);
  for (const id of changed) update(Number(id));
  return Object.keys(marks).length > 0;
}

/** A page that has been reloaded, or has changed its icon, gets the mark again once the browser has loaded that. */
export function markNewIcon(tabId: number, { favIconUrl, status }: Tabs.OnUpdatedChangeInfoType): void {
  if (status !== 'complete' && (!favIconUrl || favIconUrl.endsWith(MARKED_ICON))) return;
  void marked.getValue().then((marks) => marks[tabId] && update(tabId));
}

/** Nothing waits for this: a frozen tab answers only when it thaws, and one that is gone refuses. */
function update(tabId: number): void {
  const updating = navigator.locks.request(`icon ${tabId}`, async () => {
    const mark = (await marked.getValue())[tabId];
    await browser.scripting.executeScript({
      target: { tabId },
      injectImmediately: true,
      func: showIcon,
      args: mark ? [await markedIcon(tabId, mark)] : [],
    });
  });
  updating.catch(() => {});
}

async function markedIcon(tabId: number, { look, hadDefaultIcon }: Mark): Promise<MarkedIcon> {
  const tab = await browser.tabs.get(tabId);
  const shown = tab.favIconUrl || GLOBE;
  // A reloaded tab can still show the former page's mark.
  const former = hadDefaultIcon ? '/favicon.ico' : GLOBE;
  return { look, href: await drawIcon(tab, look), unmarked: shown.endsWith(MARKED_ICON) ? former : shown };
}
