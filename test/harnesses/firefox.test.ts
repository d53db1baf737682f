// The main job in Firefox, on the two main harnesses. Their own files have the full checks, in Chromium.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BROWSERS } from '../support/each-browser.ts';
import { everythingStored } from '../support/inside.ts';
import { startBench, type Bench, type Traits } from './checks/bench.ts';
import { spansOf } from './checks/durations.ts';
import { SCENARIOS } from './checks/scenarios.ts';
import { dsh } from './drivers/dsh.ts';
import { opencode } from './drivers/opencode.ts';
import { MARKER } from './rig/scripts.ts';

const tokens: Traits['tokens'] = ['input', 'output'];

describe.runIf(BROWSERS.includes('firefox')).each([
  { name: dsh.name, driver: dsh, traits: { protocol: 'dsh', model: 'deepseek-v4-flash', tokens } },
  { name: opencode.name, driver: opencode, traits: { protocol: 'opencode', model: 'scripted', tokens } },
])('$name in Firefox', ({ driver, traits }) => {
  let bench: Bench;
  beforeAll(async () => {
    bench = await startBench(driver, traits, undefined, 'firefox');
    await bench.harness.open(bench.page);
    await bench.ended(await bench.play('hello'));
  });
  afterAll(() => bench?.close());

  test.for(['plain', 'pixels', 'tool', 'failure', 'approval'] as const)('%s', async (scenario) => {
    await expect(SCENARIOS[scenario](bench)).resolves.toBeUndefined();
  });

  test('the popup shows the latest run, and no content is kept', async () => {
    const [{ runs }] = (await bench.sessions()) as [any];
    const popup = await bench.running.open('popup.html');
    await popup.setViewport({ width: 420, height: 600 });
    await popup.waitForSelector('.run[aria-busy="false"]');
    await bench.shoot('firefox-popup', popup);
    expect(await popup.$eval('.run', ({ textContent }) => textContent)).toContain(
      spansOf(runs.at(-1), 'tool')[0]!.tool,
    );
    expect(await everythingStored(bench.running)).not.toContain(MARKER);
  });
});
