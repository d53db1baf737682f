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
