// What a real harness's page pays for a run that waits, reasons, writes, calls a tool and answers.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { dsh } from '../../harnesses/drivers/dsh.ts';
import { opencode } from '../../harnesses/drivers/opencode.ts';
import type { Driver } from '../../harnesses/rig/driver.ts';
import { startHarness, type Harness } from '../../harnesses/rig/harness.ts';
import type { ScriptName } from '../../harnesses/rig/scripts.ts';
import { hide, type BrowserName, type Running } from '../../support/browser.ts';
import { storedSessions } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';
import { cpuMeter, firefoxCpuMeter, tasksDuring } from '../rig/meters.ts';
import { ratios } from '../rig/samples.ts';
import { openTab, type Row, type Sides } from '../rig/sides.ts';
import { sidesOf, type Line } from '../rig/table.ts';

interface Case {
  during: string;
  script: ScriptName;
  rounds: number;
  atMost?: number;
  /** The percentage of its frames that the page may lose. A page that drops frames looks cheaper, so both count. */
  mostLost?: number;
  browser?: BrowserName;
  isHidden?: boolean;
  /** How many times slower the page's CPU is made. */
  slowdown?: number;
}

const DRIVERS = { 'DeepSeek Harness': dsh, opencode };
/** There are two lengths of run, since part of our cost comes with each change of state and not with time. */
const CASES: Record<string, Case> = {
  short: { during: 'a 6 s run', script: 'tool', rounds: 9, atMost: 1.02, mostLost: 1 },
  long: { during: 'a 15 s run', script: 'unhurried', rounds: 9, atMost: 1.02, mostLost: 1 },
  slowed: { during: 'a 15 s run, CPU slowed 4 times', script: 'unhurried', rounds: 3, mostLost: 3, slowdown: 4 },
  hidden: { during: 'a 15 s run in a hidden tab', script: 'unhurried', rounds: 5, atMost: 1.02, isHidden: true },
  firefox: { during: 'a 15 s run in Firefox', script: 'unhurried', rounds: 5, browser: 'firefox' },
};
const TRACED_ROUNDS = 5;
/** Long enough after the last token for the tool's card to leave. */
const TAIL_MS = 2000;

/** By names such as `harness-dsh-short`. */
export const HARNESS_ROWS = Object.fromEntries(
  Object.entries(DRIVERS).flatMap(([name, driver]) =>
    Object.entries(CASES).map(([key, each]): [string, Row] => [
      `harness-${driver.name}-${key}`,
      Object.assign((sides: Sides) => compare(sides, name, driver, each), { browser: each.browser }),
    ]),
  ),
);

async function compare({ plain, extended, own }: Sides, name: string, driver: Driver, each: Case): Promise<Line[]> {
  // A server for each side, since a page hears every session of its own.
  const [ours, theirs] = [own(await startHarness(driver)), own(await startHarness(driver))];
  const players = [await playerOf(extended, ours, each), await playerOf(plain, theirs, each)] as const;
  let plays = 0;
  /** A run is mostly waiting, so the sides play at the same moment, and meet the same machine. */
  async function sample(rounds: number, what: 'cpuMs' | 'frames'): Promise<[number[], number[]]> {
    const pairs: number[][] = [];
    for (; pairs.length < rounds; plays++) pairs.push(await Promise.all(players.map((player) => player[what]())));
    return [pairs.map(([over]) => over!), pairs.map(([, under]) => under!)];
  }

  await sample(1, 'cpuMs');
  const times = await sample(each.rounds, 'cpuMs');
  // Tracing costs time of its own, so frames are counted in other runs.
  const frames = each.mostLost === undefined ? undefined : await sample(TRACED_ROUNDS, 'frames');

  const runs = (await storedSessions(extended, ours.place.origin)).flatMap((session) => session.runs);
  const whole = runs.filter(({ outcome, spans }) => outcome === 'completed' && spans.some(({ tool }) => tool));
  assert.equal(whole.length, plays, 'Every run is stored');
  assert.deepEqual(await Promise.all(players.map(({ page }) => overlayNow(page))), ['idle', 'none']);
  const measure = `Main thread of ${name} during ${each.during}, with ÷ without`;
  const time = { measure, samples: ratios(...times), atMost: each.atMost, note: sidesOf(...times, 'ms') };
  if (!frames) return [time];
  const lost = ratios(...frames).map((share) => 100 * (1 - share));
  const note = sidesOf(...frames, 'frames');
  return [time, { measure: 'Frames that it loses', samples: lost, unit: '%', atMost: each.mostLost, note }];
}

async function playerOf(running: Running, harness: Harness, { script, isHidden, slowdown }: Case) {
  const page = await openTab(running);
  await harness.open(page);
  if (slowdown) await page.emulateCPUThrottling(slowdown);
  const cpuOf = running.name === 'firefox' ? firefoxCpuMeter(running) : await cpuMeter(page);
  const start = () => harness.play(page, script);
  const finish = (play: Awaited<ReturnType<typeof start>>) => play.reached('last-step-end').then(() => sleep(TAIL_MS));
  const run = async () => finish(await start());

  /** The prompt is typed in view, and is no part of the figure. */
  async function hiddenCpuMs(): Promise<number> {
    const play = await start();
    const show = await hide(page);
    return cpuOf(() => finish(play)).finally(show);
  }
  return {
    page,
    cpuMs: () => (isHidden ? hiddenCpuMs() : cpuOf(run)),
    frames: async () => (await tasksDuring(page, run)).filter(({ isFrame }) => isFrame).length,
  };
}
