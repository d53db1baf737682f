import { expect } from 'vitest';
import type { Bench } from './checks/bench.ts';
import { spansOf, TOLERANCE_MS } from './checks/durations.ts';
import { batch } from './checks/limits.ts';
import { checkHarness } from './checks/suite.ts';
import { flowise } from './drivers/flowise.ts';

/** Nothing marks a tool's end, so its time is an upper bound, and it does not include the approval. */
async function approvedTool(bench: Bench) {
  const play = await bench.play('approval');
  await bench.shows('approval');
  await play.approve();
  const run = await bench.completed(play);
  expect(spansOf(run, 'approval')).toMatchObject([{ tool: 'deploy' }]);
  expect(spansOf(run, 'tool')).toMatchObject([{ tool: 'deploy', outcome: 'ok', batched: true, unchecked: true }]);
  expect(spansOf(run, 'tool')[0]!.durationMs).toBeGreaterThan(2300 - TOLERANCE_MS);
}

checkHarness(flowise, {
  protocol: 'flowise',
  model: 'scripted',
  // Its node for OpenAI-compatible servers drops reasoning. A call is told of when it is whole, and its end is not.
  standIns: { reasoning: 'waiting', call: ['waiting', 'output'], waiting: ['waiting', 'tool'] },
  scenarios: ['plain', 'denial', 'error', 'stop', 'death'],
  more: { approvedTool, batch },
});
