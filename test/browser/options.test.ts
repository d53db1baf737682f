import type { Page } from 'puppeteer-core';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import type { Session } from '../../lib/model/timeline.ts';
import { violations } from '../support/axe.ts';
import { built, welcomeTab } from '../support/browser.ts';
import { inEachBrowser } from '../support/each-browser.ts';
import { changeSettings, inside, storedSessions, storeSessions } from '../support/inside.ts';
import { overlayNow } from '../support/overlay.ts';
import { startPuppet } from '../support/puppet.ts';

declare const chrome: any;

const FAILURE = 'A run fails, or its agent dies';
const [ONE, OTHER] = ['http://localhost:1', 'http://localhost:2'];

function session(id: string, origin: string, daysAgo: number, ...tools: string[]): Session {
  const spans = tools.map((tool) => ({ kind: 'tool' as const, tool, startMs: 0, durationMs: 1 }));
  const startedAt = Date.now() - daysAgo * 24 * 3600_000;
  return { id, origin, protocol: 'dsh', runs: [{ startedAt, durationMs: 1, outcome: 'completed', spans }] };
}

inEachBrowser(
  (running) => {
    const isChromium = running.name === 'chromium';
    let page: Page;
    /** An update closes the tab that `inside` keeps for `running`. */
    let current = running;

    beforeEach(async () => {
      await inside(current);
      page = await running.open('options.html');
      await page.waitForSelector('#data');
    });
    afterEach(async () => {
      await (await inside(current)).evaluate(`store.command('deleteEverything')`);
      await page.evaluate(() => chrome.storage.local.clear());
      await page.close();
    });

    const setting = (name: string) => page.evaluate(async (name) => (await chrome.storage.local.get())[name], name);
    const kept = async () => (await storedSessions(running)).map(({ id }) => id);
    const textOf = (selector: string) => page.$$eval(selector, (all) => all.map((each) => each.textContent));
    const says = (selector: string, text: string) =>
      expect.poll(async () => `${await textOf(selector)}`).toContain(text);
    const control = (label: string) => page.locator(`::-p-xpath(//*[@id = //label[. = "${label}"]/@for])`);
    const read = async (label: string, name: 'value' | 'ariaChecked') =>
      (await control(label).waitHandle()).evaluate((element: any, name) => element[name], name);
    const press = (text: string, within = '') => page.locator(`::-p-xpath(${within}//button[. = "${text}"])`).click();
    async function type(label: string, text: string) {
      await (await control(label).waitHandle()).evaluate((input: any) => (input.focus(), input.select()));
      await page.keyboard.press('Backspace');
      await page.keyboard.type(text);
    }
    async function enter(label: string, text: string) {
      await type(label, text);
      await page.keyboard.press('Enter');
    }
    const focused = () =>
      page.evaluate(() => {
        const element = document.activeElement as HTMLInputElement;
        return (element.labels?.[0] ?? element).textContent;
      });
    async function answer(text: string) {
      await press(text, '//dialog[@open]');
      await page.waitForSelector('dialog', { hidden: true });
    }

    test('installing opens the welcome page, which explains the colours and what is kept', async () => {
      const welcome = (await welcomeTab(running.browser))!;
      await welcome.bringToFront();
      const text = () => welcome.evaluate(() => document.body.innerText);
      await expect.poll(text).toContain('Time waited, not progress');
      expect(await text()).toContain('Kept in this browser for 90 days');
      expect(await welcome.$('.consent')).toBeNull();
      const skipped = `document.querySelector('.demo .quiet')?.click(),
        document.querySelector('waitlight-overlay').shadowRoot.querySelector('.face[data-state=approval]')?.textContent`;
      await expect.poll(() => welcome.evaluate(skipped)).toBe('run_tests');
      expect(isChromium ? await violations(welcome) : []).toEqual([]);
      await welcome.click('.kept ~ .row [role=switch]');
      await expect.poll(() => setting('paused')).toBe(true);
      await welcome.close();
    });

    test('changes apply at once, and a bad number changes nothing', async () => {
      const firstColour = () => page.$eval('.ramp .sample', (sample) => getComputedStyle(sample).boxShadow);
      const before = await firstColour();
      await control('Colour-blind-safe colours').click();
      await expect.poll(firstColour).not.toBe(before);
      await page.keyboard.press('Tab');
      await page.keyboard.press('Space');
      await expect.poll(async () => [await setting('ramp'), await setting('cards')]).toEqual(['colour-blind', false]);

      await enter('Time to full heat', '60');
      await says('.ramp', 'Full colour at 60 s');
      await enter('Time to full heat', '0');
      await says('[role=alert]', 'from 1 to 3600. It is still set to 60.');
      expect(await setting('fullHeatSeconds')).toBe(60);
      await page.keyboard.press('Escape');
      await expect.poll(() => read('Time to full heat', 'value')).toBe('60');
    });

    test('a number that was entered stays in its field while the news of its saving is late', async () => {
      const field = 'Keep history for';
      await page.evaluate(() => {
        const { local } = ((globalThis as any).browser ?? chrome).storage;
        const set = local.set.bind(local);
        local.set = (items: object, done?: () => void) => {
          Object.assign(globalThis, { save: () => set(items) });
          return done ? done() : Promise.resolve();
        };
      });
      await enter(field, '365');
      await page.waitForFunction('globalThis.save');
      expect(await read(field, 'value')).toBe('365');
      await page.evaluate('save()');
      await expect.poll(() => setting('retentionDays')).toBe(365);
      await changeSettings(running, { retentionDays: 400 });
      await expect.poll(() => read(field, 'value')).toBe('400');
    });

    test('a shorter retention deletes only after a yes, and the alarm deletes what expires later', async () => {
      const field = 'Keep history for';
      await storeSessions(running, [session('new', ONE, 1), session('old', ONE, 30)]);
      await enter(field, '');
      await says('[role=alert]', 'It is still set to 90.');
      await type(field, '9');
      await page.keyboard.press('Tab');
      await says('dialog[open]', '1 run will be deleted');
      await answer('Cancel');
      await expect.poll(() => read(field, 'value')).toBe('90');
      await enter(field, '365');
      await expect.poll(() => setting('retentionDays')).toBe(365);
      expect(await kept()).toEqual(['new', 'old']);

      await enter(field, '9');
      await answer('Delete');
      await expect.poll(kept).toEqual(['new']);
      await says('#data [role=status]', '1 session · 1 run · 1 kB');

      await storeSessions(running, [session('aged', ONE, 10)]);
      expect(await page.evaluate(() => chrome.alarms.get('retention'))).toMatchObject({ periodInMinutes: 1440 });
      await page.evaluate(() => chrome.alarms.create('retention', { when: Date.now(), periodInMinutes: 1440 }));
      await expect.poll(kept).toEqual(['new']);
    });

    test("a site's button, pill and history are forgotten one by one, and then everything", async () => {
      await storeSessions(running, [session('one', ONE, 1), session('other', OTHER, 2)]);
      await changeSettings(running, { sites: { [ONE]: { button: 'picked', pill: { x: 0, y: 1 } } } });
      await press('Forget the picked button');
      await expect.poll(() => setting('sites')).toEqual({ [ONE]: { pill: { x: 0, y: 1 } } });
      await expect.poll(() => textOf('.site button')).not.toContain('Forget the picked button');
      await press('Reset the pill’s position');
      await expect.poll(() => setting('sites')).toEqual({ [ONE]: {} });
      await press('Delete history…', `//*[@aria-label = "${ONE}"]`);
      await answer('Delete');
      await expect.poll(kept).toEqual(['other']);
      await expect.poll(focused).toBe(ONE);
      await press('Remove from the list');
      await expect.poll(() => setting('sites')).toEqual({});
      await expect.poll(focused).toBe(OTHER);

      await press('Delete everything…');
      await page.waitForSelector('dialog[open]');
      await page.keyboard.press('Enter');
      await page.waitForSelector('dialog', { hidden: true });
      expect(await kept()).toEqual(['other']);
      await press('Delete everything…');
      await answer('Delete');
      await says('#data [role=status]', 'No history');
      expect(await kept()).toEqual([]);
      await expect.poll(focused).toBe('Import');
    });

    test('a longer retention is kept if the tab closes, and a half-typed one is not', async () => {
      const field = 'Keep history for';
      await storeSessions(running, [session('old', ONE, 60)]);
      await type(field, '3650');
      await type(field, '1');
      await says('#data .row', 'Not saved yet');
      expect(await textOf('#data .number .muted')).toEqual(['day']);
      expect(await setting('retentionDays')).toBeUndefined();
      await type(field, '365');
      // As a user's closing does.
      await page.close({ runBeforeUnload: true });
      page = await running.open('options.html');
      await expect.poll(() => read(field, 'value')).toBe('365');
      expect(await kept()).toEqual(['old']);
    });

    test('a clock that is a year ahead deletes only what had expired before', async () => {
      // To the background, it is as if its last pass had been a year ago, a day after one of these runs.
      await storeSessions(running, [session('recent', ONE, 366), session('expired', ONE, 465)]);
      await page.evaluate(async () => {
        await chrome.storage.local.set({ retentionClock: { readAt: Date.now() - 365 * 24 * 3600_000, jumps: [] } });
        await chrome.alarms.create('retention', { when: Date.now(), periodInMinutes: 1440 });
      });
      await expect.poll(kept).toEqual(['recent']);
    });

    test('a site is added by its address, and turning it off stops its overlay', async () => {
      await enter('Add a site', '*.example.test');
      await says('[role=alert]', 'Enter one site’s address');
      expect(await read('Add a site', 'value')).toBe('*.example.test');

      await enter('Add a site', '3000');
      await expect.poll(() => setting('sites')).toEqual({ 'http://localhost:3000': { on: true } });
      await press('Remove from the list');
      await expect.poll(() => textOf('.site')).toEqual([]);

      const puppet = await startPuppet();
      onTestFinished(puppet.close);
      await enter('Add a site', `${puppet.origin}/chat?token=secret`);
      await expect.poll(() => setting('sites')).toEqual({ [puppet.origin]: { on: true } });
      const chat = await running.browser.newPage();
      onTestFinished(() => chat.close());
      await chat.goto(puppet.origin);
      await puppet.prompt(chat);
      await expect.poll(() => overlayNow(chat)).toBe('waiting');
      await page.bringToFront();
      await control(puppet.origin).click();
      await expect.poll(() => overlayNow(chat)).toBe('none');
      await expect.poll(() => read(puppet.origin, 'ariaChecked')).toBe('false');
    });

    test('changes that two pages make at once are all kept', async () => {
      const other = await running.open('options.html');
      onTestFinished(() => other.close());
      await changeSettings(running, { sites: { [ONE]: { button: 'picked' }, [OTHER]: { button: 'picked' } } });
      await says('.site', 'Forget the picked button');
      await other.waitForSelector('.site button.small');
      // On one message, both pages change both sites.
      const changeOn = (tab: Page, selector: string) =>
        tab.evaluate((selector) => {
          const channel = Object.assign(globalThis, { go: new BroadcastChannel('go') }).go;
          channel.onmessage = () => document.querySelectorAll<HTMLElement>(selector).forEach((each) => each.click());
        }, selector);
      await changeOn(page, '.site button.small:first-child');
      await changeOn(other, '.site [role=switch]');
      await page.evaluate(`new BroadcastChannel('go').postMessage('')`);
      await expect.poll(() => setting('sites')).toEqual({ [ONE]: { on: false }, [OTHER]: { on: false } });
    });

    test('a tool from history gets its words as they are typed', async () => {
      const name = '<img src=x>';
      await storeSessions(running, [session('one', ONE, 1, 'constructor', name, name)]);
      await expect.poll(() => textOf('.chip')).toEqual([name, 'constructor']);
      await press(name);
      await type('Label', 'Shell ');
      await type('Wait message', 'One moment');
      await enter('Show the wait message after', '0');
      await type('Error message', 'Sorry');
      const words = { label: 'Shell', waitMessage: 'One moment', waitDelaySeconds: 0, errorMessage: 'Sorry' };
      await expect.poll(() => setting('tools')).toEqual({ [name]: words });

      await enter('Add a tool', name);
      await type('Label', 'x'.repeat(41));
      await says('[role=alert]', 'at most 40 characters');
      await expect.poll(() => setting('tools')).toEqual({ [name]: words });
      expect(isChromium ? await violations(page) : []).toEqual([]);
      await press('Remove');
      await page.waitForSelector('dialog[open]');
      expect(isChromium ? await violations(page) : []).toEqual([]);
      await answer('Remove');
      await expect.poll(() => setting('tools')).toEqual({});
      await expect.poll(focused).toBe('Add a tool');
    });

    // Only Firefox can be told to say yes to its own prompt.
    test.runIf(!isChromium)(
      'notifications are asked for when first switched on, and go with their permission',
      async () => {
        const permission = { permissions: ['notifications'] };
        const isAllowed = () => page.evaluate((permission) => chrome.permissions.contains(permission), permission);
        expect(await isAllowed()).toBe(false);
        await control(FAILURE).click();
        await expect.poll(() => read(FAILURE, 'ariaChecked')).toBe('true');
        expect([await isAllowed(), await setting('notifyFailed')]).toEqual([true, true]);
        await page.evaluate((permission) => chrome.permissions.remove(permission), permission);
        await expect.poll(() => read(FAILURE, 'ariaChecked')).toBe('false');
      },
    );

    test('a refused permission leaves its switch off, and says why', async () => {
      await page.evaluate(
        '(globalThis.browser ?? chrome).permissions.request = async (_, reply) => (reply?.(false), false)',
      );
      await control(FAILURE).click();
      await says('[role=alert]', 'did not allow notifications');
      expect([await read(FAILURE, 'ariaChecked'), await setting('notifyFailed')]).toEqual(['false', undefined]);
    });

    test('an update opens no welcome page', async () => {
      await (await welcomeTab(running.browser, 0))?.close();
      await running.browser.installExtension(built(running.name));
      page = await running.open('options.html');
      await page.waitForSelector('#data');
      // The background answers only once it has started, and by then it has heard of the update.
      await (await inside((current = { ...running }))).evaluate(`store.command('dropDeadFrames')`);
      expect(await welcomeTab(running.browser, 1000)).toBeUndefined();
    });
  },
  { keepWelcome: true, prefs: { 'extensions.webextOptionalPermissionPrompts': false } },
);
