import type { KeyInput, Page } from 'puppeteer-core';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { violations } from '../support/axe.ts';
import { inEachBrowser } from '../support/each-browser.ts';
import { changeSettings, inside, storedSessions, storeSessions } from '../support/inside.ts';
import { startPuppet } from '../support/puppet.ts';
import { busyRun, call, ORIGIN, phase, richSession, runOf, sessionOf } from '../support/sample-history.ts';

const DAY = 86_400_000;
const AT = +new Date(Date.now() - 3 * DAY).setHours(12, 0, 0, 0);
const OTHER = 'http://localhost:4096';
const HOSTILE = '<img src=x onerror=alert(1)>';

/** The text of each match. That of a row is its cells' with bars between them. */
const texts = (page: Page, selector: string) =>
  page.$$eval(selector, (all) =>
    all.map((each) =>
      (each.matches('tr, .row') ? [...each.children] : [each])
        .map((cell) => cell.textContent.trim())
        .filter(Boolean)
        .join(' | '),
    ),
  );
const shows = (page: Page, selector: string) => expect.poll(() => texts(page, selector));

async function press(page: Page, ...keys: KeyInput[]) {
  for (const key of keys) await page.keyboard.press(key);
}

inEachBrowser((running) => {
  async function open(hash = '') {
    const page = await running.open('board.html');
    onTestFinished(() => page.close());
    await page.setViewport({ width: 1400, height: 1100 }).catch(() => {});
    await page.evaluate((hash) => void (location.hash = hash), hash);
    return page;
  }
  async function openSession(id: string) {
    const page = await open(`session=${encodeURIComponent(`${ORIGIN} ${id}`)}`);
    await page.waitForSelector('.shares');
    await page.focus('[role=treegrid]');
    return page;
  }
  /** Where the selected row's bar is, as percentages of the track. */
  const bar = (page: Page) =>
    page.evaluate(() => {
      const style = document.querySelector<HTMLElement>('[aria-selected=true] .bar')?.style;
      return { left: parseFloat(style?.left ?? ''), width: parseFloat(style?.width ?? '') };
    });

  beforeAll(() => {
    const runs = [100, 200, 900].map((ms, day) =>
      runOf(
        AT + day * DAY,
        [phase('waiting', 0, ms * 2), call(HOSTILE, ms * 2, ms, { outcome: day ? 'ok' : 'failed' })],
        { model: 'tiny' },
      ),
    );
    return storeSessions(running, [
      ...richSession(AT),
      sessionOf('small', runs, { origin: OTHER, name: HOSTILE }),
      sessionOf('orphan', [busyRun(AT - DAY, 5000)], { parentId: 'expired', name: 'Long job' }),
    ]);
  });

  test('the timeline lists each step to the millisecond, and says where the time went', async () => {
    const page = await openSession('rich');
    await shows(page, '.row').toEqual(
      expect.arrayContaining([
        'bash | Failed | 9.700s | 2.345s',
        'rm | Denied | 24.000s | –',
        'lookup | Done | – | 0.450s | Duration reported, start not seen',
      ]),
    );
    await shows(page, '[aria-level="4"] .code').toEqual(['glob']);
    await press(page, '0');
    await shows(page, '.backdrop .fold').toEqual(['10m 00s between runs']);
    await shows(page, '.shares tr').toEqual([
      'Waiting | 2.255s',
      'Reasoning | 4.100s',
      'Retries | 2.000s',
      'Writing calls | 0.500s',
      'You | 4.000s',
      'Tools | 11.845s',
      'task | 9.500s',
      'bash | 2.345s',
      'Answer | 3.300s',
      'Total overlaps counted once | 28.000s',
    ]);
    await page.locator('.segments :last-child').click();
    await shows(page, '.shares tfoot .number').toEqual(['38.000s']);
    await page.locator('.longest button').click();
    await shows(page, '.row[aria-selected=true]').toEqual(['task | Done | 13.000s | 11.000s']);
    await page.type('.toolbar input', 'FAILED');
    await shows(page, '.row:not(.run) .name').toEqual(['bash']);
  });

  test('the timeline is read, zoomed, panned and collapsed by keyboard', async () => {
    const page = await openSession('rich');
    await press(page, ...Array<KeyInput>(6).fill('ArrowDown'));
    await shows(page, '.side .details').toEqual([
      expect.stringMatching(/^bash.*2\.345s.*:19\.700.*:22\.045.*Reported/),
    ]);
    await press(page, '0');
    const before = await bar(page);
    await press(page, '+', '+');
    await expect.poll(async () => (await bar(page)).width).toBeCloseTo(before.width * 2.25, 1);
    expect((await bar(page)).left).toBeCloseTo(before.left, 1);
    await press(page, 'ArrowRight');
    await expect.poll(async () => (await bar(page)).left).toBeCloseTo(before.left - 15, 1);
    await press(page, 'Enter');
    await expect.poll(async () => (await bar(page)).width).toBeGreaterThan(95);
    await press(page, '0');
    await expect.poll(() => bar(page)).toEqual(before);
    await press(page, 'Space');
    await shows(page, '.row:last-child[aria-expanded=false]').toEqual([expect.stringMatching(/^Run 2/)]);
    await press(page, '[');
    await shows(page, '.shares tfoot .number').toEqual(['10.000s']);
  });

  test('the timeline is read, zoomed, panned and collapsed by mouse', async () => {
    const page = await openSession('rich');
    await press(page, '0');
    await page.click('#row-5 .name');
    await page.hover('#row-4 .bar');
    await shows(page, '[role=tooltip]').toEqual([expect.stringMatching(/^read.*1\.240s/)]);
    const before = await bar(page);
    await page.hover('.ruler .tick');
    await page.mouse.wheel({ deltaX: 0, deltaY: -120 });
    await expect.poll(async () => (await bar(page)).width).toBeGreaterThan(before.width * 1.2);

    await page.click('#row-5 .name', { count: 2 });
    await expect.poll(async () => (await bar(page)).width).toBeGreaterThan(95);
    const { left } = await bar(page);
    const { x, y, width } = (await (await page.$('#row-2 .track'))!.boundingBox())!;
    await page.mouse.move(x + 20, y + 5);
    await page.mouse.down();
    await page.mouse.move(x + 20 + width / 4, y + 5, { steps: 3 });
    await page.mouse.up();
    await expect.poll(async () => (await bar(page)).left).toBeCloseTo(left + 25, 0);
    await page.click('#row-0 .toggle');
    await shows(page, '#row-1').toEqual([expect.stringMatching(/^Run 2/)]);
  });

  test('a run of thousands of calls draws only the rows in view, at a readable scale', async () => {
    const page = await openSession('orphan');
    expect(await page.$('.session-head a'), 'a link to a parent that has expired').toBeNull();
    await press(page, 'End');
    await shows(page, '[aria-selected=true] .name').toEqual(['Answer']);
    await expect.poll(async () => (await bar(page)).width).toBeGreaterThan(1);
    expect((await texts(page, '.row')).length).toBeLessThan(70);
  });

  test('a run of many calls is numbered and grouped, and its failures are one click away', async () => {
    const spans = Array.from({ length: 30 }, (_, n) => [
      phase('waiting', n * 1000, 400),
      call(n < 20 ? 'read' : 'edit', n * 1000 + 400, 600, { outcome: n === 24 ? 'failed' : 'ok' }),
    ]);
    const runs = [runOf(AT, spans.flat()), busyRun(AT + DAY, 50)];
    await storeSessions(running, [sessionOf('many', runs, { origin: 'http://localhost:7' })]);
    const page = await open(`session=http://localhost:7 many&run=${AT}`);
    const calls = () =>
      page.$$eval('.row [data-number]', (all) => all.map((each: any) => `${each.dataset.number} ${each.textContent}`));
    await shows(page, '.sentence').toEqual([expect.stringMatching(/^30s: .*12s in read/)]);
    expect((await calls()).slice(0, 4)).toEqual(['#1–20 read ×20', '#21–24 edit ×4', '#25 edit', '#26–30 edit ×5']);
    expect((await bar(page)).width).toBeGreaterThan(95);
    await page.click('#row-3 .toggle');
    await expect.poll(calls).toContain('#22 edit');
    await page.click('.legend [data-kind=failed]');
    await expect.poll(async () => (await calls())[0]).toBe('#25 edit');
    expect(await page.evaluate(() => location.hash)).toContain('kind=failed');
    await (await inside(running)).evaluate(`store.command('deleteSession', 'http://localhost:7 many')`);
    await shows(page, '.notice strong').toEqual(['This session is not in history']);
  });

  test("today's totals lead to the slowest run, even under an id that an address cannot hold", async () => {
    const midnight = new Date().setHours(0, 0, 0, 0);
    const slow = runOf(midnight, [phase('approval', 0, 60_000), call('deploy', 60_000, 120_000)], { cost: 0.25 });
    const quick = runOf(midnight + 200_000, [phase('output', 0, 1000)], { outcome: 'failed' });
    // Made in the page, since a driver cannot send half a surrogate pair.
    await (
      await inside(running)
    ).evaluate(
      async (runs) => {
        const { store } = globalThis as any;
        const id = `odd${String.fromCharCode(0xd800)}`;
        const session = { id, parentId: id, origin: 'http://localhost:8', protocol: 'ai-sdk', name: 'Odd' };
        for (const { spans, ...run } of runs) await store.write((tx: unknown) => store.putRun(tx, session, run, spans));
      },
      [slow, quick],
    );
    const page = await open('sessions&search=today');
    await shows(page, '.sessions tbody th').toEqual(['Odd']);
    await shows(page, '[aria-labelledby=today] :is(dd, .usage)').toEqual([
      '2m 01s',
      '1m 00s',
      '2',
      '1',
      '0',
      'Cost ≥ $0.25',
    ]);
    await page.click('[aria-labelledby=today] li a');
    await shows(page, '.sentence').toEqual(['3m 00s: 2m 00s in deploy, 1m 00s waiting for you']);
    expect(await page.$('.session-head a')).toBeNull();
    await page.click('[aria-label="Delete Odd"]');
    await page.locator('dialog .destroy').click();
    await shows(page, '[aria-labelledby=today] li').toEqual([]);
  });

  test('a search finds an earlier run, and opens on it', async () => {
    const page = await open('sessions&search=tiny completed ' + new Date(AT + DAY).toLocaleDateString('sv'));
    await shows(page, '.sessions tbody tr').toEqual([expect.stringContaining('| tiny | 1 of 3 | Completed |')]);
    await page.click('.sessions tbody a');
    await shows(page, '.row[aria-selected=true]').toEqual([expect.stringMatching(/^Run 2/)]);
  });

  test("a run's heading keeps all of its time, with failures and another year's date", async () => {
    const spans = Array.from({ length: 12 }, (_, n) => call('bash', n * 10, 5, { outcome: 'failed' }));
    const run = runOf(+new Date(2025, 11, 28, 22, 48), spans, { outcome: 'unknown' });
    await storeSessions(running, [sessionOf('late', [run], { origin: 'http://localhost:6' })]);
    const page = await open('session=http://localhost:6 late');
    await shows(page, '.heading').toEqual([expect.stringMatching(/^Run 1 · 12 failed .*2025.*:48/)]);
    const cut = () =>
      page.$eval('.row.run .name', (cell) => {
        const room = cell.getBoundingClientRect();
        return [...cell.querySelectorAll('.heading > *')]
          .filter((part) => {
            const { right, bottom } = part.getBoundingClientRect();
            return part.scrollWidth > part.clientWidth || right > room.right || bottom > room.bottom;
          })
          .map((part) => part.textContent);
      });
    for (const width of [1400, 1200, 800, 360]) {
      await page.$eval('main', ({ style }, width) => void (style.width = `${width}px`), width);
      expect(await cut(), `at ${width} px`).toEqual([]);
    }
    await (await inside(running)).evaluate(`store.command('deleteSession', 'http://localhost:6 late')`);
    await shows(page, '.notice strong').toEqual(['This session is not in history']);
  });

  test('the board says when recording is paused', async () => {
    await changeSettings(running, { paused: true });
    const page = await open();
    await shows(page, '.paused').toEqual([expect.stringContaining('Recording is paused')]);
    await page.click('.paused button');
    await shows(page, '.paused').toEqual([]);
  });

  test('figures across history come with their counts, and follow the filters', async () => {
    const page = await open('history');
    const [tools, models] = ['[aria-labelledby=tools]', '[aria-labelledby=models]'];
    await shows(page, `${tools} tbody tr`).toContain('rm | 1 | – | 1 | 0 | – | – | –');
    await shows(page, `${tools} .left-out`).toEqual([expect.stringContaining('denied calls (1)')]);
    await page.locator(`${tools} th:nth-child(3) button`).click();
    await shows(page, `${tools} tbody tr:first-child th`).toEqual([HOSTILE]);
    await shows(page, '.usage-table tbody tr').toContainEqual(
      expect.stringMatching(/^deepseek-chat \| \d+ \| ≥ 18,204 \| ≥ 1,312$/),
    );
    await page.select('[name=origin]', OTHER);
    await page.evaluate(() => void (location.hash = 'sessions'));
    await page.waitForSelector('.sessions');
    await page.evaluate(() => history.back());
    await shows(page, `${tools} tbody tr`).toEqual([`${HOSTILE} | 3 | 33% 1/3 | 0 | 3 | 200ms | 900ms | 1.2s`]);
    await shows(page, `${models} tbody tr`).toEqual(['tiny | 3 | 0% 0/3 | 3 | 400ms | 1.8s']);
    await page.focus(`${tools} [role=listbox]`);
    await press(page, 'Home');
    await shows(page, `${tools} .reading`).toEqual([expect.stringMatching(/Calls\s1 · Failed\s1.*Median\s100ms/)]);

    await page.$eval(
      '[name=lastDay]',
      (field, day) => {
        (field as HTMLInputElement).value = day;
        field.dispatchEvent(new Event('change'));
      },
      new Date(AT + DAY).toLocaleDateString('sv'),
    );
    await shows(page, `${tools} [data-figure=median]`).toEqual(['150ms']);
    await page.select('[name=outcome]', 'call failed');
    await shows(page, `${tools} [data-figure=median]`).toEqual(['100ms']);
    await page.select('[name=model]', 'deepseek-chat');
    await shows(page, '.notice').toEqual(['No run matches these filters']);
  });

  test('a live run shows as a tile and grows in its timeline', async () => {
    const puppet = await startPuppet();
    onTestFinished(puppet.close);
    const chat = await running.browser.newPage();
    onTestFinished(() => chat.close());
    await chat.goto(puppet.origin);
    const run = await puppet.prompt(chat);
    const page = await open();
    await shows(page, '.tile strong').toEqual(['Waiting']);
    run.call('deploy');
    run.ask('deploy');
    await shows(page, '.tile strong').toEqual(['Needs you: deploy']);
    await shows(page, '.tile a').toEqual(['Puppet chat']);

    await page.click('.tile a');
    run.answer('deploy', true);
    const deploy = '.row[data-kind=tool]';
    await shows(page, deploy).toEqual([expect.stringMatching(/^deploy \| Running/)]);
    const first = await texts(page, deploy);
    await shows(page, deploy).not.toEqual(first);
    run.succeed('deploy');
    run.finish();
    await shows(page, '.row .outcome').toEqual(['Completed', 'Done']);
    await shows(page, '.shares tfoot .number').toEqual(await texts(page, '.row.run .number:not(.muted)'));
  });

  test.runIf(running.name === 'chromium')('every view passes axe', async () => {
    const page = await open();
    const views = {
      sessions: '.sessions',
      history: '.chart',
      [`session=${ORIGIN} rich`]: '.shares',
      'session=no': '.notice',
    };
    for (const [hash, ready] of Object.entries(views)) {
      await page.evaluate((hash) => void (location.hash = hash), hash);
      await page.waitForSelector(ready);
      expect(await violations(page)).toEqual([]);
    }
  });

  test('sessions are searched, renamed and deleted by keyboard', async () => {
    const page = await open();
    const names = '.sessions tbody th';
    await shows(page, names).toEqual(expect.arrayContaining([HOSTILE, 'Fix the flaky checkout test', 'Long job']));
    await page.type('[type=search]', ' DeepSeek  3080');
    await shows(page, names).toEqual(['Fix the flaky checkout test', 'Long job']);

    await press(page, 'Tab', 'Tab', 'Enter');
    await page.waitForSelector('dialog input:focus');
    await page.keyboard.type('Checkout');
    await press(page, 'Enter');
    await shows(page, names).toEqual(['Checkout', 'Long job']);
    await page.waitForSelector('[aria-label="Rename Checkout"]:focus');
    await press(page, 'Tab', 'Enter');
    await shows(page, 'dialog :focus').toEqual(['Cancel']);
    await press(page, 'Tab', 'Enter');
    await shows(page, names).toEqual(['Long job']);
    await page.waitForSelector('[type=search]:focus');
    expect((await storedSessions(running, ORIGIN)).map(({ id }) => id)).toEqual(['orphan']);
  });
});
