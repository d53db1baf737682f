import type { Page } from 'puppeteer-core';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { TRAFFIC_LIMITS } from '../../lib/model/limits.ts';
import { violations } from '../support/axe.ts';
import { inEachBrowser } from '../support/each-browser.ts';
import { changeSettings, everythingStored, inside, storedSessions, storeSessions } from '../support/inside.ts';
import {
  expectNote,
  expectFocusInView,
  expectNotices,
  expectTexts,
  openPopup,
  openToolbarPopup,
  press,
  textsOf,
} from '../support/popup.ts';
import { startPuppet } from '../support/puppet.ts';
import { runOf, sessionOf } from '../support/sample-history.ts';
import { call, run, sampleSessions } from '../support/sample-sessions.ts';
import { serve } from '../support/server.ts';
import { crashTab } from './faults/inject.ts';

const ORIGIN = 'http://localhost:3080';

inEachBrowser((running) => {
  const isChromium = running.name === 'chromium';
  const evaluate = async (code: string) => (await inside(running)).evaluate(code);
  const faultsOf = (popup: Page) => (isChromium ? violations(popup) : []);

  async function visit(url: string) {
    const page = await running.browser.newPage();
    onTestFinished(() => page.close().catch(() => {}));
    await page.goto(url);
    return page;
  }
  async function openChat(html?: string) {
    const puppet = await startPuppet(html);
    onTestFinished(puppet.close);
    return { puppet, page: await visit(puppet.origin) };
  }

  beforeEach(async () => {
    await evaluate(`store.command('deleteEverything')`);
    await evaluate('chrome.storage.local.clear()');
  });

  test("a run's heading keeps its time at the popup's width and the panel's", async () => {
    const facts = { outcome: 'unknown', model: 'claude-opus-4-5-20251101' } as const;
    await storeSessions(running, [sessionOf('late', [runOf(+new Date(2025, 11, 28, 22, 48), [], facts)])]);
    const popup = await openPopup(running);
    await expectTexts(popup, '.run .when').toEqual([expect.stringMatching(/2025.*:48/)]);
    for (const width of [400, 320, 240]) {
      const hidden = await popup.$eval(
        '.run .when',
        (time, width) => {
          document.body.style.width = `${width}px`;
          const [own, room] = [time, time.parentElement!].map((each) => each.getBoundingClientRect());
          return Math.max(0, time.scrollWidth - time.clientWidth, own!.right - room!.right);
        },
        width,
      );
      expect(hidden, `at ${width} px`).toBe(0);
    }
  });

  test('says what to do while empty, and then draws each kind of run', async () => {
    const popup = await openPopup(running);
    await expectTexts(popup, '.empty').toEqual([expect.stringContaining('send a prompt')]);
    await expectTexts(popup, 'footer').toEqual(['History kept for 90 days']);
    expect(await faultsOf(popup)).toEqual([]);

    await storeSessions(running, sampleSessions(ORIGIN));
    await expectTexts(popup, '.sentence').toEqual([
      '41s: 28s in bash, 9s waiting for you, 4s model',
      '1m 35s: 50s in task, 17s model, 13s in deploy, 9s retrying, 6s waiting for you',
      'At least 5.2s: 3.1s in lookup, 2.1s model',
    ]);
    expect(await textsOf(popup, '.calls li')).toEqual([
      'bash Done 28s',
      'read Done 38ms',
      'web_fetch Failed 11s',
      'task Done 50s',
      'Subagent · deepseek-chat Completed 48s',
      'rm Denied –',
      'deploy End not seen ≥ 13s',
      'lookup start not seen Done 3.1s',
    ]);

    const chart = await popup.$eval('.chart', (figure) => {
      const lane = figure.querySelector('.lane')!.getBoundingClientRect();
      const bash = figure.querySelector('[title^=bash]')!.getBoundingClientRect();
      return {
        lanes: figure.querySelectorAll('[data-track=tools] .lane').length,
        seconds: [bash.left, bash.right].map((x) => Math.round((41 * (x - lane.left)) / lane.width)),
        axis: [...figure.querySelectorAll('.axis span')].map((tick) => tick.textContent),
        legend: [...figure.querySelectorAll('figcaption span')].map((key) => key.textContent),
      };
    });
    expect(chart).toEqual({
      lanes: 3,
      seconds: [12, 40],
      axis: ['0', '10s', '20s', '30s', '40s'],
      legend: ['Waiting', 'Reasoning', 'Writing calls', 'You', 'Tools', 'Answer', 'Failed'],
    });
    expect(await faultsOf(popup)).toEqual([]);

    await press(popup, 'Subagent ·');
    await expectTexts(popup, '.calls li').toEqual(['grep Done 30s']);
    await press(popup, 'Subagent: back');
    await expectTexts(popup, '.run h3').toEqual(['Run 3', 'Run 2', 'Run 1']);
  });

  test('an earlier session is opened, renamed and deleted by keyboard', async () => {
    const hostile = '<img src=x onerror=alert(1)>';
    const later = run(Date.now() - 5000, 900, [call(hostile, 0, 900)], { model: 'later', inferred: true });
    await storeSessions(running, [
      ...sampleSessions(ORIGIN),
      { id: 'later', origin: ORIGIN, protocol: 'ai-sdk', runs: [later] },
    ]);
    const popup = await openPopup(running);
    await expectTexts(popup, '.sentence, .note').toEqual([
      `900ms: 900ms in ${hostile}`,
      expect.stringMatching(/^Inferred/),
    ]);

    await press(popup, 'History');
    await expectTexts(popup, '.history .name').toEqual([
      expect.stringMatching(/\d:\d\d.* #\w{4} · AI SDK · later$/),
      expect.stringMatching(/\d:\d\d.* #\w{4} · AI SDK · deepseek-chat$/),
    ]);
    expect(await faultsOf(popup)).toEqual([]);
    const keys = async (...names: string[]) => {
      for (const name of names) await popup.keyboard.press(name as never);
    };
    await keys('Tab', 'Tab', 'Enter');
    await expectTexts(popup, '.run h3').toHaveLength(3);
    await keys('Tab', 'Tab', 'Enter');
    await popup.waitForSelector('input:focus');
    await popup.keyboard.type(` ${hostile} \n`);
    await expectTexts(popup, '.session h2').toEqual([hostile]);

    await popup.waitForSelector('[aria-label^=Rename]:focus');
    await keys('Tab', 'Enter');
    await expectTexts(popup, ':focus').toEqual(['Cancel']);
    expect(await faultsOf(popup)).toEqual([]);
    await keys('Escape');
    await expectTexts(popup, 'form').toEqual([]);
    expect(await storedSessions(running)).toHaveLength(3);
    await keys('Enter');
    await popup.locator('dialog .destroy').click();
    await expect.poll(() => storedSessions(running)).toMatchObject([{ id: 'later' }]);
    await expectTexts(popup, '.run h3').toEqual(['Run 1']);
  });

  test('a long session and a long run are shown a part at a time', async () => {
    const at = Date.now() - 3600_000;
    const calls = Array.from({ length: 5000 }, (_, n) => call(`tool${n}`, n * 100, 60, n === 777 ? 'failed' : 'ok'));
    const runs = Array.from({ length: 30 }, (_, n) => run(at + n * 1000, 500, []));
    await storeSessions(running, [
      { id: 'long', origin: ORIGIN, protocol: 'ai-sdk', runs: [...runs, run(at + 60_000, 500_000, calls)] },
    ]);
    const popup = await openPopup(running);
    await expectTexts(popup, '.calls li').toHaveLength(8);
    expect(await textsOf(popup, '.run h3')).toEqual(['Run 31', 'Run 30', 'Run 29']);
    expect(await popup.$$eval('.lane i', (bars) => bars.length)).toBeLessThan(400);
    expect(await popup.$$('.lane [data-outcome=failed]')).toHaveLength(1);
    await press(popup, 'Show earlier calls (4,992)');
    await expectTexts(popup, '.calls li').toHaveLength(108);
    await press(popup, 'Show earlier runs (28)');
    await expectTexts(popup, '.run h3').toHaveLength(13);
    for (const label of ['Show earlier runs (8)', 'All are shown']) {
      await popup.keyboard.press('Enter');
      await expectTexts(popup, ':focus').toEqual([label]);
    }
    await expectTexts(popup, '.run h3').toHaveLength(31);
    await popup.locator('.failures').click();
    await expectTexts(popup, '.calls li').toEqual(['tool777 Failed 60ms']);
  });

  test('follows the tab’s run live, and lists other tabs with the most urgent first', async () => {
    const { puppet, page } = await openChat();
    const other = await visit(puppet.origin);
    await other.evaluate(() => (document.title = 'Secret plans'));
    const popup = await openPopup(running, page);
    await expectNotices(popup).toEqual(['quiet']);

    const own = await puppet.prompt(page, 'own');
    own.call('bash');
    await expectTexts(popup, '.state strong').toEqual([expect.stringMatching(/^Running tool: bash · \d+s$/)]);
    await expectTexts(popup, '.calls li').toEqual([expect.stringMatching(/^bash Running [\d.]+s$/)]);
    await expectNotices(popup).not.toContain('quiet');

    const away = await puppet.prompt(other, 'away');
    away.call('edit');
    away.ask('edit');
    await expectTexts(popup, '.live li').toEqual([
      'Secret plans Needs you: edit',
      expect.stringMatching(/^Puppet chat Running/),
    ]);
    expect(await faultsOf(popup)).toEqual([]);
    expect(await everythingStored(running)).not.toContain('Secret plans');

    own.fail('bash');
    own.finish();
    await expectTexts(popup, '.state strong, .outcome').toEqual(['Idle', 'Completed', 'Failed']);
    await press(popup, 'Go to Secret plans');
    await expect.poll(() => other.evaluate(() => document.visibilityState)).toBe('visible');
  });

  test('an ending that was not seen is marked, here and on the board, until its session is viewed', async () => {
    const { puppet, page } = await openChat();
    const own = await puppet.prompt(page, 'own');
    const away = [];
    for (const title of ['First', 'Second']) {
      const tab = await visit(puppet.origin);
      await tab.evaluate((title) => (document.title = title), title);
      away.push(await puppet.prompt(tab, title));
    }
    own.reason();
    for (const each of away) each.write();
    const expectBadge = () => expect.poll(() => evaluate('chrome.action.getBadgeText({})'));
    // Until this tab has told of its own session, the popup would open on another, whose ending is then seen.
    await expectBadge().toBe('3…');
    const popup = await openPopup(running, page);
    await expectTexts(popup, '.session h2').toEqual(['Puppet chat']);
    await expectTexts(popup, '.live li').toHaveLength(3);
    away[0]!.finish();
    away[1]!.send({ type: 'error' });
    away[1]!.finish('error');
    const expectRows = (...rows: RegExp[]) =>
      expectTexts(popup, '.live li').toEqual(rows.map((row) => expect.stringMatching(row)));
    await expectRows(/^Second New Failed/, /^First New Completed/, /^Puppet chat Reasoning/);
    await expectBadge().toBe('!');
    expect(await faultsOf(popup)).toEqual([]);
    await press(popup, 'Second');
    await expectRows(/^First New Completed/, /^Puppet chat Reasoning/, /^Second Failed/);
    await expectBadge().toBe('✓');

    const board = await running.open('board.html');
    onTestFinished(() => board.close());
    await expectTexts(board, '.tile:has(.unseen-mark) a').toEqual(['First']);
    expect(await faultsOf(board)).toEqual([]);
    await board.click('.tile a');
    await expectBadge().toBe('…');
  });

  test('opens on the session that the badge is about, and stays on it', async () => {
    const { puppet, page } = await openChat();
    const titled = async (title: string) => {
      const tab = await visit(puppet.origin);
      await tab.evaluate((title) => (document.title = title), title);
      return puppet.prompt(tab, title);
    };
    const expectBadge = () => expect.poll(() => evaluate('chrome.action.getBadgeText({})'));
    const own = await puppet.prompt(page, 'own');
    own.write();
    await expectBadge().toBe('…');
    own.finish('error');
    await expectBadge().toBe('');
    const [working, finished] = [await titled('Working'), await titled('Finished')];
    working.write();
    finished.write();
    await page.bringToFront();
    finished.finish();
    await expectBadge().toBe('✓');
    const popup = await openPopup(running, page);
    await expectBadge().toBe('…');
    await expectTexts(popup, '.live .name').toEqual(['Working', 'Finished', 'Puppet chat']);
    await expectTexts(popup, '.session h2').toEqual(['Finished']);
    await press(popup, 'Session');
    await expectTexts(popup, '.session h2').toEqual(['Puppet chat']);
  });

  test('a session keeps the title that it had on screen, and one that cannot be opened is named on its page', async () => {
    const { puppet, page } = await openChat();
    const runs = [];
    for (const [id, title] of Object.entries({ a: '(2) Fix the build — AI SDK', b: 'Same', c: 'Same' })) {
      runs.push(await puppet.prompt(page, id));
      runs.at(-1)!.write();
      await expect.poll(() => everythingStored(running)).toContain(`"onScreen":"${id}"`);
      await page.evaluate((title) => (document.title = title), title);
    }
    const popup = await openPopup(running, page);
    const shared = expect.stringMatching(/ #\w{4} · Same$/);
    await expectTexts(popup, '.live .name').toEqual([shared, shared, 'Fix the build']);
    const names = await textsOf(popup, '.live .name');
    expect(new Set(names).size).toBe(3);
    const board = await running.open('board.html');
    onTestFinished(() => board.close());
    await expectTexts(board, '.tile h3').toEqual(names);
    await board.click('.tile:last-child button');
    await expectNote(page).toContain('Fix the build');
  });

  test('no store keeps a deleted session’s id once its tab has closed', async () => {
    const puppet = await startPuppet();
    onTestFinished(puppet.close);
    const finishedTab = async (id: string) => {
      const tab = await visit(puppet.origin);
      const run = await puppet.prompt(tab, id);
      run.write();
      run.finish();
      await expect.poll(() => everythingStored(running)).toMatch(RegExp(`${id}":{[^}]*endedAt`));
      await expect
        .poll(async () => (await storedSessions(running))[0])
        .toMatchObject({ id, runs: [{ outcome: 'completed' }] });
      return tab;
    };
    await (await finishedTab('walrus')).close();
    const open = await finishedTab('zebra');
    await evaluate(`store.command('deleteEverything')`);
    await expect.poll(() => everythingStored(running)).not.toContain('walrus');
    await open.close();
    await expect.poll(() => everythingStored(running)).not.toContain('zebra');
  });

  test('shows live state while paused, and says that nothing is saved', async () => {
    await changeSettings(running, { paused: true, retentionDays: 7 });
    const { puppet, page } = await openChat();
    const popup = await openPopup(running, page);
    (await puppet.prompt(page)).write();
    await expectTexts(popup, '.state strong, .run, footer p').toEqual([
      'Writing the answer',
      'History kept for 7 days',
    ]);
    await expectNotices(popup).toContain('paused');
    await evaluate(`chrome.storage.session.set({ savingFault: { fault: 'full', kind: 'save' } })`);
    onTestFinished(() => evaluate(`chrome.storage.session.remove('savingFault')`) as Promise<void>);
    await expectTexts(popup, '[data-notice=full]').toEqual([expect.stringContaining('History is not being saved')]);
    expect(await faultsOf(popup)).toEqual([]);
    await press(popup, 'Resume');
    await expectNotices(popup).not.toContain('paused');
    await expectFocusInView(popup);
  });

  test('says when a format is not recognised, and when a page floods it', async () => {
    const served = await serve({
      '/stream': (_, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end('data: ?\n\n'),
      '*': '<title>Strange chat</title>',
    });
    onTestFinished(served.close);
    const page = await visit(served.origin);
    const popup = await openPopup(running, page);
    await page.evaluate(() => fetch('/stream', { method: 'POST', body: '{}' }).then((response) => response.text()));
    await expectNotices(popup).toEqual(['unrecognised']);
    await page.evaluate((count) => {
      for (let n = 0; n < count; n++) dispatchEvent(new CustomEvent('waitlight:signal', { detail: '' }));
    }, 2 * TRAFFIC_LIMITS.signalsPerSecond);
    await expectNotices(popup).toEqual(['unrecognised', 'flooded']);
    expect(await faultsOf(popup)).toEqual([]);
  });

  test('always offers to pick the button, and does not miss one that an approval hides', async () => {
    const { puppet, page } = await openChat();
    const run = await puppet.prompt(page);
    run.call('bash');
    await expect.poll(() => everythingStored(running)).toContain('"hasButton":true');
    run.ask('bash');
    await page.$eval('#model', (button) => button.remove());
    await expect
      .poll(() => page.$eval('waitlight-overlay', (host) => host.getAttribute('data-state')))
      .toBe('approval');
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    const popup = await openPopup(running, page);
    await expectTexts(popup, '.state strong, footer > button').toEqual(['Needs you: bash', 'Pick the button']);
    await expectNotices(popup).toEqual([]);
    await press(popup, 'Pick the button');
    await expect.poll(() => page.$('waitlight-picker')).not.toBeNull();
  });

  test('offers to pick a model button that was not found', async () => {
    const { puppet, page } = await openChat(
      '<title>Bare chat</title><button id="odd" style="margin: 99px">Brain</button>',
    );
    (await puppet.prompt(page)).reason();
    // The overlay looks for the button only while its tab is shown.
    await expect.poll(() => everythingStored(running)).toContain('"hasButton":false');
    const popup = await openPopup(running, page);
    await expectNotices(popup).toEqual(['button']);
    await press(popup, 'Pick the button');
    await expect.poll(() => page.$('waitlight-picker')).not.toBeNull();
    await (await page.$('#odd'))!.click();
    await expect.poll(() => everythingStored(running)).toContain('"hasButton":true');
    await expectNotices(popup).toEqual([]);
  });

  test.runIf(isChromium)('the toolbar’s popup fits its window, and opens the board on its session', async () => {
    const { puppet, page } = await openChat();
    await storeSessions(running, sampleSessions(puppet.origin));
    const popup = await openToolbarPopup(running, page);
    await expectTexts(popup, '.chart').toHaveLength(3);
    const fit = () =>
      popup.evaluate(() => ({
        isNarrow: innerWidth >= 400 && innerWidth <= 430,
        hiddenWidth: Math.max(0, document.body.scrollWidth - innerWidth),
        belowFooter: Math.abs(
          Math.round(innerHeight - document.querySelector('footer')!.getBoundingClientRect().bottom),
        ),
      }));
    await expect.poll(fit).toEqual({ isNarrow: true, hiddenWidth: 0, belowFooter: 0 });

    const hash = `#session=${encodeURIComponent(`${puppet.origin} sample`)}`;
    await press(popup, 'Board').catch(() => {});
    const board = await running.browser.waitForTarget((target) => target.url().endsWith(`/board.html${hash}`));
    await (await board.asPage()).close();
  });

  test.runIf(isChromium)('a run in a crashed tab does not read as running', async () => {
    const { puppet, page } = await openChat();
    (await puppet.prompt(page)).call('bash');
    await expect
      .poll(() => storedSessions(running))
      .toMatchObject([{ runs: [{ spans: expect.arrayContaining([expect.objectContaining({ kind: 'tool' })]) }] }]);
    await crashTab(running, page);
    const shown = ['Connection lost', 'End not seen', 'End not seen'];
    await expectTexts(await openPopup(running), '.state strong, .outcome').toEqual(shown);
  });
});
