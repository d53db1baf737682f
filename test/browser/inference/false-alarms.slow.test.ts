import type { Page } from 'puppeteer-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { inEachBrowser } from '../../support/each-browser.ts';
import { storedSessions } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';
import { expectNotices, openPopup } from '../../support/popup.ts';
import { observersIn } from './observers.ts';
import { ORDINARY } from './ordinary-pages.ts';

inEachBrowser((running) => {
  const opened = new Map<string, { page: Page; origin: string; close(): Promise<void> }>();

  // Every page is played before any is judged, so that the times for which they are watched overlap.
  beforeAll(async () => {
    for (const [name, { start, use }] of Object.entries(ORDINARY)) {
      const [served, page] = [await start(), await running.browser.newPage()];
      opened.set(name, { ...served, page });
      await page.goto(served.origin);
      await observersIn(running, served.origin);
      await (use ?? served.play)?.(page);
      await page.waitForFunction('window.done', { polling: 100 });
    }
  }, 240_000);
  afterAll(() => Promise.all([...opened.values()].map(({ close }) => close())));

  test.each(Object.keys(ORDINARY))('%s gets no overlay and no history, and is left unwatched', async (name) => {
    const { page, origin } = opened.get(name)!;
    await expect.poll(() => observersIn(running, origin)).toMatchObject({ live: 0 });
    expect((await observersIn(running, origin)).made > 0).toBe(ORDINARY[name]!.isWatched ?? false);
    expect(await overlayNow(page)).toBe('none');
    expect(await storedSessions(running, origin)).toEqual([]);
  });

  test('the popup says of a chat between people that it has no agent traffic', async () => {
    const popup = await openPopup(running, opened.get('a WebSocket chat between people')!.page);
    await expectNotices(popup).toEqual(['quiet']);
    expect(await popup.$('.run')).toBeNull();
  });
});
