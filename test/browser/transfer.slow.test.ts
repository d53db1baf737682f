import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import type { Page } from 'puppeteer-core';
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { keptId } from '../../lib/model/names.ts';
import { timelineOf, type Session } from '../../lib/model/timeline.ts';
import { violations } from '../support/axe.ts';
import { inEachBrowser } from '../support/each-browser.ts';
import { everythingStored, inside, storedSessions, storeSessions } from '../support/inside.ts';
import { expectTexts, openToolbarPopup, press, textsOf } from '../support/popup.ts';
import { startPuppet } from '../support/puppet.ts';
import { busyRun, ORIGIN, richSession, sessionOf } from '../support/sample-history.ts';
import { HOSTILE, hostileSession, transferFolder } from '../support/transfer.ts';
import { expectRuns, openChat, WHOLE } from './faults/chat.ts';

const DAY = 86_400_000;
const AT = Date.now() - 3 * DAY;
const SESSIONS = [...richSession(AT), hostileSession(AT - DAY, keptId)];
const fileOf = (sessions: Session[]) => JSON.stringify(timelineOf(sessions));

const folder = transferFolder();
afterAll(folder.remove);

inEachBrowser(
  (running) => {
    const isChromium = running.name === 'chromium';
    const evaluate = async (code: string) => (await inside(running)).evaluate(code);
    const faultsOf = (page: Page) => (isChromium ? violations(page) : []);
    const deleteEverything = () => evaluate(`store.command('deleteEverything')`);

    async function open(file: string, hash = '') {
      const page = await running.open(file);
      onTestFinished(() => page.close());
      await page.evaluate((hash) => void (location.hash = hash), hash);
      return page;
    }

    /** Opens a saved page, and lists whatever else it asks for or complains of. */
    async function openSaved(path: string) {
      const page = await running.browser.newPage();
      onTestFinished(() => page.close());
      await page.setViewport({ width: 1400, height: 1100 });
      const [url, trouble] = [pathToFileURL(path).href, [] as string[]];
      page.on('request', (request) => /^(file|data):/.test(request.url()) || trouble.push(request.url()));
      page.on('console', (message) => trouble.push(message.text()));
      page.on('pageerror', (error) => trouble.push(String(error)));
      await page.goto(url);
      return { page, trouble };
    }

    beforeEach(async () => {
      await deleteEverything();
      await evaluate('chrome.storage.local.clear()');
    });

    test('everything goes out of the options page and comes back through the board, once', async () => {
      await storeSessions(running, SESSIONS);
      const before = await storedSessions(running);
      const { name, text } = await folder.exported(running, await open('options.html', 'data'), 'json');
      expect(name).toMatch(/^waitlight-history-\d{4}-\d\d-\d\d-\d{4}\.json$/);
      await deleteEverything();

      const board = await open('board.html');
      expect(await folder.imported(board, text)).toEqual(['Imported', 'Runs added: 3 (+2 by subagents)']);
      expect(await storedSessions(running)).toEqual(before);
      await expectTexts(board, '.sessions tbody th').toEqual(['Fix the flaky checkout test', HOSTILE[2]]);
      expect(await faultsOf(board)).toEqual([]);
      expect(await folder.imported(board, `\uFEFF${text}\r\n`)).toEqual([
        'Nothing new to import',
        'Runs already in history: 3 (+2 by subagents)',
      ]);
      expect(await storedSessions(running)).toEqual(before);
    });

    test('a bad file names its fault and changes nothing', async () => {
      const page = await open('options.html', 'data');
      const before = await everythingStored(running);
      expect(await folder.imported(page, fileOf(SESSIONS).replace('"durationMs":50,', '"durationMs":"50",'))).toEqual([
        'This file was not imported',
        expect.stringContaining('sessions[3].runs[0].spans[0].durationMs is "50", but must be a number'),
        'History was not changed.',
      ]);
      expect(await faultsOf(page)).toEqual([]);
      expect(await everythingStored(running)).toBe(before);
    });

    test('an exported page or table is refused with the name of the file that is wanted', async () => {
      await storeSessions(running, SESSIONS);
      const page = await open('options.html', 'data');
      await expectTexts(page, '#data .words [role=status]').toEqual([
        expect.stringContaining('3 runs (+2 by subagents)'),
      ]);
      for (const format of ['html', 'csv'] as const) {
        const [, fault] = await folder.imported(page, (await folder.exported(running, page, format)).text);
        expect(fault).toMatch(format === 'html' ? /“Save as JSON”.*“Timeline JSON”/ : /“Timeline JSON”/);
        await press(page, 'Close');
        await page.waitForSelector('dialog', { hidden: true });
      }
    });

    describe('while a long import is being stored', () => {
      const LONG = fileOf(
        Array.from({ length: 40 }, (_, index) =>
          sessionOf(
            `long ${index}`,
            Array.from({ length: 20 }, (_, run) => busyRun(AT + run * 600_000, 30)),
          ),
        ),
      );
      const count = () => evaluate(`store.database().then((db) => db.count('runs'))`);

      /** Begins the import, and holds back the last part of the file until `release()` is called in the page. */
      async function begin() {
        await storeSessions(running, SESSIONS);
        const before = await storedSessions(running);
        const page = await running.open('options.html');
        onTestFinished(() => page.close().catch(() => {}));
        await page.evaluate(`{
          const { slice } = Blob.prototype;
          const held = new Promise((resolve) => (globalThis.release = resolve));
          let passes = 0;
          Blob.prototype.slice = function (from, to) {
            const part = slice.call(this, from, to);
            return to >= this.size && ++passes === 2 ? { arrayBuffer: () => held.then(() => part.arrayBuffer()) } : part;
          };
        }`);
        await folder.choose(page, LONG);
        await expect.poll(count).toBeGreaterThan(600);
        await expectTexts(page, 'dialog :is(h2, .progress span)').toEqual([
          'Importing…',
          expect.stringMatching(/^[89]\d%$/),
        ]);
        return { page, before };
      }

      test('a run is recorded, and Cancel takes back all but that', async () => {
        const { page, before } = await begin();
        expect(await faultsOf(page)).toEqual([]);
        const chat = await openChat(running);
        await chat.play();
        await expectRuns(running, chat.origin).toEqual([WHOLE]);
        await page.bringToFront();
        await press(page, 'Cancel');
        await expectTexts(page, 'dialog h2').toEqual(['Cancelling…']);
        await page.evaluate('release()');
        await expectTexts(page, 'dialog :is(h2, p)').toEqual(['Import cancelled', 'History was not changed.']);
        expect(await storedSessions(running, ORIGIN)).toEqual(before);
        await expectRuns(running, chat.origin).toEqual([WHOLE]);
        await page.keyboard.press('Enter');
        await expectTexts(page, ':focus').toEqual(['Import']);
      });

      test('closing the tab takes it back', async () => {
        const { page, before } = await begin();
        await expect.poll(() => evaluate('navigator.locks.query()')).toMatchObject({ pending: [{ name: 'import' }] });
        await page.close();
        await expect.poll(count).toBe(5);
        expect(await storedSessions(running)).toEqual(before);
      });

      test('it ends with every run, and an export of them can be cancelled', async () => {
        const { page } = await begin();
        await page.evaluate('release()');
        await expectTexts(page, 'dialog p').toEqual(['Runs added: 800']);
        await press(page, 'Close');

        // The export seems slow to the page, and OTLP's ids are held back until `release()` is called.
        await page.evaluate(`{
          let now = 0;
          performance.now = () => (now += 1000);
          const { digest } = crypto.subtle;
          const held = new Promise((resolve) => (globalThis.release = resolve));
          crypto.subtle.digest = (...given) => held.then(() => digest.apply(crypto.subtle, given));
        }`);
        const { name, text } = await folder.saved(running, async () => {
          await page.locator('[popovertarget]').click();
          await page.click('[data-format=otlp]');
          await page.waitForSelector('dialog progress');
          await press(page, 'Cancel');
          await page.waitForSelector('dialog[open]', { hidden: true });
          await page.evaluate('release()');
          await expectTexts(page, 'dialog').toEqual([]);
          await page.waitForSelector('[popovertarget]:focus');
          await page.click('[popovertarget]');
          await page.click('[data-format=json]');
        });
        expect(name).not.toContain('otlp');
        expect(JSON.parse(text).sessions.flatMap(({ runs }: Session) => runs)).toHaveLength(805);
      });
    });

    test('runs that retention would delete are asked about first', async () => {
      const page = await open('options.html', 'data');
      const file = fileOf([sessionOf('old', [busyRun(AT - 200 * DAY, 1), busyRun(AT, 1)])]);
      const runs = async () => (await storedSessions(running)).flatMap((session) => session.runs).length;
      expect(await folder.imported(page, file)).toEqual([
        'Old runs would be deleted',
        'History has a 90-day limit. Runs in this file that are older: 1 of 2.',
      ]);
      expect(await runs()).toBe(0);
      await press(page, 'Leave them out');
      await expectTexts(page, 'dialog p').toEqual(['Runs added: 1', 'Old runs left out: 1']);

      await folder.imported(page, file);
      await press(page, 'Keep history for ever');
      await expectTexts(page, 'dialog p').toEqual(['Runs added: 1', 'Runs already in history: 1']);
      expect(await evaluate(`chrome.storage.local.get('retentionDays')`)).toEqual({ retentionDays: 0 });
      expect(await runs()).toBe(2);
    });

    test('a session is exported with its subagents, by keyboard and in each format', async () => {
      await storeSessions(running, SESSIONS);
      const page = await open('board.html', `session=${ORIGIN} rich`);
      await (await page.waitForSelector('[popovertarget]'))!.focus();
      await page.keyboard.press('Enter');
      await page.waitForSelector('[data-format=html]:focus');
      expect(await faultsOf(page)).toEqual([]);
      await page.keyboard.press('Escape');
      await page.waitForSelector('[popovertarget]:focus');
      const csv = await folder.saved(running, async () => {
        for (const key of ['Enter', 'ArrowDown', 'ArrowDown', 'Enter'] as const) await page.keyboard.press(key);
      });
      expect(csv.name).toMatch(/^waitlight-fix-the-flaky-checkout-test-.*\.csv$/);
      const rows = parse<{ session_id: string }>(csv.text, { bom: true, columns: true });
      expect([...new Set(rows.map((row) => row.session_id))]).toEqual(['rich', 'helper', 'inner']);
      await page.waitForSelector('[popovertarget]:focus');

      const read = async (format: 'otlp' | 'trace') => JSON.parse((await folder.exported(running, page, format)).text);
      expect((await read('otlp')).resourceSpans[0].scopeSpans[0].spans).toHaveLength(rows.length);
      expect((await read('trace')).traceEvents.filter(({ ph }: any) => ph === 'X')).toHaveLength(rows.length);
    });

    test('the shared page shows the board’s timeline, offline, with names as text', async () => {
      await storeSessions(running, SESSIONS);
      const file = await folder.exported(running, await open('board.html'), 'html');
      const { page, trouble } = await openSaved(file.path);
      await expectTexts(page, '.sessions tbody th').toEqual(['Fix the flaky checkout test', HOSTILE[2]]);
      expect(await faultsOf(page)).toEqual([]);

      await page.click('.sessions a');
      await expectTexts(page, '.sentence').toEqual([expect.stringMatching(/^28s: /)]);
      await expectTexts(page, '[aria-level="4"] .code, .unplaced').toEqual([
        'Duration reported, start not seen',
        'glob',
      ]);
      await page.focus('[role=treegrid]');
      await page.keyboard.press('[');
      await expectTexts(page, '.shares tfoot .number').toEqual(['10.000s']);
      expect(await faultsOf(page)).toEqual([]);

      await page.click('nav a');
      await (await page.waitForSelector('.sessions tr + tr a'))!.click();
      await expectTexts(page, '.row .code').toEqual([...HOSTILE.map((name) => name.replace(/\s+/g, ' ')), 'batch']);
      expect(await page.title()).toBe(`${HOSTILE[2]} · Waitlight`);
      expect(await page.$$('img')).toHaveLength(1);
      expect(trouble).toEqual([]);

      const { text } = await folder.saved(running, () => press(page, 'Save as JSON'));
      expect(JSON.parse(text)).toEqual(timelineOf(await storedSessions(running)));
    });

    test('a page exported during a stuck call agrees with the board, and says that the run had not ended', async () => {
      const puppet = await startPuppet();
      onTestFinished(puppet.close);
      const chat = await running.browser.newPage();
      onTestFinished(() => chat.close());
      await chat.goto(puppet.origin);
      (await puppet.prompt(chat, 'stuck')).call('deploy');
      const board = await open('board.html', `session=${puppet.origin} stuck`);
      const secondsIn = async (page: Page) =>
        Number(/([\d.]+)s in deploy/.exec((await textsOf(page, '.sentence')).join())?.[1]);
      await expect.poll(() => secondsIn(board)).toBeGreaterThan(2);

      const before = await secondsIn(board);
      const { page } = await openSaved((await folder.exported(running, board, 'html')).path);
      await expect.poll(() => secondsIn(page)).toBeGreaterThanOrEqual(Math.floor(before));
      await expectTexts(page, '.caveat').toEqual([expect.stringContaining('had not ended')]);
    });

    test('the popup exports the session that it shows', async () => {
      await storeSessions(running, richSession(AT));
      const popup = isChromium ? await openToolbarPopup(running, await open('options.html')) : await open('popup.html');
      await expectTexts(popup, '.run h3').toHaveLength(2);
      const { page, trouble } = await openSaved((await folder.exported(running, popup, 'html')).path);
      await expectTexts(page, 'h1').toEqual(['Fix the flaky checkout test']);
      expect(trouble).toEqual([]);
    });
  },
  { prefs: folder.prefs },
);
