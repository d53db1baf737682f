import { expect } from 'vitest';
import { endWhileAway } from './checks/absence.ts';
import type { Bench } from './checks/bench.ts';
import { spansOf } from './checks/durations.ts';
import { checkHarness } from './checks/suite.ts';
import { qwen } from './drivers/qwen.ts';

/** The page asks the server to leave out a subagent's own steps. */
async function subagentAsTool(bench: Bench): Promise<void> {
  const run = await bench.completed(await bench.play('subagent'));
  expect(spansOf(run, 'tool')).toMatchObject([{ tool: 'agent', outcome: 'ok' }]);
  expect(spansOf(run, 'tool')[0]!.durationMs).toBeGreaterThan(800);
}

/** The end of a subagent's call is never told, so it must not be left running. */
async function subagentApproval(bench: Bench): Promise<void> {
  const play = await bench.play('delegation');
  await bench.shows('approval run_shell_command');
  await bench.shoot('approval');
  await play.approve();
  await play.reached('last-step-end');
  const run = await bench.ended(play);
  expect(spansOf(run, 'approval')).toHaveLength(1);
  expect(spansOf(run, 'tool')).toMatchObject([{ tool: 'agent', outcome: 'ok' }]);
}

/** The page hears only the session on screen. */
async function leaveSession(bench: Bench): Promise<void> {
  await endWhileAway(bench, async (page) => {
    await qwen.newSession!(page);
    await bench.shows('idle');
  });
}

checkHarness(qwen, {
  protocol: 'qwen',
  model: 'scripted',
  tokens: ['input', 'output'],
  // Retries happen inside its model client, and are not on the wire.
  scenarios: [
    'plain',
    'pixels',
    'tool',
    'parallel',
    'failure',
    'approval',
    'denial',
    'question',
    'error',
    'stop',
    'reload',
    'death',
  ],
  more: {
    'a subagent is one tool': subagentAsTool,
    'a run that ends off screen is completed on return': leaveSession,
    'a subagent asks for an approval': subagentApproval,
  },
});
