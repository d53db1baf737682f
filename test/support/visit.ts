import { expect, onTestFinished } from 'vitest';
import type { Running } from './browser.ts';
import { storedSessions } from './inside.ts';
import { overlayNow, statesOf, watchOverlay } from './overlay.ts';

/** Opens a server's page for the length of one test, with ways to check what the overlay and history make of it. */
export async function visit(running: Running, served: { origin: string; close(): Promise<void> }, path = '/') {
  const page = await running.browser.newPage();
  onTestFinished(async () => {
    await page.close();
    await served.close().catch(() => {});
  });
  const shown = await watchOverlay(page);
  await page.goto(served.origin + path);
  const sessions = () => storedSessions(running, served.origin);
  const runs = async () =>
    (await sessions()).flatMap((session) => session.runs).sort((a, b) => a.startedAt - b.startedAt);
  return {
    page,
    sessions,
    states: () => statesOf(shown),
    shows: (state: string) => expect.poll(() => overlayNow(page)).toBe(state),
    /** The stored runs, once their outcomes are these. */
    async ended(...outcomes: string[]) {
      await expect.poll(async () => (await runs()).map(({ outcome }) => outcome)).toEqual(outcomes);
      return runs();
    },
  };
}
