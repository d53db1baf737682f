// What only a headed browser under a window manager can show: which window has the focus, and the toolbar's real popup.
import type { Frame, Page } from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Running } from '../support/browser.ts';
import { HAS_DESKTOP, startDesktop, type Desktop } from '../support/desktop.ts';
import { BROWSERS } from '../support/each-browser.ts';
import { changeSettings, inside } from '../support/inside.ts';
import { launchNotifying } from '../support/notifications.ts';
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
    // Under a driver, Firefox pretends that its window always has the focus.
    running = await launchNotifying({ name, headless: false, prefs: { 'focusmanager.testmode': false } });
    home = await inside(running);
    await changeSettings(running, { notifyFailed: true });
    mainWindow = await desktop.xdotool('getactivewindow');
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
});
