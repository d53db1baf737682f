import { expect } from 'vitest';
import { changeSettings, inside } from '../../support/inside.ts';
import { overlayNow, statesOf } from '../../support/overlay.ts';
import type { Bench } from './bench.ts';
import { checkDurations, spansOf } from './durations.ts';

/** Starts a tool that runs until it is released, and waits for the overlay to show it. */
export async function holdTool(bench: Bench) {
  const play = await bench.play('held');
  await play.reached('tool-start');
  await bench.shows('tool');
  return play;
}

/** Lets a run end while its page is closed, and opens the page again. */
export async function endWhileAway(bench: Bench) {
  const play = await holdTool(bench);
  const address = bench.page.url();
  await bench.page.goto('about:blank');
  // Well before the background's next look for frames that have gone without a word.
  await expect.poll(() => bench.runsOf(play), { timeout: 10_000 }).toMatchObject([{ outcome: 'unknown' }]);
  await play.release();
  await play.reached('last-step-end');
  await bench.page.goto(address);
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }]);
  return play;
}

/** Resolves once a page's timers have run on time for half a second. A page that is still loading reads its stream late. */
const CALM = `(async () => {
  for (let onTime = 0; onTime < 10; ) {
    const from = performance.now();
    await new Promise((resolve) => setTimeout(resolve, 50));
    onTime = performance.now() - from < 80 ? onTime + 1 : 0;
  }
})()`;

/** The scenarios in which something gets in a run's way. */
export const DISRUPTIONS = {
  async stop(bench) {
    const play = await holdTool(bench);
    await play.stop();
    const run = await bench.ended(play).finally(play.release);
    expect(run.outcome).toBe('stopped');
    expect(spansOf(run, 'tool')).toMatchObject([{ outcome: 'stopped' }]);
  },

  /** A stop while the model reasons. */
  async interruption(bench) {
    const play = await bench.play('slow');
    await bench.shows('reasoning');
    await play.stop();
    expect((await bench.ended(play)).outcome).toBe('stopped');
  },

  /** A reload in the middle of a tool keeps one run, and the tool's whole duration. */
  async reload(bench) {
    const play = await holdTool(bench);
    await bench.page.reload();
    await bench.shows('tool');
    await bench.page.evaluate(CALM);
    await play.release();
    await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }]);
    await checkDurations(bench, play, await bench.ended(play));
  },

  /** A reload while the agent waits for the user still shows that it does. */
  async reloadAsking(bench) {
    const play = await bench.play('approval');
    await bench.shows('approval');
    await bench.page.reload();
    await bench.shows('approval');
    await play.approve();
    await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }]);
    const run = await bench.ended(play);
    await checkDurations(bench, play, run);
    expect(spansOf(run, 'approval')).toHaveLength(1);
  },

  /** A run that ends while its page is closed is completed from the harness's history. */
  async absence(bench) {
    const play = await endWhileAway(bench);
    await checkDurations(bench, play, (await bench.runsOf(play))[0]!);
  },

  /** The harness tells a whole run again at a reload. What was deleted, or done during a pause, stays out. */
  async fences(bench) {
    const extension = await inside(bench.running);
    for (const isDeleted of [true, false]) {
      await bench.page.bringToFront();
      await changeSettings(bench.running, { paused: !isDeleted });
      const play = await bench.play('twoSteps');
      await play.reached('tool-end');
      await expect.poll(async () => (await play.truth()).filter(({ what }) => what === 'tool-start')).toHaveLength(2);
      await bench.shows('tool');
      if (isDeleted) await extension.evaluate(`store.command('deleteEverything')`);
      else await changeSettings(bench.running, { paused: false });
      const fencedAt = Date.now();
      await bench.page.reload();
      await bench.shows('tool');
      await play.release((await play.truth()).findLast(({ what }) => what === 'tool-start')!.callId);
      const run = await bench.ended(play);
      expect([run.outcome, run.joined, spansOf(run, 'tool').length]).toEqual(['completed', true, 1]);
      expect(run.startedAt).toBeGreaterThan(fencedAt - 1000);
    }
  },

  /** A run whose tab was left is shown by another tab that opens its session, and completed from there. */
  async reopening(bench) {
    const play = await holdTool(bench);
    const address = bench.page.url();
    await bench.page.goto('about:blank');
    await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'unknown' }]);
    const other = await bench.running.browser.newPage();
    await other.goto(address);
    await expect.poll(() => overlayNow(other)).toMatch(/^tool/);
    await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'running' }]);
    await play.release();
    await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }]);
    await checkDurations(bench, play, (await bench.runsOf(play))[0]!);
    await other.close();
    await bench.page.goto(address);
  },

  /** A second tab on the same server shows its own session, and adds no second copy of a run. */
  async tabs(bench) {
    const play = await holdTool(bench);
    const other = await bench.running.browser.newPage();
    await bench.harness.open(other);
    await expect.poll(() => overlayNow(other)).toMatch(/^(none|idle)$/);
    await bench.page.bringToFront();
    const since = bench.shown.length;
    await play.release();
    await expect.poll(() => statesOf(bench.shown.slice(since))).toContain('output');
    await checkDurations(bench, play, await bench.ended(play));
    await other.close();
  },

  /** Both sessions are recorded, and the overlay follows the one on screen. */
  async sessions(bench) {
    const first = await holdTool(bench);
    await bench.driver.newSession!(bench.page);
    await bench.shows('idle');
    const second = await bench.play('plain');
    await bench.completed(second);
    const since = bench.shown.length;
    await first.release();
    await expect.poll(() => bench.runsOf(first)).toMatchObject([{ outcome: 'completed' }, { outcome: 'completed' }]);
    const [one, other] = await bench.runsOf(first);
    expect(one!.session.id).not.toBe(other!.session.id);
    await checkDurations(bench, first, one!);
    expect(bench.shown.slice(since)).toEqual([]);
  },

  /** The server is killed in the middle of a tool. Only `revival` can follow it. */
  async death(bench) {
    const play = await holdTool(bench);
    await bench.harness.kill();
    await bench.shows('disconnected');
    await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'unknown' }]);
    expect(spansOf((await bench.runsOf(play))[0]!, 'tool')).toMatchObject([{ outcome: 'unknown' }]);
  },

  /** When the server is back, the run that died with it is not taken for a live one, and the next is recorded. */
  async revival(bench) {
    await bench.harness.revive();
    await bench.page.reload();
    await bench.page.waitForSelector(bench.driver.buttons.model!);
    const play = await bench.play('tool');
    await play.reached('last-step-end');
    const run = await bench.ended(play);
    await checkDurations(bench, play, run);
    expect(run.session.runs.slice(-2).map(({ outcome }) => outcome)).toEqual(['unknown', 'completed']);
  },
} satisfies Record<string, (bench: Bench) => Promise<void>>;
