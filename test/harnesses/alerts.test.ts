import { expect, onTestFinished, test } from 'vitest';
import { changeSettings, inside } from '../support/inside.ts';
import { launchNotifying } from '../support/notifications.ts';
import { dsh } from './drivers/dsh.ts';
import { opencode } from './drivers/opencode.ts';
import { LOOPBACK_ONLY, startHarness } from './rig/harness.ts';
import { MARKER, type ScriptName } from './rig/scripts.ts';

/** The first start of a harness installs it. */
const INSTALLING = { timeout: 900_000 };

test.each([dsh, opencode])('$name in two hidden tabs tells each event once', INSTALLING, async (driver) => {
  const harness = await startHarness(driver);
  onTestFinished(harness.close);
  const running = await launchNotifying({ args: LOOPBACK_ONLY });
  onTestFinished(running.close);
  const home = await inside(running);
  await changeSettings(running, { notifyNeedsYou: true, notifyFinished: true, longRunSeconds: 0 });
  const worker = (await (await running.browser.waitForTarget((each) => each.type() === 'service_worker')).worker())!;
  await worker.evaluate(`globalThis.told = [];
    chrome.notifications.create = new Proxy(chrome.notifications.create, {
      apply: (create, self, args) => (told.push(args[1]), create.apply(self, args)),
    })`);
  const headlines = async () => ((await worker.evaluate('told')) as { title: string }[]).map(({ title }) => title);
  const shows = (text: string) => expect.poll(() => home.evaluate('chrome.action.getBadgeText({})')).toBe(text);

  const page = await running.browser.newPage();
  await harness.open(page);
  async function playUnseen(script: ScriptName) {
    await page.bringToFront();
    await shows('');
    const play = await harness.play(page, script);
    await home.bringToFront();
    return play;
  }

  const held = await playUnseen('held');
  await held.reached('tool-start');
  const second = await running.browser.newPage();
  await second.goto(page.url());
  await second.waitForSelector('waitlight-overlay');
  await home.bringToFront();
  await shows('…');
  await held.release();
  await shows('✓');

  await playUnseen('subagent');
  await shows('✓');
  // Its history comes again.
  await second.reload();
  await playUnseen('approval');
  await shows('?');
  const finished = expect.stringMatching(/^Finished after/);
  await expect.poll(headlines).toEqual([finished, finished, expect.stringMatching(/^Needs you: /)]);
  // A notification names its session by its title, and says nothing else that came from the page.
  const texts = JSON.stringify(await worker.evaluate('told'));
  expect(texts.replaceAll(`Title ${MARKER}`, '')).not.toContain(MARKER);
});
