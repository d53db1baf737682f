import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { expect } from 'vitest';
import type { Run, Session } from '../../../lib/model/timeline.ts';
import { launch, type BrowserName } from '../../support/browser.ts';
import { inside, storedSessions } from '../../support/inside.ts';
import { overlayNow, watchOverlay } from '../../support/overlay.ts';
import type { Driver } from '../rig/driver.ts';
import { LOOPBACK_ONLY, startHarness, type Play } from '../rig/harness.ts';
import type { ScriptName } from '../rig/scripts.ts';
import { until } from '../rig/until.ts';
import { agreement, type Agreement, type StandIns } from './agreement.ts';
import { eavesdrop } from './eavesdrop.ts';
import type { Misses } from './misses.ts';

/** What history should say of a harness, and where its wire falls short. */
export interface Traits {
  protocol: string;
  /** The model's name as stored. Leave it out if the wire has none. */
  model?: string;
  /** The token counts that the wire has. */
  tokens?: ('input' | 'output')[];
  standIns?: StandIns;
  misses?: Misses;
}

export type Bench = Awaited<ReturnType<typeof startBench>>;

/** A real harness, open in a browser with the built extension, and the figures measured on it so far. */
export async function startBench(driver: Driver, traits: Traits, extension?: string, name?: BrowserName) {
  const harness = await startHarness(driver);
  const { origin } = harness.place;
  const profile = await mkdtemp(path.join(os.tmpdir(), 'waitlight-profile-'));
  const loopbackOnly = name === 'firefox' ? { prefs: { 'network.dns.disabled': true } } : { args: LOOPBACK_ONLY };
  const start = () => launch({ name, extension, profile, ...loopbackOnly });
  let running = await start();
  await inside(running);
  const page = await running.browser.newPage();
  await page.setViewport({ width: 1100, height: 720 });
  const [shown, heard] = [await watchOverlay(page), await eavesdrop(running, page)];
  const figures = {
    agreements: [] as Agreement[],
    strict: [] as Agreement[],
    toolErrorsMs: [] as number[],
    notes: [] as string[],
  };

  const sessions = () => storedSessions(running, origin);
  const shows = (state: string) =>
    until(`the overlay to show ${state}`, async () => `${await overlayNow(page)} `.startsWith(`${state} `));

  /** The runs that began during a play, leaving out those of subagents. */
  async function runsOf({ startedAt }: Play): Promise<(Run & { session: Session })[]> {
    return (await sessions())
      .filter(({ parentId }) => !parentId)
      .flatMap((session) => session.runs.map((run) => ({ ...run, session })))
      .filter((run) => run.startedAt >= startedAt)
      .sort((a, b) => a.startedAt - b.startedAt);
  }

  /** Waits for a play to end on screen and in history, where it must be exactly one run. */
  async function ended(play: Play) {
    const hasEnded = async () => (await runsOf(play)).some(({ outcome }) => outcome !== 'running');
    await until('the run to end', hasEnded);
    await shows('idle');
    // After a reload, a run can read as ended for a moment before history hears of it again.
    await until('its end to be stored', hasEnded);
    const runs = await runsOf(play);
    expect(runs).toHaveLength(1);
    return runs[0]!;
  }

  /** As `ended`, for a run that plays to its last token. It counts towards the overlay's agreement with the truth. */
  async function completed(play: Play) {
    await play.reached('last-step-end');
    const run = await ended(play);
    expect(run.outcome).toBe('completed');
    figures.agreements.push(agreement(await play.truth(), shown, traits.standIns));
    figures.strict.push(agreement(await play.truth(), shown));
    return run;
  }

  return {
    harness,
    driver,
    traits,
    page,
    shown,
    heard,
    figures,
    get running() {
      return running;
    },
    sessions,
    shows,
    runsOf,
    ended,
    completed,
    play: (script: ScriptName) => harness.play(page, script),
    /** Saves a picture in the folder that `SHOTS` names, if it names one. */
    async shoot(name: string, subject = page) {
      if (!process.env.SHOTS) return;
      await mkdir(process.env.SHOTS, { recursive: true });
      await subject.screenshot({ path: `${process.env.SHOTS}/${driver.name}-${name}.png` });
    },
    /** Quits the browser and starts it again on the same profile. `page` is gone after this. */
    async restartBrowser() {
      await running.close();
      running = await start();
    },
    async close() {
      await Promise.all([running.close(), harness.close()]);
      await rm(profile, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
