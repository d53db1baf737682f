import { afterAll, beforeAll, describe } from 'vitest';
import { launch, type BrowserName, type Launch, type Running } from './browser.ts';
import { inside } from './inside.ts';

const { BROWSERS: named = process.env.ALL ? 'chromium,firefox' : 'chromium' } = process.env;

/** Chromium, and with `ALL=1` Firefox too. `BROWSERS=firefox` picks one. */
export const BROWSERS = (['chromium', 'firefox'] as BrowserName[]).filter((name) => named.includes(name));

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
