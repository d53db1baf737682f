import type { Running } from '../../support/browser.ts';
import { inside } from '../../support/inside.ts';

/** Runs in the extension's world in a page. The first call begins the count. */
const COUNT = `() => {
  if (!globalThis.observers) {
    globalThis.observers = [];
    const Native = MutationObserver;
    globalThis.MutationObserver = function (callback) {
      const [observer, use] = [new Native(callback), {}];
      globalThis.observers.push(use);
      return {
        observe(target, options) {
          Object.assign(use, { isUsed: true, isLive: true, isInference: options.attributes && !options.attributeFilter });
          observer.observe(target, options);
        },
        disconnect: () => ((use.isLive = false), observer.disconnect()),
        takeRecords: () => observer.takeRecords(),
      };
    };
  }
  return globalThis.observers;
}`;

/**
 * How many DOM observers the extension has started in the tab at `origin` since the first call, and how many still run.
 * The overlay has observers of its own during a run, so a test can ask for only inference's.
 */
export async function observersIn(running: Running, origin: string, whose: 'any' | 'inference' = 'any') {
  const uses = (await (
    await inside(running)
  ).evaluate(`(async () => {
    const { id } = (await chrome.tabs.query({})).find(({ url }) => url?.startsWith('${origin}/'));
    return (await chrome.scripting.executeScript({ target: { tabId: id }, func: ${COUNT} }))[0].result;
  })()`)) as Record<string, boolean>[];
  const started = uses.filter(({ isUsed, isInference }) => isUsed && (whose === 'any' || isInference));
  return { made: started.length, live: started.filter(({ isLive }) => isLive).length };
}
