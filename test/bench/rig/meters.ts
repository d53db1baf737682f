import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import type { Page } from 'puppeteer-core';
import type { Running } from '../../support/browser.ts';

type CpuMeter = (action: () => Promise<unknown>) => Promise<number>;

/** Returns a way to time actions by the CPU milliseconds of a page's main thread, less what the driver's commands use. */
export async function cpuMeter(page: Page): Promise<CpuMeter> {
  const session = await page.createCDPSession();
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  async function read() {
    const { metrics } = await session.send('Performance.getMetrics');
    const seconds = (wanted: string) => metrics.find(({ name }) => name === wanted)!.value;
    return 1000 * (seconds('ThreadTime') - seconds('DevToolsCommandDuration'));
  }
  return async (action) => {
    const before = await read();
    await action();
    return (await read()) - before;
  };
}

const proc = (path: string) => readFileSync(`/proc/${path}`, 'utf8');
const descendants = (pid: string): string[] =>
  readdirSync(`/proc/${pid}/task`)
    .flatMap((thread) => proc(`${pid}/task/${thread}/children`).match(/\d+/g) ?? [])
    .flatMap((child) => [child, ...descendants(child)]);

/** Reads from Linux what all threads have used in Chromium's own process, which has IndexedDB, and in the extension's. */
export function backgroundCpuMeter({ browser }: Running): CpuMeter {
  const own = `${browser.process()!.pid}`;
  const pids = [
    own,
    ...descendants(own).filter((pid) => /--extension-process|storage\.mojom/.test(proc(`${pid}/cmdline`))),
  ];
  assert(pids.length > 1, "The extension's process was not found");
  const read = () =>
    new Map(
      pids.flatMap((pid) =>
        readdirSync(`/proc/${pid}/task`).map((thread) => [
          thread,
          parseInt(proc(`${pid}/task/${thread}/schedstat`)) / 1e6,
        ]),
      ),
    );
  return async (action) => {
    const before = read();
    await action();
    return [...read()].reduce((sum, [thread, ms]) => sum + ms - (before.get(thread) ?? 0), 0);
  };
}

/**
 * Firefox tells a driver no times, so this reads from Linux what the main threads of its web pages' processes have used.
 * That includes the driver's commands.
 */
export function firefoxCpuMeter({ browser }: Running): CpuMeter {
  return async (action) => {
    const pages = descendants(`${browser.process()!.pid}`).filter((pid) =>
      /^(Isolated )?Web Co/.test(proc(`${pid}/comm`)),
    );
    const read = () => pages.map((pid) => parseInt(proc(`${pid}/task/${pid}/schedstat`)) / 1e6);
    const before = read();
    await action();
    // The page that plays is the busiest.
    return Math.max(...read().map((ms, index) => ms - before[index]!));
  };
}

/** Bytes of script heap that the page's two worlds still hold after a full collection. */
export async function heapOf(page: Page): Promise<number> {
  const session = await page.createCDPSession();
  await session.send('HeapProfiler.collectGarbage');
  const { usedSize } = await session.send('Runtime.getHeapUsage');
  await session.detach();
  return usedSize;
}

export interface Task {
  /** Milliseconds into the recording. */
  at: number;
  ms: number;
  cpuMs: number;
  /** A script of the extension was called in it. */
  isOurs: boolean;
  isFrame: boolean;
}

/** The tasks of a page's main thread during `action`, from the browser's own trace. */
export async function tasksDuring(page: Page, action: () => Promise<unknown>): Promise<Task[]> {
  await page.tracing.start({ categories: ['devtools.timeline', 'disabled-by-default-devtools.timeline'] });
  await page.evaluate(`console.timeStamp('bench')`);
  await action();
  const events: any[] = JSON.parse(Buffer.from((await page.tracing.stop())!).toString()).traceEvents;
  const mark = events.find(({ name, args }) => name === 'TimeStamp' && args.data.message === 'bench');
  assert(mark, 'The trace does not hold the page');
  const own = events.filter(({ pid, tid, ts }) => pid === mark.pid && tid === mark.tid && ts > mark.ts);
  const calls = own.filter(({ args }) => args?.data?.url?.startsWith('chrome-extension:'));
  const commits = own.filter(({ name }) => name === 'Commit');
  const isIn = (outer: any, inner: any) => inner !== outer && inner.ts >= outer.ts && inner.ts < outer.ts + outer.dur;
  return own
    .filter(({ name, dur }) => name === 'RunTask' && dur !== undefined)
    .map((task) => ({
      at: (task.ts - mark.ts) / 1000,
      ms: task.dur / 1000,
      cpuMs: (task.tdur ?? 0) / 1000,
      isOurs: calls.some((call) => isIn(task, call)),
      isFrame: commits.some((commit) => isIn(task, commit)),
    }));
}
