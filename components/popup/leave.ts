// The ways out of the popup.
import browser from 'webextension-polyfill';
import { goToTab } from '../../lib/background/live/tabs';
import { command } from '../../lib/messaging/command';
import { pickButton } from '../../lib/messaging/pick';
import { sessionHref } from '../ui/route';
import { openShortcutSettings } from '../ui/shortcut';

/** Firefox leaves the toolbar's popup open over whatever it opened. The side panel is meant to stay. */
async function leave(going: Promise<unknown>): Promise<void> {
  await going;
  if (location.pathname === '/popup.html' && !(await browser.tabs.getCurrent())) window.close();
}

export function goToSession(key: string): Promise<void> {
  return leave(command('visit', key));
}

/** Call it straight from a click, or the browser refuses. */
export function openPanel(windowId: number): Promise<void> {
  const { sidePanel } = browser as unknown as { sidePanel: { open(where: { windowId: number }): Promise<void> } };
  return leave(import.meta.env.FIREFOX ? browser.sidebarAction.open() : sidePanel.open({ windowId }));
}

export function openBoard(sessionKey?: string): Promise<void> {
  const hash = sessionKey ? sessionHref(sessionKey) : '';
  return leave(browser.tabs.create({ url: browser.runtime.getURL(`/board.html${hash}`) }));
}

export function startPicking(tabId: number): Promise<void> {
  return leave(Promise.all([pickButton(tabId), goToTab(tabId)]));
}

export function chooseShortcut(): Promise<void> {
  return leave(openShortcutSettings());
}

export function openOptions(): Promise<void> {
  return leave(browser.runtime.openOptionsPage());
}
