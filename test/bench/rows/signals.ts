// Whether a tab, or the background, grows slower or larger as a run goes on.
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../harnesses/rig/until.ts';
import type { Running } from '../../support/browser.ts';
import { startPuppet, type Puppet } from '../../support/puppet.ts';
import { CHAT, latestRun, shows } from '../rig/chat.ts';
import { backgroundCpuMeter, cpuMeter, heapOf } from '../rig/meters.ts';
import { interleave, ratios } from '../rig/samples.ts';
import { launchExtended, openTab, type Sides } from '../rig/sides.ts';
import { sidesOf, type Line } from '../rig/table.ts';

const TOOLS = ['bash', 'read', 'grep', 'edit'];
const SIGNALS_IN_CALL = 3;
const BATCH = 20;

export async function signals({ extended, own }: Sides): Promise<Line[]> {
  const long = await runOf(extended, own(await startPuppet(CHAT)), 10_000);
  const short = await runOf(own(await launchExtended()), own(await startPuppet(CHAT)), 1000);
  const heap = await interleave({ rounds: 3 }, { long: long.heap, short: short.heap });
  const time = await interleave({ rounds: 15 }, { long: long.time, short: short.time });
  const lineOf = (what: string, { long, short }: typeof time, unit: string): Line => ({
    measure: `${what} after 10,000 tool calls ÷ after 1,000`,
    samples: ratios(long, short),
    atMost: 1.2,
    note: sidesOf(long, short, unit),
  });
  return [lineOf('Time in the tab for each signal', time, 'µs'), lineOf('Heap in the tab', heap, 'MB')];
}

export async function background({ extended, own }: Sides): Promise<Line[]> {
  const long = await runOf(extended, own(await startPuppet(CHAT)), 3000);
  const short = await runOf(own(await launchExtended()), own(await startPuppet(CHAT)), 300);
  const time = await interleave({ rounds: 9 }, { long: long.saving, short: short.saving });
  const measure = 'Time in the background and IndexedDB for each call, after 3,000 calls ÷ after 300';
  return [{ measure, samples: ratios(time.long, time.short), atMost: 1.2, note: sidesOf(time.long, time.short, 'ms') }];
}

/** A run that has made so many calls, and goes on. */
async function runOf(running: Running, puppet: Puppet, calls: number) {
  const page = await openTab(running, puppet.origin);
  const run = await puppet.prompt(page);
  await shows(page, 'waiting');
  let made = 0;

  /** Makes calls, at once or `apartMs`, and waits until history has every one. */
  async function call(count: number, apartMs = 0) {
    const before = (await until('the run', () => latestRun(running, puppet.origin))).spanCount;
    for (const end = made + count; made < end; made++) {
      run.call(TOOLS[made % TOOLS.length]!, `call_${made}`);
      if (apartMs) await sleep(apartMs);
      run.succeed(`call_${made}`);
      if (apartMs) await sleep(apartMs);
    }
    await until('the calls', async () => (await latestRun(running, puppet.origin)).spanCount >= before + count);
  }

  // Slowly enough to stay under the limit on signals a second.
  while (made < calls) await Promise.all([call(Math.min(250, calls - made)), sleep(250)]);
  const cpuOf = await cpuMeter(page);
  return {
    saving: async () => (await backgroundCpuMeter(running)(() => call(BATCH / 2, 60))) / (BATCH / 2),
    heap: async () => (await heapOf(page)) / 1e6,
    time: async () => (1000 * (await cpuOf(() => call(BATCH)))) / (BATCH * SIGNALS_IN_CALL),
  };
}
