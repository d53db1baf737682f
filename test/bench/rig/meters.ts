import assert from 'node:assert/strict';
import type { Page } from 'puppeteer-core';

/** Returns a way to time actions by the CPU milliseconds of a page's main thread, less what the driver's commands use. */
export async function cpuMeter(page: Page): Promise<(action: () => Promise<unknown>) => Promise<number>> {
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
  /** The CPU time of those calls, with any layout that they forced. */
  ourCpuMs: number;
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
  const outermost = calls.filter((call) => !calls.some((other) => isIn(other, call)));
  return own
    .filter(({ name, dur }) => name === 'RunTask' && dur !== undefined)
    .map((task) => ({
      at: (task.ts - mark.ts) / 1000,
      ms: task.dur / 1000,
      cpuMs: (task.tdur ?? 0) / 1000,
      isOurs: calls.some((call) => isIn(task, call)),
      ourCpuMs: outermost.reduce((sum, call) => sum + (isIn(task, call) ? (call.tdur ?? 0) / 1000 : 0), 0),
      isFrame: commits.some((commit) => isIn(task, commit)),
    }));
}
