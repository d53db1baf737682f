// The ways out of the popup.
import browser from 'webextension-polyfill';
import { pickButton } from '../../lib/messaging/pick';
import { goToTab } from '../../lib/background/live/tabs';

/** Firefox leaves the toolbar's popup open over whatever it opened. */
export async function leave(going: Promise<unknown>): Promise<void> {
  await going;
  if (!(await browser.tabs.getCurrent())) window.close();
}

export function openBoard(sessionKey?: string): Promise<void> {
  const hash = sessionKey ? `#session=${encodeURIComponent(sessionKey)}` : '';
  return leave(browser.tabs.create({ url: browser.runtime.getURL(`/board.html${hash}`) }));
}

export function startPicking(tabId: number): Promise<void> {
  return leave(Promise.all([pickButton(tabId), goToTab(tabId)]));
}

export function openOptions(): Promise<void> {
  return leave(browser.runtime.openOptionsPage());
}
