import { afterAll, beforeAll, describe } from 'vitest';
import { findBrowser, launch, type BrowserName, type Launch, type Running } from './browser.ts';
import { inside } from './inside.ts';

/** Chromium, and Firefox where it is installed. `BROWSERS=firefox` picks one. */
export const BROWSERS = (['chromium', 'firefox'] as BrowserName[]).filter(
  (name) => (process.env.BROWSERS?.includes(name) ?? true) && (name === 'chromium' || findBrowser(name)),
);

/** Declares a suite for each browser. `running` is that browser with the built extension, once the tests begin. */
export function inEachBrowser(
  suite: (running: Running) => void,
  options: Launch | ((name: BrowserName) => Launch) = {},
): void {
  const only = typeof options === 'function' ? undefined : options.name;
  describe.each(BROWSERS.filter((name) => name === (only ?? name)))('in %s', (name) => {
    const running = { name } as Running;
    beforeAll(async () => {
      const own = typeof options === 'function' ? options(name) : options;
      await inside(Object.assign(running, await launch({ ...own, name })));
    });
    afterAll(() => running.close?.());
    suite(running);
  });
}
