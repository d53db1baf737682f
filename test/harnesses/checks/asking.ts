import { expect } from 'vitest';
import { inside } from '../../support/inside.ts';
import { until } from '../rig/until.ts';
import type { Bench } from './bench.ts';
import { spansOf } from './durations.ts';

/** An approval in a session that the user has left is on the toolbar's badge, and Waitlight leads back to it. */
export async function leaveAsking(bench: Bench): Promise<void> {
  const badge = async () => (await inside(bench.running)).evaluate('chrome.action.getBadgeText({})');
  const play = await bench.play('lateApproval');
  await play.reached('request');
  await bench.shows('waiting');
  const key = `${bench.harness.place.origin} ${(await until('the run to be stored', async () => (await bench.runsOf(play))[0])).session.id}`;
  await bench.driver.newSession!(bench.page);
  await bench.shows('idle');
  await bench.ended(await bench.play('hello'));
  await expect.poll(badge).toBe('?');
  await bench.shoot('left-asking');
  await (await inside(bench.running)).evaluate(`store.command('visit', ${JSON.stringify(key)})`);
  await bench.shows('approval');
  await play.approve();
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }, {}]);
  expect(spansOf((await bench.runsOf(play))[0]!, 'approval')).toHaveLength(1);
  await expect.poll(badge).not.toBe('?');
}

/** A stop while the agent waits for the user ends the wait and the run. */
export async function stopWhileAsked(bench: Bench): Promise<void> {
  const play = await bench.play('approval');
  await bench.shows('approval');
  await play.stop();
  expect((await bench.ended(play)).outcome).toBe('stopped');
}
