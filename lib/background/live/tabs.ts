import browser from 'webextension-polyfill';

/** Brings a tab, and its window, to the front. */
export async function goToTab(tabId: number): Promise<void> {
  const { windowId } = await browser.tabs.update(tabId, { active: true });
  if (windowId !== undefined) await browser.windows.update(windowId, { focused: true });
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

/** Open tabs' titles by tab id. The browser gives only those of sites that Waitlight may read. */
export async function readTabTitles(): Promise<Map<number, string>> {
  const tabs = await browser.tabs.query({});
  // A page with no title is given its address, which can hold a token.
  const titled = tabs.filter(({ title, url }) => title && url && !isAddress(title, url));
  return new Map(titled.map(({ id, title }) => [id!, title!]));
}

function isAddress(title: string, url: string): boolean {
  const host = URL.parse(url)?.host.replace(/^www\./, '');
  return !!host && title.replace(/^(https?:\/\/)?(www\.)?/, '').startsWith(host);
}
