import browser from 'webextension-polyfill';

/** Brings a tab, and its window, to the front. */
export async function goToTab(tabId: number): Promise<void> {
  const { windowId } = await browser.tabs.update(tabId, { active: true });
  if (windowId !== undefined) await browser.windows.update(windowId, { focused: true });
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
