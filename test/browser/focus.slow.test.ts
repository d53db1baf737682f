// What only a headed browser under a window manager can show: window focus, the toolbar's popup, the tab strip and
// the keyboard shortcut.
import type { Frame, Page } from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { LOOKS } from '../../lib/background/alerts/looks.ts';
import type { Running } from '../support/browser.ts';
import { HAS_DESKTOP, startDesktop, type Desktop } from '../support/desktop.ts';
import { BROWSERS } from '../support/each-browser.ts';
import { changeSettings, inside } from '../support/inside.ts';
import { launchNotifying } from '../support/notifications.ts';
import { expectTexts, openPopup, openToolbarPopup, press } from '../support/popup.ts';
import { startPuppet, type Puppet } from '../support/puppet.ts';
import { serve } from '../support/server.ts';

describe.runIf(HAS_DESKTOP).each(BROWSERS)('on a desktop, in %s', (name) => {
  let desktop: Desktop;
  let running: Running;
  let home: Page;
  let puppet: Puppet;
  /** As the window manager knows it. */
  let mainWindow: string;

  beforeAll(async () => {
    [desktop, puppet] = await Promise.all([startDesktop(), startPuppet()]);
    const prefs = {
      // Under a driver, Firefox pretends that its window always has the focus.
      'focusmanager.testmode': false,
      // It also hides a tab as soon as it is left. A user's takes 300 ms, and a slow machine needs more to show that.
      'browser.tabs.remote.unloadDelayMs': 1000,
    };
    running = await launchNotifying({ name, headless: false, prefs });
    home = await inside(running);
    await changeSettings(running, { notifyFailed: true });
    // This fails until the window manager has given the window the focus.
    mainWindow = await vi.waitFor(() => desktop.xdotool('getactivewindow'), { timeout: 20_000 });
  });
  afterAll(async () => {
    await running?.close();
    await puppet?.close();
    desktop?.close();
  });

  const expectBadge = () => expect.poll(() => home.evaluate('chrome.action.getBadgeText({})'));
  const notified = () => home.evaluate('chrome.notifications.getAll().then(Object.keys)');
  const hasFocus = (page: Page) => expect.poll(() => page.evaluate(() => document.hasFocus()));
  const comeBack = () => desktop.xdotool('windowactivate', '--sync', mainWindow);

  async function visit(url = puppet.origin) {
    const page = await running.browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(url);
    await comeBack();
    await desktop.xdotool('mousemove', '--window', mainWindow, 300, 400, 'click', 1);
    await hasFocus(page).toBe(true);
    return page;
  }

  async function begin(page: Page | Frame, id: string) {
    const run = await puppet.prompt(page, id);
    run.reason();
    await expectBadge().toBe('…');
    return run;
  }

  const AWAY_FROM_THE_PAGE = {
    'the address bar': () => desktop.xdotool('key', 'ctrl+l'),
    'the find bar': () => desktop.xdotool('key', 'ctrl+f'),
    'the toolbar’s popup': async () => {
      // A popup that showed the session would mark it as seen by itself.
      await home.evaluate(`chrome.action.setPopup({ popup: '/licences.txt' })`);
      onTestFinished(() => home.evaluate(`chrome.action.setPopup({ popup: '/popup.html' })`) as Promise<void>);
      await home.evaluate('void chrome.action.openPopup()');
    },
  };

  test.each(Object.entries(AWAY_FROM_THE_PAGE))('a session is in view while %s has the focus', async (id, focus) => {
    const page = await visit();
    const run = await begin(page, id.replaceAll(/\W/g, '-'));
    await focus();
    await hasFocus(page).toBe(false);
    run.finish('error');
    await expectBadge().toBe('');
    expect(await notified()).toEqual([]);
    await desktop.xdotool('key', 'Escape');
  });

  test.runIf(name === 'chromium')('a session is in view while the Extensions menu is open', async () => {
    const page = await visit();
    const run = await begin(page, 'menu');
    await desktop.xdotool(
      'mousemove',
      '--window',
      mainWindow,
      (await page.evaluate(() => outerWidth)) - 117,
      62,
      'click',
      1,
    );
    await expect
      .poll(() => home.evaluate('chrome.windows.getLastFocused().then(({ focused }) => focused)'))
      .toBe(false);
    run.finish('error');
    await expectBadge().toBe('');
    expect(await notified()).toEqual([]);
    await desktop.xdotool('key', 'Escape');
  });

  const AWAY_FROM_THE_WINDOW = {
    'another window': async () => {
      const id = await home.evaluate(`chrome.windows.create({ width: 500, height: 300 }).then(({ id }) => id)`);
      onTestFinished(() => home.evaluate(`chrome.windows.remove(${id})`) as Promise<void>);
    },
    'another program': async () => void onTestFinished(await desktop.openProgram()),
  };

  test.each(Object.entries(AWAY_FROM_THE_WINDOW))('a framed chat is out of view from %s', async (id, leave) => {
    const host = await serve({ '*': `<iframe src="${puppet.origin}" height="150"></iframe>` });
    onTestFinished(host.close);
    const page = await visit(host.origin);
    const run = await begin(page.frames()[1]!, id.replaceAll(/\W/g, '-'));
    await leave();
    await hasFocus(page).toBe(false);
    expect(await page.evaluate(() => document.visibilityState)).toBe('visible');
    run.finish('error');
    await expectBadge().toBe('!');
    await expect.poll(notified).toHaveLength(1);
    await comeBack();
    await expectBadge().toBe('');
    await expect.poll(notified).toEqual([]);
  });

  test('the shortcut goes to the agent that has waited longest, and then to the next', async () => {
    const pages = [await visit(), await visit(), await visit()];
    for (const [count, index] of [1, 0].entries()) {
      const run = await puppet.prompt(pages[index]!, `asks-${index}`);
      run.call('bash');
      run.ask('bash');
      await expectBadge().toBe(count ? '2?' : '?');
    }
    for (const index of [1, 0, 1]) {
      await desktop.xdotool('key', 'alt+shift+j');
      await expect.poll(() => pages[index]!.evaluate(() => document.visibilityState)).toBe('visible');
    }
  });

  test('the side panel stays beside the page, and goes to the session that is clicked', async () => {
    const [asking, working] = [await visit(), await visit()];
    await asking.evaluate(() => void (document.title = 'Fix the build'));
    await working.evaluate(() => void (document.title = 'Write the notes'));
    const run = await puppet.prompt(asking, 'fix');
    (await puppet.prompt(working, 'notes')).reason();
    run.call('bash');
    run.ask('bash');
    await expectBadge().toBe('?');
    // Firefox's driver cannot reach the toolbar's popup.
    const popup = await (name === 'chromium' ? openToolbarPopup : openPopup)(running, working);
    await expectTexts(popup, '.session h2').toEqual(['Fix the build']);
    await press(popup, 'Open the side panel').catch(() => {});

    const panel = `chrome.extension.getViews().find(({ location }) => location.pathname === '/sidepanel.html')`;
    const expectRows = () =>
      expect.poll(() =>
        home.evaluate(
          `[...(${panel}?.document.querySelectorAll('.live :is(.name, .doing)') ?? [])].map((each) => each.textContent)`,
        ),
      );
    await expectRows().toEqual([
      'Fix the build',
      'Needs you: bash',
      'Write the notes',
      expect.stringMatching(/^Reasoning/),
    ]);
    await home.evaluate(`${panel}.document.querySelector('.live button').click()`);
    await expect.poll(() => asking.evaluate(() => document.visibilityState)).toBe('visible');
    run.answer('bash', true);
    await expectRows().toContainEqual(expect.stringMatching(/^Running tool: bash/));

    // The panel keeps the focus that the click gave it, and still shows that session.
    await home.evaluate(`${panel}.document.hasFocus = () => true, 0`);
    await working.bringToFront();
    run.finish('error');
    await expectRows().toContainEqual(expect.stringMatching(/^Failed/));
    await expect.poll(notified).toHaveLength(1);
    await expect.poll(() => home.evaluate(`${panel}.document.querySelectorAll('.unseen-mark').length`)).toBe(1);
    await home.evaluate(`${panel}.close()`);
    await expectBadge().toBe('!');
  });

  const [ORANGE, LIME] = ['#ff8800', '#88ee00'];
  const square = (colour: string) =>
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path d="M0 0h16v16H0z" fill="${colour}"/></svg>`;

  /** The sites' and the marks' colours that are in the tab strip, left of the toolbar's own buttons. */
  async function coloursOfTabs() {
    const { data } = await desktop.screenshot('700x100+0+0');
    const pixels = data.toString('hex').match(/.{8}/g)!;
    const colours = {
      ORANGE,
      LIME,
      ...Object.fromEntries(Object.entries(LOOKS).map(([look, { colour }]) => [look, colour])),
    };
    const isShown = ([, colour]: string[]) => pixels.filter((pixel) => `#${pixel}`.startsWith(colour!)).length > 12;
    return Object.entries(colours)
      .filter(isShown)
      .map(([label]) => label);
  }
  const expectTabs = (...colours: string[]) => expect.poll(coloursOfTabs, { interval: 200 }).toEqual(colours);

  async function visitSite(head: string) {
    const requests: string[] = [];
    const site = await startPuppet(`<!doctype html><title>Chat</title>${head}`, {
      '/orange.svg': (_, response) => response.writeHead(200, SVG).end(square(ORANGE)),
      '/lime.svg': (_, response) => response.writeHead(200, SVG).end(square(LIME)),
      '/favicon.ico': (_, response) => response.writeHead(404).end(),
    });
    onTestFinished(site.close);
    site.server.on('request', ({ url }) => requests.push(url!));
    const page = await visit(site.origin);
    const run = await site.prompt(page);
    return { page, run, requests, head: () => page.evaluate(() => document.head.innerHTML) };
  }
  const SVG = { 'content-type': 'image/svg+xml', 'cache-control': 'no-store' };

  test('a hidden tab’s icon is marked with no request, and follows the site’s own changes', async () => {
    const { page, run, requests, head } = await visitSite('<link rel="icon" sizes="any" href="/orange.svg">');
    await expectTabs('ORANGE');
    const [before, requestsBefore] = [await head(), [...requests]];
    run.call('bash');
    await home.bringToFront();
    await expectTabs('ORANGE', 'working');
    run.ask('bash');
    await expectTabs('ORANGE', 'needsYou');
    expect(requests).toEqual(requestsBefore);
    await page.bringToFront();
    await expectTabs('ORANGE');
    expect(await head()).toBe(before);

    await home.bringToFront();
    await expectTabs('ORANGE', 'needsYou');
    await page.$eval('link', (link) => void (link.href = '/lime.svg'));
    await expectTabs('LIME', 'needsYou');
    run.answer('bash', true);
    run.finish('error');
    await expectTabs('LIME', 'failed');
    await changeSettings(running, { markTabs: false });
    onTestFinished(() => changeSettings(running, { markTabs: true }));
    await expectTabs('LIME');
    expect(await head()).toBe(before.replace('orange', 'lime'));
  });

  test('a tab with no icon is marked until it is seen, through a reload', async () => {
    const { page, run, head } = await visitSite('');
    const before = await head();
    run.write();
    await home.bringToFront();
    await expectTabs('working');
    run.finish();
    await expectTabs('finished');
    await page.reload();
    await expect.poll(head).not.toBe(before);
    await expectTabs('finished');
    await page.bringToFront();
    await expectTabs();
    await expect.poll(head).toBe(before);
  });

  test('a page whose policy forbids the mark is asked once, and left as it was', async () => {
    const { page, run, head } = await visitSite(`<meta http-equiv="content-security-policy" content="img-src 'self'">`);
    await page.evaluate(`self.refusals = 0; addEventListener('securitypolicyviolation', () => self.refusals++)`);
    const before = await head();
    run.write();
    await home.bringToFront();
    await expect.poll(() => page.evaluate('self.refusals')).toBe(1);
    run.finish();
    await expectBadge().toBe('✓');
    await expect.poll(head).toBe(before);
    await page.bringToFront();
    await expectBadge().toBe('');
    expect(await page.evaluate('self.refusals')).toBe(1);
  });
});
