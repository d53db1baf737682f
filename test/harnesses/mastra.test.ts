import { expect } from 'vitest';
import type { Bench } from './checks/bench.ts';
import { spansOf } from './checks/durations.ts';
import { batch, newChat, reloadWhileAsked } from './checks/limits.ts';
import { checkHarness } from './checks/suite.ts';
import { mastra } from './drivers/mastra.ts';

/** The wire says nothing of a retry, so it is part of the wait. */
async function silentRetry(bench: Bench) {
  const run = await bench.completed(await bench.play('retry'));
  expect(spansOf(run, 'waiting')).toHaveLength(1);
}

checkHarness(mastra, {
  protocol: 'mastra',
  model: 'scripted',
  tokens: ['input', 'output'],
  standIns: { retry: 'waiting' },
  scenarios: [
    'plain',
    'tool',
    'failure',
    'approval',
    'denial',
    'question',
    'error',
    'stop',
    'subagent',
    'reload',
    'death',
  ],
  more: { batch, reloadWhileAsked, newChat, silentRetry },
});
