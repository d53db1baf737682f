import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { hide } from '../support/browser.ts';
import { overlayNow } from '../support/overlay.ts';
import { expectNote } from '../support/popup.ts';
import type { Bench, Traits } from './checks/bench.ts';
import { callBack, expectBadge } from './checks/call-back.ts';
import { spansOf, TOLERANCE_MS } from './checks/durations.ts';
import { checkHarness } from './checks/suite.ts';
import { cloudCli } from './drivers/cloudcli.ts';
import { promptFor } from './rig/scripts.ts';

/** Neither agent's own times are passed on, so a call's lies between the tool's clock and the model's. */
async function calls(bench: Bench): Promise<void> {
  for (const [script, outcome] of [
    ['tool', 'ok'],
    ['failure', 'failed'],
  ] as const) {
    const play = await bench.play(script);
    const spans = spansOf(await bench.completed(play), 'tool');
    expect(spans).toMatchObject([{ tool: 'Bash', outcome }]);
    const workedMs = (await play.reached('tool-end')).at - (await play.reached('tool-start')).at;
    const nextRequest = (await play.truth()).findLast(({ what }) => what === 'request')!;
    expect(spans[0]!.durationMs).toBeLessThan(nextRequest.at - (await play.reached('call')).at + TOLERANCE_MS);
    bench.figures.toolErrorsMs.push(Math.abs(spans[0]!.durationMs - workedMs));
  }
}

async function samePrompt(bench: Bench): Promise<void> {
  const play = await bench.play('plain');
  await bench.ended(play);
  await bench.driver.prompt(bench.page, promptFor('plain', play.id));
  await bench.shows('waiting');
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }, { outcome: 'completed' }]);
}

async function approvalElsewhere(bench: Bench): Promise<void> {
  const play = await bench.play('lateApproval');
  await play.reached('request');
  await bench.driver.newSession!(bench.page);
  await expectBadge(bench).toBe('?');
  await expectNote(bench.page).toContain('Another session needs you');
  await bench.page.locator('waitlight-overlay >>> .note button').click();
  await bench.shows('approval Bash');
  await bench.shoot('approval');
  await play.approve();
  expect((await bench.ended(play)).outcome).toBe('completed');
}

async function reloadAsking(bench: Bench): Promise<void> {
  const play = await bench.play('approval');
  await bench.shows('approval');
  await bench.page.reload();
  await bench.shows('approval Bash');
  await play.approve();
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }]);
  expect(spansOf(await bench.ended(play), 'approval')).toHaveLength(1);
}

async function background(bench: Bench): Promise<void> {
  const play = await bench.play('background');
  const show = await hide(bench.page);
  await play.reached('last-step-end');
  await sleep(3000);
  expect(await overlayNow(bench.page)).toBe('waiting');
  await expectBadge(bench).toBe('…');
  await play.release(`call_${play.id}_sub_0_0`);
  await expectBadge(bench).toBe('✓');
  await show();
}

const shared: Traits = {
  protocol: 'cloudcli',
  // Thoughts, text and calls come only when they are whole.
  standIns: { reasoning: 'waiting', output: 'waiting', call: 'waiting' },
  misses: {
    agreement: { reason: 'its page is heavy, and gets messages late on a busy machine', worst: 0.9 },
    toolTime: { reason: 'a call’s time includes the agent’s work around it' },
  },
};

checkHarness(cloudCli('claude'), {
  ...shared,
  model: 'sonnet',
  scenarios: ['plain', 'denial', 'question', 'error', 'stop'],
  more: { callBack, calls, samePrompt, approvalElsewhere, reloadAsking, background },
});

checkHarness(cloudCli('codex'), {
  ...shared,
  model: 'gpt-5.5',
  scenarios: ['plain', 'error', 'stop'],
  more: { callBack, calls, samePrompt },
});
