import browser from 'webextension-polyfill';

/** Brings a tab, and its window, to the front. */
export async function goToTab(tabId: number): Promise<void> {
  const { windowId } = await browser.tabs.update(tabId, { active: true });
  if (windowId !== undefined) await browser.windows.update(windowId, { focused: true });
}

/** The origin of each of these tabs' pages, which is empty where we may not know it. A closed tab is left out. */
export async function readSites(tabIds: number[]): Promise<Map<number, string>> {
  const tabs = await Promise.all([...new Set(tabIds)].map((id) => browser.tabs.get(id).catch(() => {})));
  return new Map(tabs.flatMap((tab) => (tab ? [[tab.id!, URL.parse(tab.url ?? '')?.origin ?? '']] : [])));
}

/**
 * The active tab of the focused window. A page cannot tell this: it loses the focus to the address bar, the find bar and
 * our own popup, and a frame in it may never have had the focus.
 */
export async function readViewedTabId(): Promise<number | undefined> {
  // The browser can be running with no window.
  const window = await browser.windows.getLastFocused().catch(() => undefined);
  if (!window || !(window.focused || (await isPopupOpen()))) return undefined;
  const [tab] = await browser.tabs.query({ active: true, windowId: window.id });
  return tab?.id;
}

/** On Linux, Chrome counts a window as unfocused while a toolbar popup is open in it. Leaving the window closes that. */
async function isPopupOpen(): Promise<boolean> {
  return (await browser.runtime.getContexts({ contextTypes: ['POPUP'] })).length > 0;
}
