import { expect } from 'vitest';
import type { Bench } from './checks/bench.ts';
import { callBack, unfollowed } from './checks/call-back.ts';
import { spansOf } from './checks/durations.ts';
import { batch, newChat } from './checks/limits.ts';
import { withGlobal } from './checks/page-setting.ts';
import { checkHarness } from './checks/suite.ts';
import { mastra } from './drivers/mastra.ts';

/** The wire says nothing of a retry, so it is part of the wait. */
async function silentRetry(bench: Bench) {
  const run = await bench.completed(await bench.play('retry'));
  expect(spansOf(run, 'waiting')).toHaveLength(1);
}

/** Without a subscription, the prompt and the approval are each answered by a stream. */
async function unsubscribed(bench: Bench) {
  await withGlobal(bench, 'MASTRA_AGENT_SIGNALS', 'false', async () => {
    const play = await bench.play('approval');
    await bench.shows('approval');
    await Promise.all([
      bench.page.waitForRequest((request) => request.url().endsWith('/approve-tool-call')),
      play.approve(),
    ]);
    const run = await bench.completed(play);
    expect(spansOf(run, 'approval')).toHaveLength(1);
    expect([spansOf(run, 'tool'), run.inputTokens]).toMatchObject([[{ outcome: 'ok' }], 240]);
  });
}

checkHarness(mastra, {
  protocol: 'mastra',
  model: 'scripted',
  tokens: ['input', 'output'],
  standIns: { retry: 'waiting' },
  misses: { toolTime: { reason: 'the wire has no times, so a call includes Mastra’s work around it', worst: 150 } },
  pace: { typesSlowly: true },
  scenarios: [
    'plain',
    'pixels',
    'tool',
    'failure',
    'approval',
    'denial',
    'question',
    'error',
    'stop',
    'interruption',
    'reloadAsking',
    'subagent',
    'reload',
    'death',
  ],
  more: { callBack, unfollowed, batch, newChat, silentRetry, unsubscribed },
});
