import { expect } from 'vitest';
import { inside } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';
import type { Bench } from './bench.ts';
import { spansOf } from './durations.ts';

/** An approval gives a badge though the only open tab has never shown its session, and is stored once. */
export async function offScreen(bench: Bench): Promise<void> {
  const { page, running, harness } = bench;
  const other = await running.browser.newPage();
  await harness.open(other);
  await page.bringToFront();
  const play = await bench.play('lateApproval');
  await play.reached('request');
  await bench.shows('waiting');
  const address = page.url();
  await page.goto('about:blank');

  const extension = await inside(running);
  await play.reached('step-end');
  await expect.poll(() => extension.evaluate('chrome.action.getBadgeText({})')).toBe('?');
  expect(await overlayNow(other)).toMatch(/^(none|idle)$/);

  await page.goto(address);
  await bench.shows('approval');
  await play.approve();
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }]);
  const run = await bench.ended(play);
  expect(spansOf(run, 'approval')).toMatchObject([{ tool: (await play.reached('call')).tool }]);
  await other.close();
}
