import type { Page } from 'puppeteer-core';
import { expect } from 'vitest';
import type { Bench } from './bench.ts';
import { checkDurations } from './durations.ts';

/** A run that ends after the page `leaves` it reads as unknown, until the page returns and loads its history. */
export async function endWhileAway(bench: Bench, leave: (page: Page) => Promise<unknown>): Promise<void> {
  const play = await bench.play('held');
  await play.reached('tool-start');
  await bench.shows('tool');
  const address = bench.page.url();
  await leave(bench.page);
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'unknown' }]);
  await play.release();
  await play.reached('last-step-end');
  await bench.page.goto(address);
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }]);
  await checkDurations(bench, play, (await bench.runsOf(play))[0]!);
}
