// The extension, or the whole browser, goes away in the middle of a run.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Page } from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { built, launch, welcomeTab, type Running } from '../../support/browser.ts';
import { BROWSERS } from '../../support/each-browser.ts';
import { inside } from '../../support/inside.ts';
import { expectNotices, expectTexts, openPopup } from '../../support/popup.ts';
import { expectBadge, expectOverlay, expectRuns, LOST, openChat, RUNNING, WHOLE } from './chat.ts';
import { inExtension } from './inject.ts';

// A driver's add-on is temporary. These keep what an installed one would keep.
const prefs = {
  'extensions.webextensions.keepStorageOnUninstall': true,
  'extensions.webextensions.keepUuidOnUninstall': true,
};

describe.each(BROWSERS)('in %s', (name) => {
  let profile: string;
  let running: Running;
  let id: string;

  beforeAll(async () => {
    profile = await mkdtemp(path.join(tmpdir(), 'waitlight-profile-'));
    running = await launch({ name, profile, prefs });
    id = await inExtension(running, 'return chrome.runtime.id');
  });
  afterAll(async () => {
    await running?.close();
    await rm(profile, { recursive: true, force: true, maxRetries: 5 });
  });

  const overlaysIn = (page: Page) => page.$$eval('waitlight-overlay', ({ length }) => length);

  async function install() {
    await running.browser.installExtension(built(name));
    // That closed the tab which `inside` keeps for each `running`.
    running = { ...running };
  }

  test('after an update in mid-run the old overlay is gone, and the new one takes the run over', async () => {
    const { origin, page, errors, begin } = await openChat(running);
    const run = await begin();
    await expectRuns(running, origin).toEqual([RUNNING]);
    await page.$eval('waitlight-overlay', (old) => old.classList.add('old'));
    await install();
    await page.waitForSelector('waitlight-overlay:not(.old)');
    await expectOverlay(page).toBe('tool bash');
    await expectRuns(running, origin).toEqual([RUNNING]);
    await expectNotices(await openPopup(running, page)).toEqual(['reload']);

    run.call('grep');
    await expectRuns(running, origin).toEqual([`${RUNNING}, grep open`]);
    await expectBadge(running).toBe('…');
    run.succeed('bash');
    run.succeed('grep');
    run.finish();
    await expectOverlay(page).toBe('idle');
    await expectRuns(running, origin).toEqual([`${WHOLE}, grep ok`]);
    expect(await overlaysIn(page)).toBe(1);
    expect(errors).toEqual([]);
  });

  test('removing the extension in mid-run leaves nothing to see, and the page still streams', async () => {
    const { page, errors, begin } = await openChat(running);
    const run = await begin();
    const isDrawn = () =>
      page.evaluate(() => {
        const drawn = document.querySelector('waitlight-overlay')?.shadowRoot!.querySelectorAll('div *') ?? [];
        return [...drawn].some((each) => each.checkVisibility({ visibilityProperty: true }));
      });
    await expect.poll(isDrawn).toBe(true);
    await running.browser.uninstallExtension(id);
    await expect.poll(isDrawn).toBe(false);
    run.finish();
    await expect.poll(() => page.evaluate(() => performance.getEntriesByName(`${origin}/api/chat`).length)).toBe(1);
    expect(errors).toEqual([]);
  });

  test('a tab that was open at install is told to reload, and its next run is recorded even so', async () => {
    const { puppet, origin, page, errors, play } = await openChat(running);
    const unseen = await puppet.prompt(page);
    await install();
    await (await welcomeTab(running.browser))?.close();
    await inside(running);
    await expect
      .poll(() => page.evaluate(`dispatchEvent(new Event('waitlight:probe', { cancelable: true }))`))
      .toBe(false);
    unseen.call('bash');
    const popup = await openPopup(running, page);
    await expectNotices(popup).toEqual(['reload']);
    await expectOverlay(page).toBe('none');
    unseen.finish();

    await play();
    await expectRuns(running, origin).toEqual([WHOLE]);
    await expectNotices(popup).toEqual([]);
    expect(await overlaysIn(page)).toBe(1);
    expect(errors).toEqual([]);
  });

  test('a browser that is killed keeps all that was written, and no run is running when it starts', async () => {
    const { origin, begin, play } = await openChat(running);
    await play();
    await begin();
    await expectRuns(running, origin).toEqual([WHOLE, RUNNING]);
    const browser = running.browser.process()!;
    // The launcher makes the browser lead a process group, so this takes its tabs and its storage service with it.
    process.kill(...((process.platform === 'win32' ? [browser.pid!] : [-browser.pid!, 'SIGKILL']) as [number]));
    await once(browser, 'exit');
    // The driver then takes its preferences out of Firefox's profile, which must not cross the next launch.
    await expect.poll(() => existsSync(path.join(profile, 'user.js'))).toBe(false);

    running = await launch({ name, profile, prefs });
    await expectRuns(running, origin).toEqual([WHOLE, LOST]);
    await expectBadge(running).toBe('');
    await expectTexts(await openPopup(running), '.run header .outcome').toEqual(['End not seen', 'Completed']);
  });
});
