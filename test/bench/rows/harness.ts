// What a real harness's page pays for a run that waits, reasons, writes, calls a tool and answers.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { dsh } from '../../harnesses/drivers/dsh.ts';
import { opencode } from '../../harnesses/drivers/opencode.ts';
import { startHarness, type Harness } from '../../harnesses/rig/harness.ts';
import type { ScriptName } from '../../harnesses/rig/scripts.ts';
import type { Running } from '../../support/browser.ts';
import { storedSessions } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';
import { cpuMeter, tasksDuring } from '../rig/meters.ts';
import { ratios } from '../rig/samples.ts';
import { openTab, type Sides } from '../rig/sides.ts';
import { figure, sidesOf, type Line } from '../rig/table.ts';

const DRIVERS = { 'DeepSeek Harness': dsh, opencode };
/** Two paces, since part of our cost comes with each change of state and not with time. */
const PACES = [
  { name: 'a 6 s run', script: 'tool', count: 9 },
  { name: 'a 15 s run', script: 'unhurried', count: 5 },
] as const;
/** Long enough after the last token for the tool's card to leave. */
const TAIL_MS = 2000;

type Player = Awaited<ReturnType<typeof playerOf>>;

export async function harness({ plain, extended, own }: Sides): Promise<Line[]> {
  const lines: Line[] = [];
  for (const [name, driver] of Object.entries(DRIVERS)) {
    for (const pace of PACES) {
      // A server for each side, since a page hears every session of its own.
      const [ours, theirs] = [own(await startHarness(driver)), own(await startHarness(driver))];
      const withIt = await playerOf(extended, ours, pace.script);
      const without = await playerOf(plain, theirs, pace.script);
      const measure = `Main thread of ${name} during ${pace.name}, with ÷ without`;
      lines.push({ measure, atMost: 1.05, ...(await compare(withIt, without, pace.count)) });

      const runs = (await storedSessions(extended, ours.place.origin)).flatMap((session) => session.runs);
      const whole = runs.filter(({ outcome, spans }) => outcome === 'completed' && spans.some(({ tool }) => tool));
      assert.equal(whole.length, pace.count + 2, 'Every run is stored');
      assert.deepEqual([await overlayNow(withIt.page), await overlayNow(without.page)], ['idle', 'none']);
      await Promise.all([withIt.page, without.page, ours, theirs].map((each) => each.close()));
    }
  }
  return lines;
}

async function compare(withIt: Player, without: Player, count: number) {
  // A run is mostly waiting, so the sides play at the same moment, and meet the same machine. The first warms up.
  const rounds: number[][] = [];
  while (rounds.length <= count) rounds.push(await Promise.all([withIt.play(), without.play()]));
  const [over, under] = [rounds.slice(1).map(([ms]) => ms!), rounds.slice(1).map(([, ms]) => ms!)];
  // A busy machine drops frames, and a side that draws fewer looks cheaper. One traced run shows whether it did.
  const traces = await Promise.all([withIt.trace(), without.trace()]);
  const frames = traces.map((tasks) => tasks.filter(({ isFrame }) => isFrame).length).join(' ÷ ');
  const ourMs = figure(traces[0].reduce((sum, { ourCpuMs }) => sum + ourCpuMs, 0));
  return {
    samples: ratios(over, under),
    note: `${sidesOf(over, under, 'ms')}; a traced run had ${frames} frames, and ${ourMs} ms in our scripts`,
  };
}

async function playerOf(running: Running, harness: Harness, script: ScriptName) {
  const page = await openTab(running);
  await harness.open(page);
  const cpuOf = await cpuMeter(page);
  async function run() {
    await (await harness.play(page, script)).reached('last-step-end');
    await sleep(TAIL_MS);
  }
  return { page, play: () => cpuOf(run), trace: () => tasksDuring(page, run) };
}
