import type { Frame, Page } from 'puppeteer-core';

export interface Shown {
  /** Epoch milliseconds. */
  at: number;
  state: string;
  tool?: string;
}

/** What the overlay says now: `idle`, `tool bash`, or `none` if the page has no overlay. */
export function overlayNow(page: Page | Frame): Promise<string> {
  return page.evaluate(() => {
    const { state = 'none', tool } = document.querySelector<HTMLElement>('waitlight-overlay')?.dataset ?? {};
    return tool ? `${state} ${tool}` : state;
  });
}

/** Logs each change of the overlay's state from now on, across reloads. The list that it returns grows. */
export async function watchOverlay(page: Page): Promise<Shown[]> {
  const shown: Shown[] = [];
  await page.exposeFunction('reportOverlay', (change: Shown) => void shown.push(change));
  const watch = `{
    let last = 'idle ';
    new MutationObserver(() => {
      const { state = 'idle', tool } = document.querySelector('waitlight-overlay')?.dataset ?? {};
      if (last !== (last = state + ' ' + (tool ?? ''))) reportOverlay({ at: Date.now(), state, tool });
    }).observe(document, { subtree: true, childList: true, attributeFilter: ['data-state', 'data-tool'] });
  }`;
  await page.evaluateOnNewDocument(watch);
  await page.evaluate(watch);
  return shown;
}

/** The states alone, in the form of `overlayNow`. */
export const statesOf = (shown: Shown[]) => shown.map(({ state, tool }) => (tool ? `${state} ${tool}` : state));
