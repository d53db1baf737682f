import type { Page, Target } from 'puppeteer-core';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { REMINDER_MS } from '../../lib/background/alerts/rules.ts';
import type { Running } from '../support/browser.ts';
import { BROWSERS } from '../support/each-browser.ts';
import { changeSettings, everythingStored, inside, storedSessions } from '../support/inside.ts';
import { launchNotifying } from '../support/notifications.ts';
import { startPuppet, type Puppet } from '../support/puppet.ts';
import { forge } from './faults/chat.ts';
import { crashTab, freezeTab, stopBackground } from './faults/inject.ts';

declare const chrome: any;

describe.each(BROWSERS)('in %s', (name) => {
  let running: Running;
  let home: Page;
  let puppet: Puppet;
  let pages: Page[];

  beforeAll(async () => {
    running = await launchNotifying({ name });
    home = await inside(running);
  });
  afterAll(() => running?.close());
  beforeEach(async () => {
    puppet = await startPuppet();
    pages = [];
    await home.evaluate(() => chrome.storage.local.clear());
  });
  afterEach(async () => {
    for (const page of pages) await page.close();
    await puppet.close();
    await shows('');
  });

  const badge = () => home.evaluate(() => chrome.action.getBadgeText({}));
  const shows = (text: string) => expect.poll(badge).toBe(text);
  const tooltip = () => home.evaluate(() => chrome.action.getTitle({}));
  const alarms = () => home.evaluate(async () => (await chrome.alarms.getAll()).map(({ name }: any) => name).sort());
  const notifications = () => home.evaluate(async () => Object.keys(await chrome.notifications.getAll()));
  const notified = async () => (await notifications()).map((id) => id.replace(/^[-\da-f]{36} /, ''));
  const dismiss = async () => home.evaluate((id) => chrome.notifications.clear(id), (await notifications())[0]);
  const stored = () => home.evaluate(() => chrome.storage.session.get());
  const reason = async (id: string) => (await stored()).alerts[`${puppet.origin} ${id}`]?.told;

  /** Starts a run in a new tab, and looks away from it. */
  async function begin(id: string) {
    const page = await running.browser.newPage();
    pages.push(page);
    await page.goto(puppet.origin);
    const run = await puppet.prompt(page, id);
    run.reason();
    await expect.poll(async () => JSON.stringify(await stored())).toContain(`${puppet.origin} ${id}`);
    await home.bringToFront();
    return { page, ...run };
  }

  async function worker() {
    return running.browser.waitForTarget((target) => target.type() === 'service_worker');
  }

  test('the toolbar shows the most urgent state of all tabs, until each is seen', async () => {
    const [first, second, third] = [await begin('a'), await begin('b'), await begin('c')];
    await shows('3…');
    expect(await alarms()).toEqual(['pulse', 'retention']);
    first.finish();
    await shows('✓');
    second.finish('error');
    await shows('!');
    third.call('bash');
    third.ask('bash');
    await shows('?');
    expect(await tooltip()).toBe('Waitlight\nNeeds you: 1\nFailed: 1\nFinished, not yet seen: 1');
    expect(await third.page.title()).toBe('Puppet chat');
    expect(await notified()).toEqual([]);

    await pages.pop()!.close();
    await shows('!');
    await second.page.bringToFront();
    await shows('✓');
    await first.page.bringToFront();
    await shows('');
    expect([await tooltip(), await alarms()]).toEqual(['Waitlight', ['retention']]);
  });

  test('an unseen ending outlasts a reload, until it is seen or its tab leaves the site', async () => {
    await changeSettings(running, { notifyFailed: true });
    const [failed, finished] = [await begin('failed'), await begin('finished')];
    failed.finish('error');
    finished.finish();
    await expect.poll(tooltip).toBe('Waitlight\nFailed: 1\nFinished, not yet seen: 1');
    for (const { page } of [failed, finished]) await page.reload();
    await expect.poll(async () => Object.keys(await stored()).filter((key) => key.startsWith('frame '))).toEqual([]);
    expect(await reason('failed')).toBe('failed');
    await failed.page.goto('about:blank');
    await shows('✓');
    await expect.poll(notified).toEqual([]);
    await home.evaluate(`store.command('visit', '${puppet.origin} finished')`);
    await shows('');
    await expect.poll(() => finished.page.evaluate(() => document.hidden)).toBe(false);
  });

  test('a tab cannot be discarded while it has a run, and is then as it was', async () => {
    const tabs = `chrome.tabs.query({}).then((all) => all.filter(({ url }) => url?.startsWith('${puppet.origin}')))`;
    const discardable = () =>
      expect.poll(() => home.evaluate(`${tabs}.then((all) => all.map((tab) => tab.autoDiscardable))`));
    const run = await begin('awake');
    await discardable().toEqual([false]);
    run.finish();
    await discardable().toEqual([true]);

    await home.evaluate(`${tabs}.then(([{ id }]) => chrome.tabs.update(id, { autoDiscardable: false }))`);
    const [next, other] = [await puppet.prompt(run.page, 'awake'), await begin('other')];
    next.reason();
    await shows('2…');
    next.finish('error');
    await shows('!');
    other.finish();
    await discardable().toEqual([false, true]);
  });

  test.runIf(name === 'chromium')('Chrome has a reason not to freeze a tab, only while that has a run', async () => {
    const discards = await running.browser.newPage();
    pages.push(discards);
    await discards.goto('chrome://chrome-urls');
    // This allows the browser's debugging pages.
    await discards.locator('>>> cr-button').click();
    await expect
      .poll(async () => (await discards.goto('chrome://discards'), discards.url()))
      .toBe('chrome://discards/');
    const list = await discards.waitForSelector('>>> discards-tab');
    const reasons = () => expect.poll(() => list!.evaluate(({ tabInfos_ }: any) => JSON.stringify(tabInfos_)));
    const run = await begin('thawed');
    await reasons().toContain('WebRTC');
    run.finish();
    await reasons().not.toContain('WebRTC');
  });

  test('a title is stored only while the user wants that', async () => {
    const run = await begin('titled');
    run.finish();
    await shows('✓');
    expect(await everythingStored(running)).not.toContain('Puppet chat');
    await changeSettings(running, { rememberTitles: true });
    const title = async () => (await storedSessions(running, puppet.origin))[0]!.title;
    await expect.poll(title).toBe('Puppet chat');
    await run.page.evaluate(() => void (document.title = 'Named later'));
    await expect.poll(title).toBe('Named later');
    await changeSettings(running, { rememberTitles: false });
    await expect.poll(title).toBeUndefined();
    await pages.pop()!.close();
    await shows('');
    await changeSettings(running, { rememberTitles: true });
    await expect.poll(title).toBe('Named later');
  });

  /** With no window manager, a notification that Firefox draws takes the focus as it comes up, whenever that is. */
  const withdrawnOnSeeing = (page: Page) => expect.poll(() => page.bringToFront().then(notified)).toEqual([]);

  test('silence and a long run are told, and seeing the session withdraws that', async () => {
    const run = await begin('slow');
    await changeSettings(running, { notifyQuiet: true, quietSeconds: 1, notifyFinished: true, longRunSeconds: 1 });
    await expect.poll(() => reason('slow')).toBe('quiet');
    await expect.poll(notified).toEqual([`${puppet.origin} slow`]);
    run.finish();
    await expect.poll(() => reason('slow')).toBe('finished');
    await expect.poll(notified).toEqual([`${puppet.origin} slow`]);
    await withdrawnOnSeeing(run.page);
  });

  test('a notification takes the place of its session’s last one, under a new id', async () => {
    await changeSettings(running, { notifyFailed: true, notifyFinished: true, longRunSeconds: 0 });
    const { page, finish } = await begin('twice');
    finish('error');
    await expect.poll(notified).toHaveLength(1);
    const [first] = await notifications();
    (await puppet.prompt(page, 'twice')).finish();
    await expect.poll(notifications).toEqual([expect.not.stringContaining(first!)]);
    await withdrawnOnSeeing(page);
  });

  test('an agent that dies is told of, until its page goes', async () => {
    await changeSettings(running, { notifyFailed: true });
    const run = await begin('dying');
    run.die();
    await shows('!');
    expect(await tooltip()).toBe('Waitlight\nLost in mid-run: 1');
    await expect.poll(notified).toEqual([`${puppet.origin} dying`]);
    await run.page.evaluate(() => void (location.href = 'about:blank'));
    await expect.poll(notified).toEqual([]);
    await shows('');
  });

  test('a failure is told though a queued run has finished since', async () => {
    await changeSettings(running, { notifyFailed: true });
    const { page, finish } = await begin('first');
    const signals = [{ type: 'start' }, { type: 'end', ending: 'failed' }, { type: 'start' }];
    await forge(page, [...signals, { type: 'end', ending: 'completed' }]);
    finish();
    await shows('!');
    await expect.poll(notified).toHaveLength(1);
  });

  test('one switch on the welcome page turns notifications on, and sends a test', async () => {
    const welcome = await running.open('welcome.html');
    await welcome.locator('[role=switch]').click();
    await expect.poll(notified).toEqual(['test']);
    const on = { notifyNeedsYou: true, notifyFailed: true, notifyFinished: true, notifyQuiet: true };
    expect(await home.evaluate(() => chrome.storage.local.get())).toMatchObject(on);
    await dismiss();
    await welcome.close();
  });

  test('a notification goes when its site is turned off, even from a frozen tab', async () => {
    await changeSettings(running, { notifyNeedsYou: true });
    const run = await begin('asking');
    run.call('bash');
    run.ask('bash');
    await expect.poll(notified).toHaveLength(1);
    if (name === 'chromium') await freezeTab(run.page);
    await changeSettings(running, { sites: { [puppet.origin]: { on: false } } });
    await expect.poll(notified).toEqual([]);
    await shows('');
  });

  // Only Chromium's driver can reach the worker to click a notification. `faults/tabs.test.ts` has both faults in Firefox.
  describe.runIf(name === 'chromium')('with faults', () => {
    test('a stopped service worker still tells, tells once, and leads to the tab', async () => {
      await changeSettings(running, { notifyNeedsYou: true, notifyFailed: true });
      const run = await begin('asleep');
      const key = `${puppet.origin} asleep`;
      await stopBackground(running);
      run.call('bash');
      run.ask('bash');
      await expect.poll(notified).toEqual([key]);

      const [id] = await notifications();
      await dismiss();
      await stopBackground(running);
      (await begin('other')).finish('error');
      await expect.poll(notified).toEqual([`${puppet.origin} other`]);

      await (await (await worker()).worker())!.evaluate((id) => chrome.notifications.onClicked.dispatch(id), id);
      await expect.poll(() => run.page.evaluate(() => document.visibilityState)).toBe('visible');
    });

    test('a question makes one sound, and its reminder none once that is off', async () => {
      await changeSettings(running, { notifyNeedsYou: true });
      const chimes = new Set<Target>();
      const note = (target: Target) => void (target.url().endsWith('/chime.html') && chimes.add(target));
      running.browser.on('targetcreated', note).on('targetchanged', note);
      const open = () => home.evaluate(() => chrome.offscreen.hasDocument());
      const run = await begin('loud');
      run.call('bash');
      run.ask('bash');
      await expect.poll(() => chimes.size).toBe(1);
      await expect.poll(open).toBe(false);

      await changeSettings(running, { sound: false });
      await expect
        .poll(async () => {
          const { alerts } = await stored();
          const known = alerts[`${puppet.origin} loud`];
          if (known.remindFrom) known.remindFrom -= REMINDER_MS;
          await home.evaluate(
            (alerts) => chrome.storage.session.set({ alerts, titles: [[`${Math.random()}`, '']] }),
            alerts,
          );
          return known.told;
        })
        .toBe('reminder');
      await expect.poll(notified).toHaveLength(1);
      expect([await open(), chimes.size]).toEqual([false, 1]);
    });

    test('the alarm finds a crashed tab and tells of it, and stops once that is seen', async () => {
      const { page } = await begin('crash');
      await shows('…');
      await crashTab(running, page);
      const { periodInMinutes } = await home.evaluate(() => chrome.alarms.get('pulse'));
      expect(periodInMinutes).toBe(0.5);
      await home.evaluate(() => chrome.alarms.create('pulse', { when: Date.now(), periodInMinutes: 0.5 }));
      await shows('!');
      await expect
        .poll(() => storedSessions(running, puppet.origin))
        .toMatchObject([{ runs: [{ outcome: 'unknown' }] }]);
      await page.bringToFront();
      await shows('');
      await expect.poll(alarms).toEqual(['retention']);
    });
  });
});
