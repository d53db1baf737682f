import { afterAll, beforeAll, describe, expect, onTestFailed, test } from 'vitest';
import { DESCRIPTORS } from '../../../lib/page/protocols/descriptors.ts';
import { everythingStored } from '../../support/inside.ts';
import { statesOf } from '../../support/overlay.ts';
import type { Driver } from '../rig/driver.ts';
import { MARKER } from '../rig/scripts.ts';
import type { Agreement } from './agreement.ts';
import { startBench, type Bench, type Traits } from './bench.ts';
import { spansOf, TOLERANCE_MS } from './durations.ts';
import { checkHidden, type Pace } from './hidden.ts';
import { checkTarget } from './misses.ts';
import { SCENARIOS, type Scenario } from './scenarios.ts';
import { approvalUncovered, questionUncovered, textUncovered } from './uncovered.ts';

const LEAST_AGREEMENT = 0.98;

export interface Options extends Traits {
  /** Those that this harness and its wire support. */
  scenarios: Scenario[] | 'all';
  pace?: Pace;
  /** Checks of this harness alone, by name. They run before the shared scenarios. */
  more?: Record<string, (bench: Bench) => Promise<void>>;
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

function totalOf(agreements: Agreement[]) {
  const misses = agreements.flatMap((each) => each.misses);
  const agreedMs = sum(agreements.map((each) => each.agreedMs));
  const totalMs = agreedMs + sum(misses.map(({ ms }) => ms));
  return { share: agreedMs / totalMs, totalMs, misses };
}

/** Declares the tests of one real harness. They share one server, one browser and one page. */
export function checkHarness(driver: Driver, { scenarios, more = {}, pace, ...traits }: Options): void {
  describe(`${driver.name} ${driver.version}`, () => {
    let bench: Bench;
    let needsOpening = false;

    beforeAll(async () => {
      bench = await startBench(driver, traits);
      await bench.harness.open(bench.page);
      // A harness's first run loads its code, which is not what is being timed.
      await bench.ended(await bench.play('hello'));
    });
    afterAll(async () => {
      if (!bench) return;
      const { notes, toolErrorsMs: errors } = bench.figures;
      if (errors.length > 0) notes.push(`${errors.length} tool durations, at most ${Math.max(...errors)} ms off`);
      console.log(notes.map((note) => `${driver.name}: ${note}`).join('\n'));
      await bench.close();
    });

    const has = (name: Scenario) => scenarios === 'all' || scenarios.includes(name);
    const shared = Object.entries(SCENARIOS).filter(([name]) => has(name as Scenario));
    const uncovered: Options['more'] = {
      ...(has('approval') && { 'an approval is uncovered': () => approvalUncovered(bench, has('reloadAsking')) }),
      ...(has('question') && { 'a question is uncovered': questionUncovered }),
      ...(has('failure') && { 'the conversation is uncovered': textUncovered }),
    };
    for (const [name, scenario] of [...Object.entries({ ...uncovered, ...more }), ...shared]) {
      test(`${name}`, async () => {
        const since = bench.shown.length;
        onTestFailed(async () => {
          console.log(`The overlay showed: ${statesOf(bench.shown.slice(since)).join(', ')}`);
          await bench.shoot(`failed-${name}`);
        });
        // A failed scenario may leave its run open.
        if (needsOpening) await bench.harness.open(bench.page);
        needsOpening = true;
        await scenario(bench);
        needsOpening = false;
      });
    }

    test('the overlay agrees with what really happened', async (context) => {
      const { agreements, strict, notes } = bench.figures;
      const { share, totalMs, misses } = totalOf(agreements);
      notes.push(`the overlay agreed for ${(100 * share).toFixed(2)}% of ${(totalMs / 1000).toFixed(1)} s`);
      if (traits.standIns) notes.push(`with no stand-ins, for ${(100 * totalOf(strict).share).toFixed(2)}%`);
      const expectAtLeast = (least: number) =>
        expect(share, misses.map((miss) => JSON.stringify(miss)).join('\n')).toBeGreaterThanOrEqual(least);
      expectAtLeast(traits.misses?.agreement?.worst ?? LEAST_AGREEMENT);
      await checkTarget(context, traits.misses?.agreement, () => expectAtLeast(LEAST_AGREEMENT));
    });

    test('tool times are within the target', (context) =>
      checkTarget(context, traits.misses?.toolTime, () =>
        expect(bench.figures.toolErrorsMs.filter((ms) => ms > TOLERANCE_MS)).toEqual([]),
      ));

    test('no content is kept or passed on, and the extension makes no request', async () => {
      const { events, messages, requests } = bench.heard;
      const [stored, sent] = [await everythingStored(bench.running), await messages()];
      for (const text of [stored, events.join(), sent.join()]) {
        expect(text).toContain(traits.protocol);
        expect(text).not.toContain(MARKER);
      }
      expect(requests.page).not.toEqual([]);
      expect(requests.extension).toEqual([]);
      bench.figures.notes.push(
        `no marker in ${stored.length} stored characters, ${events.length} DOM events or ${sent.length} messages`,
        `none of ${requests.page.length} requests was the extension's`,
      );
    });

    test('the latest run is in the popup after the browser restarts', async () => {
      const before = await bench.sessions();
      await bench.restartBrowser();
      const popup = await bench.running.open('popup.html');
      await popup.setViewport({ width: 420, height: 600 });
      await popup.waitForSelector('.run[aria-busy="false"]');
      await bench.shoot('popup', popup);

      const { runs } = before.find(({ parentId }) => !parentId)!;
      const card = await popup.$eval('.run', ({ textContent }) => textContent);
      expect(card).toContain(`Run ${runs.length}`);
      for (const { tool } of spansOf(runs.at(-1)!, 'tool')) expect(card).toContain(tool);
      expect(await popup.$eval('main', ({ textContent }) => textContent)).toContain(DESCRIPTORS[traits.protocol]!.name);
      expect(await bench.sessions()).toEqual(before);
    });
  });

  checkHidden(driver, scenarios === 'all' || scenarios.includes('approval'), pace, traits.misses?.alert);
}
