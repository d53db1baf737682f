// Panning and zooming a very long session.
import assert from 'node:assert/strict';
import type { Page } from 'puppeteer-core';
import { sessionKey } from '../../../lib/storage/history/database.ts';
import { storeSessions } from '../../support/inside.ts';
import { busyRun, sessionOf } from '../../support/sample-history.ts';
import { tasksDuring, type Task } from '../rig/meters.ts';
import { nextFrame, type Sides } from '../rig/sides.ts';
import { figure, type Line } from '../rig/table.ts';

const DAY = 24 * 3600_000;
const VIEW = `document.querySelector('.ruler').innerHTML`;

export async function board({ extended }: Sides): Promise<Line[]> {
  const from = Date.now() - 10 * DAY;
  const shapes = {
    'one run': [busyRun(from, 5000)],
    '400 runs': Array.from({ length: 400 }, (_, index) => busyRun(from + index * 600_000, 12, index + 1)),
  };
  const lines: Line[] = [];
  for (const [shape, runs] of Object.entries(shapes)) {
    const session = sessionOf(shape, runs);
    await storeSessions(extended, [session]);
    const page = await extended.open(`board.html#session=${encodeURIComponent(sessionKey(session))}`);
    await page.setViewport({ width: 1440, height: 900 });
    await page.waitForSelector('.waterfall [data-index]');
    await nextFrame(page);
    assert(Number(await page.$eval('.waterfall', ({ ariaRowCount }) => ariaRowCount)) > 4000, 'It lists the calls');

    const rounds: Task[][] = [];
    while (rounds.length < 3) rounds.push(await tasksDuring(page, () => browse(page)));
    await page.close();
    lines.push({
      measure: `Longest task while panning and zooming 10,000 spans in ${shape}`,
      samples: rounds.map((tasks) => Math.max(...tasks.map(({ ms }) => ms))),
      unit: 'ms',
      atMost: 50,
      isStrict: true,
      note: `most CPU in a task ${figure(Math.max(...rounds.flat().map(({ cpuMs }) => cpuMs)))} ms`,
    });
  }
  return lines;
}

/** Zooms and pans by wheel, drag and key, and checks that each one moves the view. */
async function browse(page: Page): Promise<void> {
  const { mouse, keyboard } = page;
  const ruler = (await (await page.$('.ruler'))!.boundingBox())!;
  const [x, y] = [ruler.x + ruler.width / 2, ruler.y + ruler.height / 2];
  async function repeat(steps: number, step: (index: number) => Promise<void>) {
    const before = await page.evaluate(VIEW);
    for (let index = 0; index < steps; index++) await step(index).then(() => nextFrame(page));
    assert.notEqual(await page.evaluate(VIEW), before, `The view moved for ${step}`);
  }

  await mouse.move(x, y);
  await repeat(15, () => mouse.wheel({ deltaY: -100 }));
  await repeat(10, () => mouse.wheel({ deltaX: 100 }));
  await mouse.down();
  await repeat(10, (index) => mouse.move(x - 20 * (index + 1), y));
  await mouse.up();
  await page.focus('.waterfall');
  for (const key of ['+', 'ArrowLeft', '-', '-'] as const) await repeat(5, () => keyboard.press(key));
  await repeat(1, () => keyboard.press('0'));
}
