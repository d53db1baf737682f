// In place of a shared scenario, for a wire that says less: what is stored must still be true.
import { expect } from 'vitest';
import { overlayNow } from '../../support/overlay.ts';
import type { Bench } from './bench.ts';
import { holdTool } from './disruptions.ts';
import { spansOf, TOLERANCE_MS } from './durations.ts';

/** Calls made together are answered together. Each is kept with the batch's time, and none passes for measured. */
export async function batch(bench: Bench): Promise<void> {
  const play = await bench.play('parallel');
  const spans = spansOf(await bench.completed(play), 'tool');
  expect(spans.map(({ outcome, batched, timing }) => [outcome, batched, timing])).toEqual(
    Array(4).fill(['ok', true, undefined]),
  );
  for (const { durationMs } of spans) expect(durationMs).toBeGreaterThan(1300 - TOLERANCE_MS);
  bench.figures.notes.push(
    `calls of 1.3, 0.4, 1 and 0.7 s, answered together: at most ${spans[0]!.durationMs} ms each`,
  );
}

/** A reload cuts the page off from the run, so its ending is unknown. */
export async function cutOff(bench: Bench): Promise<void> {
  const play = await holdTool(bench);
  await bench.page.reload();
  await play.release();
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'unknown' }]);
  expect(spansOf((await bench.runsOf(play))[0]!, 'tool')).toMatchObject([{ outcome: 'unknown' }]);
  expect(await overlayNow(bench.page)).toMatch(/^(none|idle)$/);
}

/** A new chat cuts the page off from the old one's run, and gets a session of its own. */
export async function newChat(bench: Bench): Promise<void> {
  const first = await holdTool(bench);
  await bench.driver.newSession!(bench.page);
  await bench.shows('idle');
  const second = await bench.completed(await bench.play('plain'));
  await first.release();
  const [run] = await bench.runsOf(first);
  expect(run!.session.id).not.toBe(second.session.id);
  expect(run!.outcome).toBe('unknown');
}
