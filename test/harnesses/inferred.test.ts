// What the DOM alone gives: on Gradio, which has no decoder, and on the named harnesses with theirs taken out.
import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { INFERRED } from '../../lib/model/signal.ts';
import { built } from '../support/browser.ts';
import { everythingStored } from '../support/inside.ts';
import { statesOf } from '../support/overlay.ts';
import { agreement } from './checks/agreement.ts';
import { startBench, type Bench } from './checks/bench.ts';
import { spansOf } from './checks/durations.ts';
import { adk } from './drivers/adk.ts';
import { chainlit } from './drivers/chainlit.ts';
import { dsh } from './drivers/dsh.ts';
import { gradio } from './drivers/gradio.ts';
import { mastra } from './drivers/mastra.ts';
import { openclaw } from './drivers/openclaw.ts';
import { opencode } from './drivers/opencode.ts';
import { qwen } from './drivers/qwen.ts';
import type { Driver } from './rig/driver.ts';
import { MARKER } from './rig/scripts.ts';

interface Expected {
  driver: Driver;
  /** The states that its markup gives away. `tool tool` is a tool with no name marked up. */
  shows: string[];
  sometimes?: string[];
  /** It asks for approvals with a button that says so. */
  asks?: boolean;
  /** Each prompt gets a new session. */
  reopens?: boolean;
}

const PAGES: Expected[] = [
  { driver: gradio, shows: ['waiting', 'reasoning', 'output', 'tool bash'] },
  { driver: dsh, shows: ['waiting', 'reasoning', 'output', 'tool bash'], asks: true },
  { driver: opencode, shows: ['waiting', 'output', 'tool Shell'], asks: true },
  { driver: openclaw, shows: ['waiting', 'output', 'tool tool'], asks: true },
  { driver: qwen, shows: ['waiting', 'reasoning', 'output', 'tool tool'], asks: true },
  // Its page paces what it draws, and a short tool may be over before its turn comes.
  { driver: mastra, shows: ['waiting', 'reasoning', 'output'], sometimes: ['tool tool'], asks: true },
  // Its page redraws the whole conversation for each token, and on a small machine a second run freezes it.
  { driver: adk, shows: ['waiting', 'reasoning', 'output'], reopens: true },
  { driver: chainlit, shows: ['waiting', 'reasoning', 'output', 'tool bash'], asks: true },
];

let withoutDecoders: string;
beforeAll(async () => {
  withoutDecoders = await mkdtemp(path.join(os.tmpdir(), 'waitlight-no-decoders-'));
  await cp(built('chromium'), withoutDecoders, { recursive: true });
  await writeFile(path.join(withoutDecoders, 'decoders.js'), '');
});
afterAll(() => rm(withoutDecoders, { recursive: true }));

describe.each(PAGES)('inferred on $driver.name $driver.version', ({ driver, shows, sometimes = [], asks, reopens }) => {
  let bench: Bench;
  const note = (text: string) => console.log(`${driver.name}, inferred: ${text}`);

  beforeAll(async () => {
    bench = await startBench(driver, { protocol: INFERRED }, driver === gradio ? undefined : withoutDecoders);
    await bench.harness.open(bench.page);
  });
  afterAll(() => bench?.close());

  // The first prompt often rebuilds the page, and its run is slow to start.
  test.each(['first', 'second'])('the %s prompt is one run, with the states that the page gives away', async () => {
    if (reopens) await bench.harness.open(bench.page);
    const since = bench.shown.length;
    const play = await bench.play('unhurried');
    await play.reached('tool-start');
    await sleep(1500);
    await bench.shoot('inferred');
    await play.reached('last-step-end');
    const run = await bench.ended(play);
    const states = statesOf(bench.shown.slice(since));
    const { agreedMs, misses } = agreement(await play.truth(), bench.shown);
    const share = agreedMs / misses.reduce((total, { ms }) => total + ms, agreedMs);
    const tools = spansOf(run, 'tool').map(({ durationMs }) => durationMs);
    note(
      `${states.join(', ')}; ${run.outcome}; true for ${Math.round(100 * share)}% of the time; a 3 s tool: ${tools}`,
    );

    expect(new Set(states).difference(new Set(sometimes))).toEqual(new Set([...shows, 'idle']));
    expect(run).toMatchObject({ inferred: true, outcome: 'completed', session: { protocol: INFERRED } });
    expect(tools).toHaveLength(Number(states.some((state) => state.startsWith('tool'))));
  });

  test.runIf(asks)('a request for approval needs the user, and does not end the run', async () => {
    const since = bench.shown.length;
    const play = await bench.play('approval');
    await bench.shows('approval');
    await sleep(1500);
    await play.approve();
    await play.reached('last-step-end');
    const run = await bench.ended(play);
    note(`${statesOf(bench.shown.slice(since)).join(', ')}; ${run.outcome}`);
    expect(spansOf(run, 'approval')).toHaveLength(1);
  });

  test('the stop button stops the run', async () => {
    const play = await bench.play('slow');
    await play.reached('reasoning');
    await play.stop();
    expect((await bench.ended(play)).outcome).toBe('stopped');
  });

  test('a run that fails is not called completed', async () => {
    await bench.harness.open(bench.page);
    const play = await bench.play('lateError');
    await play.reached('refusal');
    const { outcome } = await bench.ended(play);
    note(`an error ends the run as ${outcome}`);
    expect(['failed', 'unknown']).toContain(outcome);
  });

  test('no content is kept or passed on', async () => {
    for (const text of [await everythingStored(bench.running), (await bench.heard.messages()).join()]) {
      expect(text).toContain(INFERRED);
      expect(text).not.toContain(MARKER);
    }
  });
});
