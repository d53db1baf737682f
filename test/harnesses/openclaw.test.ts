import { expect } from 'vitest';
import type { Bench } from './checks/bench.ts';
import { endWhileAway } from './checks/disruptions.ts';
import { checkBounds, spansOf } from './checks/durations.ts';
import { checkHarness } from './checks/suite.ts';
import { openclaw } from './drivers/openclaw.ts';

/** A subagent outlives the run that spawned it, and its report starts another. */
async function backgroundSubagent(bench: Bench): Promise<void> {
  const play = await bench.play('subagent');
  await expect
    .poll(() => bench.runsOf(play), { timeout: 90_000 })
    .toMatchObject([{ outcome: 'completed' }, { outcome: 'completed' }]);
  const [run] = await bench.runsOf(play);
  expect(spansOf(run!, 'tool')).toMatchObject([{ tool: 'sessions_spawn', outcome: 'ok' }]);
  const children = (await bench.sessions()).filter(({ parentId }) => parentId === run!.session.id);
  expect(children).toMatchObject([{ runs: [{ outcome: 'completed' }] }]);
  expect(spansOf(children[0]!.runs[0]!, 'tool')).toMatchObject([{ tool: 'exec', outcome: 'ok' }]);
  await bench.harness.open(bench.page);
}

/** History leaves out a command's own duration, so the checks before it are counted too, as an upper bound. */
async function absence(bench: Bench): Promise<void> {
  const play = await endWhileAway(bench);
  await checkBounds(play, (await bench.runsOf(play))[0]!, { batched: true });
}

checkHarness(openclaw, {
  protocol: 'openclaw',
  model: 'scripted',
  tokens: ['output'],
  // The gateway says nothing of a call until it runs. After reasoning, it holds text back to the end of the step.
  standIns: { call: ['waiting', 'reasoning', 'output'], output: ['output', 'reasoning'] },
  misses: { agreement: { reason: 'the page gets its messages up to half a second late', worst: 0.95 } },
  scenarios: [
    'plain',
    'pixels',
    'tool',
    'parallel',
    'failure',
    'approval',
    'denial',
    'question',
    'retry',
    'error',
    'stop',
    'interruption',
    'reload',
    'reloadAsking',
    'sessions',
    'death',
  ],
  more: {
    'a subagent is a session of its own': backgroundSubagent,
    absence,
  },
});
