import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Page } from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { built, launch, type Running } from '../support/browser.ts';
import { BROWSERS } from '../support/each-browser.ts';
import { inside, storedSessions } from '../support/inside.ts';
import { overlayNow } from '../support/overlay.ts';
import { expectFocusInView, expectNotices, expectTexts, openPopup, openToolbarPopup, press } from '../support/popup.ts';
import { startPuppet, type Puppet } from '../support/puppet.ts';
import { serve, type Served } from '../support/server.ts';

// Each test goes on from the one before it, in one profile.
describe.each(BROWSERS)('in %s', (name) => {
  let running: Running;
  let profile: string;
  let puppet: Puppet;
  let host: Served;
  /** The puppet again, under names that are not local. */
  const site = (label: string) => puppet.origin.replace('127.0.0.1', `${label}.test`);
  const patternOf = (origin: string) => `${name === 'firefox' ? origin.replace(/:\d+$/, '') : origin}/*`;

  /** The extension's own origin. */
  let home: string;

  async function start({ isInstalled = false } = {}) {
    running = await launch({
      name,
      profile,
      ...(isInstalled && { extension: false }),
      args:
        name === 'chromium'
          ? [`--host-resolver-rules=MAP nas.test ${new URL(puppet.origin).host}, MAP *.test 127.0.0.1`]
          : [],
      prefs: {
        'network.dns.localDomains': 'chat.test,other.test',
        'extensions.webextOptionalPermissionPrompts': false,
        // A driver's add-on is temporary. These keep what an installed one would keep.
        'extensions.webextensions.keepStorageOnUninstall': true,
        'extensions.webextensions.keepUuidOnUninstall': true,
      },
    });
    if (isInstalled) {
      await running.browser.waitForTarget((target) => target.url() === `${home}background.js`);
      running.open = (file) => visit(home + file);
    }
    home = (await call(`chrome.runtime.getURL('')`)) as string;
  }
  async function visit(url: string) {
    const page = await running.browser.newPage();
    await page.goto(url);
    return page;
  }
  const call = async (code: string) => (await inside(running)).evaluate(`(async () => ${code})()`);
  const registered = () => call('(await chrome.scripting.getRegisteredContentScripts()).map((each) => each.matches)');
  const granted = () => call('(await chrome.permissions.getAll()).origins.filter((each) => each.includes(".test"))');

  /** Calls the API behind Chromium's page of extension settings. `id` there is the extension's. */
  async function manage(code: string) {
    const settings = await visit('chrome://extensions');
    await settings.evaluate(`{ const id = '${new URL(home).host}'; chrome.developerPrivate.${code} }`);
    await settings.close();
  }
  /** A request needs a click. */
  async function request(pattern: string) {
    const tab = await inside(running);
    await tab.bringToFront();
    await tab.evaluate(`void (onclick = () => chrome.permissions.request({ origins: ['${pattern}'] }))`);
    await tab.mouse.click(10, 10);
    await expect.poll(granted).toContain(pattern);
  }
  /** No driver can answer Chromium's prompt, but it asks nothing about a site that its settings page has allowed. */
  async function allowInAdvance(origin: string) {
    if (name === 'chromium') await manage(`addHostPermission(id, '${patternOf(origin)}')`);
  }
  async function expectRecorded(page: Page | ReturnType<Page['mainFrame']>, session: string) {
    const run = await puppet.prompt(page, session);
    run.call('bash');
    await expect.poll(() => overlayNow(page)).toBe('tool bash');
    run.succeed('bash');
    run.finish();
    const stored = async () =>
      (await storedSessions(running, new URL(page.url()).origin)).find(({ id }) => id === session);
    await expect.poll(stored).toMatchObject({ runs: [{ outcome: 'completed' }] });
  }
  const hasTap = (page: Page) =>
    page.evaluate(() => !dispatchEvent(new Event('waitlight:probe', { cancelable: true })));

  beforeAll(async () => {
    profile = await mkdtemp(path.join(tmpdir(), 'waitlight-profile-'));
    puppet = await startPuppet();
    host = await serve({ '*': `<title>Host</title><iframe src="${site('chat')}" width="600" height="400"></iframe>` });
    await start();
  });
  afterAll(async () => {
    await Promise.all([running?.close(), puppet.close(), host.close()]);
    await rm(profile, { recursive: true, force: true, maxRetries: 5 });
  });

  test('a chat in a frame from another site is turned on for that origin alone, in the open tab', async () => {
    await allowInAdvance(site('chat'));
    const other = await visit(site('other'));
    const page = await visit(host.origin);
    const popup = await openPopup(running, page);
    await expectNotices(popup).toEqual(['quiet', 'frame']);
    await press(popup, 'Turn on for this frame');
    await expectNotices(popup).toEqual(['reload']);
    expect(await granted()).toEqual([patternOf(site('chat'))]);

    const frame = page.frames()[1]!;
    await expect.poll(() => hasTap(frame as never)).toBe(true);
    await expectRecorded(frame, 'framed');
    await expectTexts(popup, '.run header .outcome').toEqual(['Completed']);
    expect(await hasTap(other)).toBe(false);
  });

  test('it stays on after an update, which reaches the tabs that are open', async () => {
    const page = await visit(site('chat'));
    await expectRecorded(page, 'before');
    await running.browser.installExtension(built(name));
    // The update closed the tab that `inside` keeps for each `running`.
    running = { ...running };
    await expect.poll(registered).toEqual([[patternOf(site('chat'))], [patternOf(site('chat'))]]);
    await expect.poll(() => overlayNow(page)).toBe('none');
    await expectNotices(await openPopup(running, page)).toEqual(['reload']);
    await expectRecorded(page, 'updated');
    expect(await page.$$('waitlight-overlay')).toHaveLength(1);
  });

  test('it stays on after a restart, and the popup opens on the site’s last session', async () => {
    if (name === 'chromium') {
      // Chromium forgets a driver's install, and its permissions, unless it has been reloaded as an unpacked extension.
      await manage('updateProfileConfiguration({ inDeveloperMode: true })');
      await manage('reload(id, { populateErrorForUnpacked: true })');
    }
    await running.close();
    await start({ isInstalled: name === 'chromium' });
    // Firefox's driver can only install a temporary add-on, whose permissions go with it. Our setting stays.
    if (name === 'firefox') await request(patternOf(site('chat')));
    expect(await granted()).toEqual([patternOf(site('chat'))]);
    await expect.poll(registered).toHaveLength(2);
    const page = await visit(site('chat'));
    const popup = await openPopup(running, page);
    await expectNotices(popup).toEqual(['quiet']);
    await expectTexts(popup, '.calls li code').toEqual(['bash']);
    await expectRecorded(page, 'restarted');
  });

  test('turning it off stops the open tab and gives the permission back', async () => {
    const page = await visit(site('chat'));
    await puppet.prompt(page, 'cut off');
    await expect.poll(() => overlayNow(page)).toBe('waiting');
    await press(await openPopup(running, page), 'Turn off for chat.test');
    await expect.poll(() => overlayNow(page)).toBe('none');
    await expect.poll(granted).toEqual([]);
    await expect.poll(registered).toEqual([]);
    expect(await hasTap(await visit(site('chat')))).toBe(false);
  });

  test.runIf(name === 'chromium')('the toolbar’s popup turns a site on, and revoking turns it off', async () => {
    await allowInAdvance(site('other'));
    const page = await visit(site('other'));
    const popup = await openToolbarPopup(running, page);
    await expectNotices(popup).toEqual(['off']);
    // As when the browser's prompt closes the popup: it never hears the answer.
    await popup.evaluate(`{
      const { request } = chrome.permissions;
      chrome.permissions.request = (wanted) => new Promise(() => request(wanted).then(() => close()));
    }`);
    await press(popup, 'Turn on for this site').catch(() => {});
    await expect.poll(registered).toHaveLength(2);
    await expect.poll(() => hasTap(page)).toBe(true);
    await expectRecorded(page, 'toolbar');

    await call(`chrome.permissions.remove({ origins: ['${patternOf(site('other'))}'] })`);
    await expect.poll(registered).toEqual([]);
    await expect
      .poll(() => call('chrome.storage.local.get()'))
      .toMatchObject({ sites: { [site('other')]: { on: false } } });
  });

  describe.runIf(name === 'chromium')('with two ports of one host', () => {
    const [plain, other] = ['http://nas.test', 'http://nas.test:8080'];
    let options: Page;
    async function add(origin: string) {
      await options.bringToFront();
      await options.type('#sites input', `${origin}\n`);
      await expect.poll(isOn(origin)).toBe(true);
    }
    const isOn = (origin: string) => async () => ((await call('chrome.storage.local.get()')) as any).sites[origin]?.on;
    const toggle = (origin: string) =>
      options.bringToFront().then(() => options.click(`[aria-label="${origin}"] [role=switch]`));

    test('the default port is turned on and off by itself', async () => {
      for (const origin of [`${plain}:80`, other]) await allowInAdvance(origin);
      options = await running.open('options.html');
      await options.waitForSelector('#sites input');
      await add(plain);
      await expect.poll(async () => hasTap(await visit(plain))).toBe(true);
      expect(await hasTap(await visit(other))).toBe(false);

      await add(other);
      await toggle(plain);
      await expect.poll(granted).toEqual([`${other}/*`]);
      await expect.poll(registered).toEqual([[`${other}/*`], [`${other}/*`]]);
      await expectRecorded(await visit(other), 'neighbour');
      expect(await hasTap(await visit(plain))).toBe(false);
    });

    test('site access "On click" and back turns on what was on, and nothing else', async () => {
      const page = await visit(other);
      await puppet.prompt(page, 'withheld');
      await expect.poll(() => overlayNow(page)).toBe('waiting');
      await manage(`updateExtensionConfiguration({ extensionId: id, hostAccess: 'ON_CLICK' })`);
      await expect.poll(() => overlayNow(page)).toBe('none');
      await expect.poll(registered).toEqual([]);
      await manage(`updateExtensionConfiguration({ extensionId: id, hostAccess: 'ON_ALL_SITES' })`);
      await expect.poll(registered).toEqual([[`${other}/*`], [`${other}/*`]]);
      await expectRecorded(await visit(other), 'back');
      expect(await isOn(plain)()).toBe(false);
    });

    test('access to every port, as version 0.1 asked for, goes with the last site that needs it', async () => {
      await allowInAdvance(plain);
      await request(`${plain}/*`);
      await toggle(plain);
      await expect.poll(isOn(plain)).toBe(true);
      await toggle(other);
      await expect.poll(registered).toEqual([[`${plain}:80/*`], [`${plain}:80/*`]]);
      expect(await hasTap(await visit(other))).toBe(false);
      await toggle(plain);
      await expect.poll(granted).toEqual([]);
    });
  });

  test('one local port can be turned off and on again, while another stays on', async () => {
    const [neighbour, page] = [await visit(host.origin), await visit(puppet.origin)];
    const popup = await openPopup(running, page);
    await press(popup, 'Turn off for 127.0.0.1');
    await expectNotices(popup).toEqual(['off']);
    await expectFocusInView(popup);
    (await puppet.prompt(page, 'unseen')).finish();
    await expectNotices(await openPopup(running, neighbour)).toContain('quiet');

    const again = await openPopup(running, page);
    await press(again, 'Turn on for this site');
    await expectNotices(again).toEqual(['reload']);
    await expectFocusInView(again);
    await press(again, 'Reload tab');
    await expectNotices(again).toEqual(['quiet']);
    await expectRecorded(page, 'seen');
    expect((await storedSessions(running, puppet.origin)).map(({ id }) => id)).toEqual(['seen']);
  });
});
