// Importing and exporting a heavy user's history, through the options page.
import assert from 'node:assert/strict';
import { appendFileSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TimeoutError, type ElementHandle, type Page } from 'puppeteer-core';
import { until } from '../../harnesses/rig/until.ts';
import type { Running } from '../../support/browser.ts';
import { inside } from '../../support/inside.ts';
import { busyRun, sessionOf } from '../../support/sample-history.ts';
import { interleave, ratios } from '../rig/samples.ts';
import type { Sides } from '../rig/sides.ts';
import { figure, sidesOf, type Line } from '../rig/table.ts';

const RUNS = 7700;
const RUNS_IN_SESSION = 20;
const LONGEST_MS = 1_800_000;

function scratchFolder({ own }: Sides): string {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'waitlight-bench-'));
  own({ close: () => rmSync(folder, { recursive: true, force: true }) });
  return folder;
}

/** Writes a backup of runs of 30 calls, and returns its path. */
function writeBackup(folder: string, runs: number): string {
  const file = path.join(folder, `${runs}.json`);
  const { spans, ...run } = busyRun(0, 30);
  const calls = spans.filter(({ kind }) => kind === 'tool');
  const written = calls.map(({ tool, callId, startMs }) => ({
    kind: 'call' as const,
    startMs,
    durationMs: 120,
    tool,
    callId,
  }));
  const all = [...spans, ...written].sort((a, b) => a.startMs! - b.startMs!);
  appendFileSync(file, '{"format":"waitlight-timeline","version":1,"sessions":[');
  for (let first = 0; first < runs; first += RUNS_IN_SESSION) {
    const own = Array.from({ length: RUNS_IN_SESSION }, (_, index) => {
      return { ...run, id: `run-${index}`, startedAt: Date.now() - (runs - first - index) * 60_000, spans: all };
    });
    appendFileSync(file, (first ? ',' : '') + JSON.stringify(sessionOf(`session-${first}`, own)));
  }
  appendFileSync(file, ']}\n');
  return file;
}

/** One wait may not last longer than the driver allows a command, which is three minutes. */
async function waitFor(page: Page, selector: string): Promise<ElementHandle> {
  const attempt = () =>
    page.waitForSelector(selector).catch((error) => (error instanceof TimeoutError ? null : Promise.reject(error)));
  return until(selector, attempt, LONGEST_MS);
}

async function clear(running: Running): Promise<void> {
  await (await inside(running)).evaluate(`store.command('deleteEverything')`);
}

/** Milliseconds from choosing the file until the dialog says that every run was added. */
async function importMs(page: Page, file: string, runs: number): Promise<number> {
  await page.bringToFront();
  const input = (await page.waitForSelector('input[type=file]'))!;
  const startedAt = performance.now();
  await input.uploadFile(file);
  const said = await waitFor(page, 'dialog:not(:has(progress)) p');
  const ms = performance.now() - startedAt;
  assert.equal(await said.evaluate(({ textContent }) => textContent), `Runs added: ${runs.toLocaleString('en')}`);
  await page.keyboard.press('Escape');
  return ms;
}

export async function importing(sides: Sides): Promise<Line[]> {
  const { extended } = sides;
  const file = writeBackup(scratchFolder(sides), RUNS);
  const [home, page] = [await inside(extended), await extended.open('options.html')];
  await importMs(page, file, RUNS);
  await home.evaluate(`(async () => {
    const db = await store.database();
    globalThis.records = await Promise.all(store.STORES.map((name) => db.getAll(name)));
  })()`);
  /** The same records, ready in memory, in one transaction. */
  const writeStraight = `(async () => {
    const db = await new Promise((resolve) => {
      indexedDB.open(store.DATABASE.name).onsuccess = ({ target }) => resolve(target.result);
    });
    const [startedAt, tx] = [performance.now(), db.transaction(store.STORES, 'readwrite')];
    store.STORES.forEach((name, index) => records[index].forEach((record) => tx.objectStore(name).put(record)));
    await new Promise((resolve, reject) => Object.assign(tx, { oncomplete: resolve, onabort: reject }));
    db.close();
    return performance.now() - startedAt;
  })()`;
  const { imported, straight } = await interleave(
    { rounds: 3, warmUps: 0 },
    {
      imported: () => clear(extended).then(() => importMs(page, file, RUNS)),
      straight: () =>
        clear(extended)
          .then(() => home.bringToFront())
          .then(() => home.evaluate(writeStraight) as Promise<number>),
    },
  );
  return [
    {
      measure: 'Importing 7,700 runs of 30 calls ÷ writing their records straight into IndexedDB',
      samples: ratios(imported, straight),
      atMost: 2,
      note: `${sidesOf(imported, straight, 'ms')}; ${figure(statSync(file).size / 1e6)} MB`,
    },
  ];
}

/** The most megabytes that the page holds during `work`, after collecting its garbage. */
async function peakMb(page: Page, work: () => Promise<unknown>): Promise<number> {
  const session = await page.createCDPSession();
  let [peak, isDone] = [0, false];
  const working = work().finally(() => (isDone = true));
  while (!isDone) {
    await session.send('HeapProfiler.collectGarbage');
    const { usedSize, backingStorageSize } = await session.send('Runtime.getHeapUsage');
    peak = Math.max(peak, (usedSize + backingStorageSize) / 1e6);
    await Promise.race([working, sleep(500)]);
  }
  await working;
  return peak;
}

export async function backup(sides: Sides): Promise<Line[]> {
  const { extended } = sides;
  const [folder, downloadPath] = [scratchFolder(sides), scratchFolder(sides)];
  const browser = await extended.browser.target().createCDPSession();
  await browser.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath });

  async function roundTrip(runs: number) {
    const file = writeBackup(folder, runs);
    await clear(extended);
    const page = await extended.open('options.html');
    const Importing = await peakMb(page, () => importMs(page, file, runs));
    const Exporting = await peakMb(page, async () => {
      await page.locator('[popovertarget]:enabled').click();
      await page.click('[data-format=json]');
      await waitFor(page, '.export-menu [role=status]:empty');
    });
    const saved = await until('the download', async () =>
      readdirSync(downloadPath).find((name) => name.endsWith('.json')),
    );
    const { size } = statSync(path.join(downloadPath, saved));
    assert.equal(size, statSync(file).size, 'The export is as long as the file that was imported');
    rmSync(path.join(downloadPath, saved));
    await page.close();
    return { Importing, Exporting, megabytes: figure(size / 1e6) };
  }
  const [small, large] = [await roundTrip(RUNS), await roundTrip(10 * RUNS)];
  return (['Importing', 'Exporting'] as const).map((way) => ({
    measure: `${way}: the page’s peak memory with 77,000 runs ÷ with 7,700`,
    samples: [large[way] / small[way]],
    atMost: 2,
    note: `${sidesOf([large[way]], [small[way]], 'MB')}; files of ${large.megabytes} and ${small.megabytes} MB`,
  }));
}
