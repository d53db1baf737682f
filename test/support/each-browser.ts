import { afterAll, beforeAll, describe } from 'vitest';
import { findBrowser, launch, type BrowserName, type Launch, type Running } from './browser.ts';
import { inside } from './inside.ts';

/** Chromium, and Firefox where it is installed. `BROWSERS=firefox` picks one. */
export const BROWSERS = (['chromium', 'firefox'] as BrowserName[]).filter(
  (name) => (process.env.BROWSERS?.includes(name) ?? true) && (name === 'chromium' || findBrowser(name)),
);

/** Declares a suite for each browser. `running` is that browser with the built extension, once the tests begin. */
export function inEachBrowser(suite: (running: Running) => void, options: Launch = {}): void {
  describe.each(BROWSERS.filter((name) => name === (options.name ?? name)))('in %s', (name) => {
    const running = { name } as Running;
    beforeAll(async () => {
      await inside(Object.assign(running, await launch({ ...options, name })));
    });
    afterAll(() => running.close?.());
    suite(running);
  });
}
