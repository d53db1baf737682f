import { expect } from 'vitest';
import type { Bench } from './checks/bench.ts';
import { callBack, unfollowed } from './checks/call-back.ts';
import { holdTool } from './checks/disruptions.ts';
import { checkBounds, spansOf } from './checks/durations.ts';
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

/** The page hears only the session on screen, and catches up on another when it returns to it. */
async function leaveSession(bench: Bench): Promise<void> {
  const play = await holdTool(bench);
  const address = bench.page.url();
  await qwen.newSession!(bench.page);
  await bench.shows('idle');
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'unknown' }]);
  await play.release();
  await play.reached('last-step-end');
  await bench.page.goto(address);
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }]);
  const [run] = await bench.runsOf(play);
  // The server has dropped its journal by now.
  await checkBounds(play, run!);
  expect([run!.inputTokens, run!.outputTokens]).toEqual([240, 60]);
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
    'interruption',
    'reload',
    'reloadAsking',
    'death',
  ],
  more: {
    callBack,
    unfollowed,
    'a subagent is one tool': subagentAsTool,
    'a run that ends off screen is completed on return': leaveSession,
    'a subagent asks for an approval': subagentApproval,
  },
});
