// Whether the popup opens as fast on a large history as on a small one.
import assert from 'node:assert/strict';
import type { Running } from '../../support/browser.ts';
import { inside, storeSessions } from '../../support/inside.ts';
import { busyRun, sessionOf } from '../../support/sample-history.ts';
import { interleave, ratios } from '../rig/samples.ts';
import { launchExtended, openTab, type Sides } from '../rig/sides.ts';
import { sidesOf, type Line } from '../rig/table.ts';

const HOUR = 3600_000;
/** In milliseconds after the navigation: the first paint, and the first frame with the latest run's timeline. */
const WATCH = `globalThis.painted = Promise.all([
  new Promise((resolve) => new PerformanceObserver((list) => {
    for (const { startTime } of list.getEntriesByName('first-contentful-paint')) resolve(startTime);
  }).observe({ type: 'paint' })),
  (async () => {
    while (document.querySelector('.run')?.ariaBusy !== 'false') await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now();
  })(),
])`;

/** A run of 100 spans. */
function runAt(startedAt: number) {
  const run = busyRun(startedAt, 50);
  return { ...run, spans: run.spans.slice(0, 100) };
}

export async function popup({ extended: small, own }: Sides): Promise<Line[]> {
  const large = own(await launchExtended());
  const now = Date.now();
  await storeSessions(small, [sessionOf('latest', [runAt(now - HOUR)])]);
  // 1,000 sessions of 10 runs. They are made in the page, since sending them would take longer than storing them.
  await (
    await inside(large)
  ).evaluate(`(async (session) => {
    const { runs: [{ spans, ...run }], ...summary } = session;
    for (let index = 0; index < 1000; index++) await store.write(async (tx) => {
      for (let age = 10 * index + 9; age >= 10 * index; age--)
        await store.putRun(tx, { ...summary, id: 's' + index }, { ...run, startedAt: run.startedAt - age * 600_000 }, spans);
    });
  })(${JSON.stringify(sessionOf('', [runAt(now - HOUR)]))})`);

  const ms = await interleave({ rounds: 15, warmUps: 2 }, { large: () => open(large), small: () => open(small) });
  assert.deepEqual([await spansIn(large), await spansIn(small)], [1_000_000, 100]);
  return [
    "Popup's first paint with 1,000,000 stored spans ÷ with 100",
    "The same until the latest run's timeline is painted",
  ].map((measure, index) => {
    const [over, under] = [ms.large.map((both) => both[index]!), ms.small.map((both) => both[index]!)];
    return { measure, samples: ratios(over, under), atMost: 1.5, note: sidesOf(over, under, 'ms') };
  });
}

async function open(running: Running): Promise<number[]> {
  const page = await openTab(running);
  await page.evaluateOnNewDocument(WATCH);
  await page.goto(new URL('popup.html', (await inside(running)).url()).href);
  const times = (await page.evaluate('painted')) as number[];
  await page.close();
  return times;
}

async function spansIn(running: Running): Promise<unknown> {
  return (await inside(running)).evaluate(`store.database().then((db) => db.getAll('runs'))
    .then((runs) => runs.reduce((sum, { spanCount }) => sum + spanCount, 0))`);
}
