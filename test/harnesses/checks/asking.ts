import { expect } from 'vitest';
import { inside } from '../../support/inside.ts';
import type { Bench } from './bench.ts';
import { spansOf } from './durations.ts';

/** An approval in a session that the user has left is on the toolbar's badge, and shows on coming back. */
export async function leaveAsking(bench: Bench): Promise<void> {
  const badge = async () => (await inside(bench.running)).evaluate('chrome.action.getBadgeText({})');
  const play = await bench.play('lateApproval');
  await play.reached('request');
  await bench.shows('waiting');
  await bench.driver.newSession!(bench.page);
  await bench.shows('idle');
  await expect.poll(badge).toBe('?');
  await bench.shoot('left-asking');
  await bench.page.evaluate(() => history.back());
  await bench.shows('approval');
  // llama.cpp's page does not draw the approval's buttons again.
  await play.stop();
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'stopped' }]);
  expect(spansOf((await bench.runsOf(play))[0]!, 'approval')).toHaveLength(1);
  await expect.poll(badge).not.toBe('?');
  await bench.harness.open(bench.page);
}

/** A stop while the agent waits for the user ends the wait and the run. */
export async function stopWhileAsked(bench: Bench): Promise<void> {
  const play = await bench.play('approval');
  await bench.shows('approval');
  await play.stop();
  expect((await bench.ended(play)).outcome).toBe('stopped');
  // After that, llama.cpp's page may queue the next prompt and never send it, with or without Waitlight.
  await bench.harness.open(bench.page);
}
