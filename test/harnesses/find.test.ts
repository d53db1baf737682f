// Several sessions in one tab of a real harness: they can be told apart, and going to one opens it.
import type { Page } from 'puppeteer-core';
import { expect, onTestFinished, test } from 'vitest';
import { launch } from '../support/browser.ts';
import { inside } from '../support/inside.ts';
import { expectNote, expectTexts, openPopup, press, textsOf } from '../support/popup.ts';
import { dsh } from './drivers/dsh.ts';
import { kimi } from './drivers/kimi.ts';
import { opencode2 } from './drivers/opencode2.ts';
import { opencode } from './drivers/opencode.ts';
import { qwen } from './drivers/qwen.ts';
import type { Driver } from './rig/driver.ts';
import { LOOPBACK_ONLY, startHarness } from './rig/harness.ts';

/** The first start of a harness installs it. */
const INSTALLING = { timeout: 900_000 };

/** The play whose prompt is in the conversation on screen. */
const expectPlay = (page: Page) =>
  expect.poll(() => page.evaluate(() => [...document.body.innerText.matchAll(/play \w+ as (\w+)/g)].at(-1)?.[1]));

async function start(driver: Driver) {
  const harness = await startHarness(driver);
  onTestFinished(harness.close);
  const running = await launch({ args: LOOPBACK_ONLY });
  onTestFinished(running.close);
  const home = await inside(running);
  const page = await running.browser.newPage();
  await page.setViewport({ width: 1280, height: 800 });
  await harness.open(page);
  return {
    harness,
    running,
    home,
    page,
    expectBadge: () => expect.poll(() => home.evaluate('chrome.action.getBadgeText({})')),
  };
}

test.each([dsh, opencode])('$name opens the session that the user goes to', INSTALLING, async (driver) => {
  const { harness, running, page, expectBadge } = await start(driver);
  const plays = [];
  for (const [script, badge] of Object.entries({ held: '…', approval: '?' } as const)) {
    plays.push(await harness.play(page, script as 'held' | 'approval'));
    await expectBadge().toBe(badge);
    // The scripted model gives every session the same title.
    await expect
      .poll(() => page.evaluate(() => document.title + document.querySelector('h1')?.innerText))
      .toContain('Title');
    await driver.newSession!(page);
  }
  plays.push(await harness.play(page, 'held'));
  await plays[2]!.reached('tool-start');
  await expectNote(page).toContain('Another session needs you');

  const popup = await openPopup(running, page);
  await expectTexts(popup, '.live .name').toEqual(Array(3).fill(expect.stringMatching(/ #\w{4} · Title/)));
  const names = await textsOf(popup, '.live .name');
  expect(new Set(names).size).toBe(3);
  await expectTexts(popup, '.session h2').toEqual([names[0]]);

  const icons = `chrome.tabs.query({ url: '${harness.place.origin}/*' }).then(([tab]) => tab.favIconUrl)`;
  await expect.poll(() => popup.evaluate(icons)).toMatch(/#waitlight$/);

  // The question comes first, and then the run that began last.
  for (const [name, play] of [
    [names[2], plays[0]],
    [names[0], plays[1]],
    [names[1], plays[2]],
  ] as const) {
    await popup.bringToFront();
    await press(popup, `Go to ${name}`);
    await expectPlay(page).toBe(play!.id);
  }

  // A narrow window has no room for the list of sessions.
  await page.setViewport({ width: 700, height: 800 });
  await expectNote(page).toContain('Another session needs you');
  await page.locator('waitlight-overlay >>> .note button').click();
  await expectPlay(page).toBe(plays[1]!.id);
  await expectNote(page).toBe('');
  await plays[1]!.approve();
  await expectBadge().toBe('2…');
});

test.each([dsh, opencode, opencode2, kimi, qwen])(
  '$name names a session after it is left',
  INSTALLING,
  async (driver) => {
    const { harness, running, home, page, expectBadge } = await start(driver);
    await (await harness.play(page, 'held')).reached('tool-start');
    await expectBadge().toBe('…');
    await driver.newSession!(page);
    // A hidden page may not renew its list.
    await expect.poll(() => page.evaluate(() => document.body.innerText)).toMatch(/Title|play held/);
    // The scripted model names a session at once. This is what is known of one that was left before that.
    await home.evaluate(`chrome.storage.session.get().then(({ alerts }) =>
    chrome.storage.session.set({ titles: Object.keys(alerts).map((key) => [key, 'New session']) }))`);
    await expectTexts(await openPopup(running, page), '.session h2').toEqual([
      expect.stringMatching(/Title|play held/),
    ]);
  },
);

test('a subagent of opencode that needs the user outranks its working parent', INSTALLING, async () => {
  const { harness, running, home, page } = await start(opencode);
  await harness.play(page, 'delegation');
  await home.bringToFront();
  await expect.poll(() => home.evaluate('chrome.action.getTitle({})')).toBe('Waitlight\nNeeds you: 1');
  await expectTexts(await openPopup(running, page), '.state strong').toEqual(['Needs you: bash']);
});

test('qwen opens a session by its address', INSTALLING, async () => {
  const { harness, running, page } = await start(qwen);
  const play = await harness.play(page, 'held');
  await play.reached('tool-start');
  await qwen.newSession!(page);
  await press(await openPopup(running, page), 'Go to session');
  await expect.poll(() => page.url()).toContain('/session/');
  await page.waitForSelector(`::-p-text(play held as ${play.id})`);
});
