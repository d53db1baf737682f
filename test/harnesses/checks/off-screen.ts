import { expect, onTestFinished } from 'vitest';
import { inside } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';
import { MARKER } from '../rig/scripts.ts';
import type { Bench } from './bench.ts';
import { spansOf } from './durations.ts';

/** An approval gives a badge though the only open tab has never shown its session, and is stored once. */
export async function offScreen(bench: Bench): Promise<void> {
  const { page, running, harness } = bench;
  const other = await running.browser.newPage();
  onTestFinished(() => other.close());
  await harness.open(other).finally(() => page.bringToFront());
  const play = await bench.play('lateApproval');
  await play.reached('request');
  await bench.shows('waiting');
  const address = page.url();
  await page.goto('about:blank');

  const extension = await inside(running);
  await play.reached('step-end');
  await expect.poll(() => extension.evaluate('chrome.action.getBadgeText({})')).toBe('?');
  expect(await overlayNow(other)).toMatch(/^(none|idle)$/);

  await page.goto(address, { waitUntil: 'domcontentloaded' });
  await bench.shows('approval');
  await play.approve();
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }]);
  const run = await bench.ended(play);
  expect(spansOf(run, 'approval')).toMatchObject([{ tool: (await play.reached('call')).tool }]);
}

/** A session is known by its title, and going to it from the popup puts it on screen. */
export async function visit(bench: Bench): Promise<void> {
  const { page, driver, running } = bench;
  const { session } = await bench.ended(await bench.play('hello'));
  const extension = await inside(running);
  await expect
    .poll(() => extension.evaluate(`chrome.storage.session.get('titles').then(JSON.stringify)`))
    .toContain(MARKER);
  await driver.newSession!(page);
  await extension.evaluate(`store.command('visit', '${session.origin} ${session.id}')`);
  await page.waitForSelector('::-p-text(Saying)');
  await expect.poll(() => page.url()).toContain(session.id);
}
