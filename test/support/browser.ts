import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import puppeteer, { type Browser, type Page } from 'puppeteer-core';
import { findBrowser, type BrowserName } from '../../scripts/find-browser.ts';

export { findBrowser, type BrowserName };

const ROOT = path.resolve(import.meta.dirname, '../..');
const FIREFOX_UUID = '7a1f3c52-6a0e-4c55-9d3b-0b6f6f1d2e11';

const THROTTLING = {
  droppedArgs: [
    '--disable-background-timer-throttling',
    '--disable-backgrounding-occluded-windows',
    '--disable-renderer-backgrounding',
  ],
  args: ['--enable-features=IntensiveWakeUpThrottling:grace_period_seconds/5'],
  prefs: {
    'dom.min_background_timeout_value': 1000,
    'dom.min_background_timeout_value_without_budget_throttling': 1000,
    'dom.timeout.enable_budget_timer_throttling': true,
    'dom.timeout.throttling_delay': 5000,
  },
};

export interface Launch {
  name?: BrowserName;
  /** The unpacked extension's folder, or `false` for a browser without it. */
  extension?: string | false;
  /** Chromium's id for an extension that the profile already has. */
  id?: string;
  /** A profile folder to keep between launches. */
  profile?: string;
  headless?: boolean;
  args?: string[];
  /** Firefox's preferences. */
  prefs?: Record<string, unknown>;
  /** Leaves open the tab that installing opens. */
  keepWelcome?: boolean;
  /** Slows hidden tabs as a user's browser does, which drivers turn off. The slowest stage comes within seconds. */
  throttled?: boolean;
}

export interface Running {
  name: BrowserName;
  browser: Browser;
  /** Opens one of the extension's own pages, such as `popup.html`, in a tab. */
  open(page: string): Promise<Page>;
  close(): Promise<void>;
}

export const built = (name: BrowserName) =>
  path.join(ROOT, '.output', name === 'firefox' ? 'firefox-mv3' : 'chrome-mv3');

/** The tab that installing opens. It takes the focus whenever it comes, so tests begin after it. An update opens none. */
export async function welcomeTab(browser: Browser, waitMs = 20_000): Promise<Page | undefined> {
  const deadline = Date.now() + waitMs;
  do {
    for (const page of await browser.pages()) {
      // Firefox does not tell a driver the address of an extension's page.
      if ((await page.evaluate('location.pathname').catch(() => '')) === '/welcome.html') return page;
    }
    await setTimeout(50);
  } while (Date.now() < deadline);
  return undefined;
}

/** Puts a new tab in front of `page`, and returns the way to show it again. */
export async function hide(page: Page): Promise<() => Promise<void>> {
  const cover = await page.browser().newPage();
  await cover.bringToFront();
  // A hidden page has no animation frames, and slow timers, so it cannot do the polling itself.
  const until = async (isHidden: boolean) => {
    while ((await page.evaluate('document.hidden')) !== isHidden) await setTimeout(20);
  };
  await until(true);
  return async () => {
    await cover.close();
    await page.bringToFront();
    await until(false);
  };
}

export async function launch(options: Launch = {}): Promise<Running> {
  const { name = 'chromium', extension = built(name), profile, headless = true, args = [] } = options;
  const throttling = options.throttled ? THROTTLING : undefined;
  const common = {
    executablePath: findBrowser(name),
    headless,
    userDataDir: profile,
    ...(!headless && { defaultViewport: null }),
  };
  const browser = await puppeteer.launch(
    name === 'firefox'
      ? {
          ...common,
          browser: 'firefox',
          // Firefox lets a driver open an extension's pages only with this flag.
          args: ['--remote-allow-system-access', ...args],
          extraPrefsFirefox: {
            'extensions.webextensions.uuids': JSON.stringify({ 'waitlight@waitlight.invalid': FIREFOX_UUID }),
            ...throttling?.prefs,
            ...options.prefs,
          },
        }
      : {
          ...common,
          pipe: true,
          enableExtensions: true,
          // That switch also turns off the extensions that a profile lists.
          ignoreDefaultArgs: [...(throttling?.droppedArgs ?? []), ...(options.id ? ['--disable-default-apps'] : [])],
          args: [
            '--disable-quic',
            '--no-first-run',
            '--disable-background-networking',
            '--disable-component-update',
            '--disable-sync',
            ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
            ...(throttling?.args ?? []),
            ...args,
          ],
        },
  );
  const id = extension ? (await browser.installExtension(extension)).id : options.id;
  if (extension && !options.keepWelcome) await (await welcomeTab(browser))?.close();
  const base = name === 'firefox' ? `moz-extension://${FIREFOX_UUID}/` : `chrome-extension://${id}/`;
  return {
    name,
    browser,
    async open(file) {
      const page = await browser.newPage();
      // Firefox loads an extension page but never reports the navigation as done.
      if (name === 'firefox') {
        await page.goto(base + file, { timeout: 300 }).catch(() => {});
        const isLoaded = `location.protocol === 'moz-extension:' && document.readyState === 'complete'`;
        const deadline = Date.now() + 60_000;
        // A script fails if the page that it was sent to is being replaced.
        while (!(await page.evaluate(isLoaded).catch(() => false))) {
          if (Date.now() > deadline) throw new Error(`${file} did not load.`);
          await setTimeout(20);
        }
      } else await page.goto(base + file);
      return page;
    },
    close: () => browser.close(),
  };
}
