import { expect } from 'vitest';
import type { Bench } from './checks/bench.ts';
import { holdTool } from './checks/disruptions.ts';
import { checkDurations, spansOf } from './checks/durations.ts';
import { batch, cutOff } from './checks/limits.ts';
import { checkHarness } from './checks/suite.ts';
import { adk, setStreaming } from './drivers/adk.ts';

/** A subagent's own events are not sent. */
async function subagentAsTool(bench: Bench) {
  const run = await bench.completed(await bench.play('subagent'));
  expect(spansOf(run, 'tool')).toMatchObject([{ tool: 'helper', outcome: 'ok' }]);
}

/** Each step arrives whole at its end, so all of the model's time is a wait. */
async function streamingOff(bench: Bench) {
  await setStreaming(bench.page, false);
  const play = await bench.play('tool');
  await play.reached('last-step-end');
  const run = await bench.ended(play);
  await setStreaming(bench.page, true);
  expect(run.spans.map(({ kind }) => kind)).toEqual(['waiting', 'tool', 'waiting']);
  expect([run.outcome, run.inputTokens]).toEqual(['completed', 240]);
  await checkDurations(bench, play, run);
}

/** With streaming on, this version of ADK asks the model again and does not wait for the answer. */
async function question(bench: Bench) {
  await setStreaming(bench.page, false);
  const play = await bench.play('question');
  await bench.shows('approval');
  await play.answer();
  await play.reached('last-step-end');
  const run = await bench.ended(play);
  await setStreaming(bench.page, true);
  expect(run.outcome).toBe('completed');
  expect(spansOf(run, 'approval')).toMatchObject([{ tool: 'get_user_choice' }]);
  expect(spansOf(run, 'tool')).toMatchObject([{ outcome: 'ok', durationMs: 0 }]);
}

/** A new session takes no prompt until the old one's run is over. That run is recorded, and is not shown. */
async function sessions(bench: Bench) {
  const first = await holdTool(bench);
  await adk.newSession!(bench.page);
  await bench.shows('idle');
  const since = bench.shown.length;
  await first.release();
  const one = await bench.ended(first);
  expect([one.outcome, bench.shown.slice(since)]).toEqual(['completed', []]);
  await checkDurations(bench, first, one);
  expect((await bench.completed(await bench.play('plain'))).session.id).not.toBe(one.session.id);
}

checkHarness(adk, {
  protocol: 'adk',
  tokens: ['input', 'output'],
  // Gemini sends a call whole, so the state before it lasts while it is written.
  standIns: { call: ['waiting', 'output'] },
  pace: { isHeavy: true },
  misses: { alert: { reason: 'the page redraws the whole conversation for each token, so it hears late' } },
  scenarios: [
    'plain',
    'tool',
    'failure',
    'approval',
    'denial',
    'error',
    'stop',
    'interruption',
    'reloadAsking',
    'death',
  ],
  more: { batch, cutOff, subagentAsTool, streamingOff, question, sessions },
});
