// The ways out of the popup.
import { goToTab } from '../../lib/background/live/tabs';
import { pickButton } from '../../lib/messaging/pick';
import { sessionHref } from '../ui/route';
import browser from 'webextension-polyfill';

/** Firefox leaves the toolbar's popup open over whatever it opened. */
export async function leave(going: Promise<unknown>): Promise<void> {
  await going;
  if (!(await browser.tabs.getCurrent())) window.close();
}

export function openBoard(sessionKey?: string): Promise<void> {
  const hash = sessionKey ? sessionHref(sessionKey) : '';
  return leave(browser.tabs.create({ url: browser.runtime.getURL(`/board.html${hash}`) }));
}

export function startPicking(tabId: number): Promise<void> {
  return leave(Promise.all([pickButton(tabId), goToTab(tabId)]));
}

export function openOptions(): Promise<void> {
  return leave(browser.runtime.openOptionsPage());
}
