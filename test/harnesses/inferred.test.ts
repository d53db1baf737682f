// What inference alone gives: on Gradio and Streamlit, which have no decoder, and on other harnesses with theirs taken out.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { INFERRED } from '../../lib/model/signal.ts';
import { isLit } from '../support/drawn.ts';
import { everythingStored } from '../support/inside.ts';
import { statesOf } from '../support/overlay.ts';
import { startBench, type Bench } from './checks/bench.ts';
import { spansOf } from './checks/durations.ts';
import { shareOf, withEditedDecoders } from './checks/inferred.ts';
import { adk } from './drivers/adk.ts';
import { chainlit } from './drivers/chainlit.ts';
import { dsh } from './drivers/dsh.ts';
import { gradio } from './drivers/gradio.ts';
import { kimi } from './drivers/kimi.ts';
import { mastra } from './drivers/mastra.ts';
import { openclaw } from './drivers/openclaw.ts';
import { opencode } from './drivers/opencode.ts';
import { opencode2 } from './drivers/opencode2.ts';
import { qwen } from './drivers/qwen.ts';
import { streamlit } from './drivers/streamlit.ts';
import type { Driver } from './rig/driver.ts';
import { MARKER } from './rig/scripts.ts';

interface Expected {
  driver: Driver;
  /** The least agreement with the truth. */
  least?: number;
  /** It has no decoder, so the extension is used as it is built. */
  isUndecoded?: boolean;
  /** It asks for approvals with a button that says so. */
  asks?: boolean;
  /** Each prompt gets a new session. */
  reopens?: boolean;
}

const PAGES: Expected[] = [
  { driver: gradio, least: 0.98, isUndecoded: true },
  { driver: streamlit, least: 0.98, isUndecoded: true },
  { driver: dsh, asks: true },
  { driver: opencode, asks: true },
  { driver: opencode2, asks: true },
  { driver: kimi, asks: true },
  // It holds back text that follows thoughts, so a sixth of the script is on neither its page nor its stream.
  { driver: openclaw, asks: true, least: 0.75 },
  { driver: qwen, asks: true },
  { driver: mastra, asks: true },
  // Its page redraws the whole conversation for each token, and on a small machine a second run freezes it.
  { driver: adk, reopens: true },
  { driver: chainlit, asks: true },
];

let withoutDecoders: Awaited<ReturnType<typeof withEditedDecoders>>;
beforeAll(async () => void (withoutDecoders = await withEditedDecoders(() => '')));
afterAll(() => withoutDecoders.remove());

describe.each(PAGES)(
  'inferred on $driver.name $driver.version',
  ({ driver, least = 0.85, isUndecoded, asks, reopens }) => {
    let bench: Bench;
    const note = (text: string) => console.log(`${driver.name}, inferred: ${text}`);

    beforeAll(async () => {
      bench = await startBench(driver, { protocol: INFERRED }, isUndecoded ? undefined : withoutDecoders.folder);
      await bench.harness.open(bench.page);
    });
    afterAll(() => bench?.close());

    async function playEachState() {
      if (reopens) await bench.harness.open(bench.page);
      const since = bench.shown.length;
      const play = await bench.play('unhurried');
      await play.reached('tool-start');
      await sleep(1500);
      const isButtonLit = !driver.buttons.model || (await isLit(bench.page, driver.buttons.model));
      await bench.shoot('inferred');
      await play.reached('last-step-end');
      const run = await bench.ended(play);
      const states = statesOf(bench.shown.slice(since));
      const { share, misses } = await shareOf(play, bench);
      const tools = spansOf(run, 'tool').map(({ durationMs }) => durationMs);
      note(
        `${states.join(', ')}; ${run.outcome}; true for ${(100 * share).toFixed(1)}%; a 3 s tool: ${tools}\n${misses}`,
      );
      return { run, states, tools, share, isButtonLit };
    }
    const INFERRED_RUN = { inferred: true, outcome: 'completed', session: { protocol: INFERRED } };

    // It often rebuilds the page. The harness loads its code then too, so this run is not held to a figure.
    test('the first prompt is one run', async () => {
      expect((await playEachState()).run).toMatchObject(INFERRED_RUN);
    });

    test('the second prompt shows each state, on the model button', async () => {
      const { run, states, tools, share, isButtonLit } = await playEachState();
      expect(run).toMatchObject(INFERRED_RUN);
      expect
        .soft(states)
        .toEqual(expect.arrayContaining(['waiting', 'reasoning', 'output', expect.stringMatching(/^tool (?!tool$)/)]));
      expect.soft(tools).toHaveLength(1);
      expect.soft(isButtonLit).toBe(true);
      expect(share).toBeGreaterThanOrEqual(least);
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
  },
);
