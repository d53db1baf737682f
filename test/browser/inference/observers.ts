import type { Running } from '../../support/browser.ts';
import { inside } from '../../support/inside.ts';

/** Runs in the extension's world in a page. The first call begins the count. */
const COUNT = `() => {
  if (!globalThis.observers) {
    const counts = (globalThis.observers = { made: 0, live: 0 });
    const Native = MutationObserver;
    globalThis.MutationObserver = function (callback) {
      const observer = new Native(callback);
      counts.made++;
      counts.live++;
      return { observe: (...all) => observer.observe(...all), disconnect: () => (counts.live--, observer.disconnect()) };
    };
  }
  return globalThis.observers;
}`;

/** How many DOM observers the extension has made in the tab at `origin` since the first call, and how many still run. */
export async function observersIn(running: Running, origin: string): Promise<{ made: number; live: number }> {
  return (await inside(running)).evaluate(`(async () => {
    const { id } = (await chrome.tabs.query({})).find(({ url }) => url?.startsWith('${origin}/'));
    return (await chrome.scripting.executeScript({ target: { tabId: id }, func: ${COUNT} }))[0].result;
  })()`) as never;
}
