import { setTimeout as sleep } from 'node:timers/promises';
import { PNG } from 'pngjs';
import type { ElementHandle } from 'puppeteer-core';
import { expect } from 'vitest';
import type { Bench } from './bench.ts';

const FULL_HEAT_MS = 20_000;
/** An icon's edges can be smoothed differently when it is drawn again. A tint of 1% differs by more than this. */
const SAME = 0.25;

/** The hue in degrees of a picture's median colour, which is its ground and not its letters; NaN if that is grey. */
function hueOf(pixels: Buffer): number {
  const [r, g, b] = [0, 1, 2].map((channel) => {
    const values = pixels.filter((_, index) => index % 4 === channel).sort();
    return values[values.length >> 1]!;
  }) as [number, number, number];
  if (Math.max(r, g, b) - Math.min(r, g, b) < 16) return NaN;
  return Math.round((Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b) * 180) / Math.PI + 360) % 360;
}

/** The mean difference of two pictures, out of 255. */
const distance = (one: Buffer, other: Buffer) =>
  one.reduce((sum, value, index) => sum + Math.abs(value - other[index]!), 0) / one.length;

/** Follows the model button's pixels through a long wait and a tool. */
export async function checkPixels(bench: Bench): Promise<void> {
  const { page, driver } = bench;
  async function button(): Promise<Buffer> {
    const clip = (await (await page.waitForSelector(driver.buttons.model!))!.boundingBox())!;
    return PNG.sync.read(Buffer.from(await page.screenshot({ clip, captureBeyondViewport: false }))).data;
  }
  const before = await button();

  const play = await bench.play('slow');
  // The page's report of a change can come after the change itself has been seen.
  await expect.poll(() => bench.shown.at(-1)?.state).toBe('waiting');
  const since = bench.shown.at(-1)!.at;
  await sleep(since + 1000 - Date.now());
  const early = hueOf(await button());
  await bench.shoot('early');
  await sleep(since + FULL_HEAT_MS - Date.now());
  const late = hueOf(await button());
  await bench.shoot('late');

  const { tool } = await play.reached('call');
  await play.reached('tool-start');
  await bench.shows(`tool ${tool}`);
  await bench.shoot('tool');
  // The name is painted on the button if, once the button is still, hiding the name changes it.
  const name = (await page.waitForSelector('waitlight-overlay >>> .face .name')) as ElementHandle<HTMLElement>;
  const text = await name.evaluate(({ textContent }) => textContent);
  const named = await button();
  await name.evaluate(({ style }) => (style.visibility = 'hidden'));
  const nameless = await button();
  await name.evaluate(({ style }) => (style.visibility = ''));

  await play.release();
  await bench.completed(play);
  bench.figures.notes.push(`the button's hue: ${early}° at 1 s, ${late}° at 20 s`);
  expect(early, 'blue').toSatisfy((hue: number) => hue >= 195 && hue <= 255);
  expect(late, 'gold').toSatisfy((hue: number) => hue >= 38 && hue <= 58);
  expect(text).toBe(tool);
  expect(distance(named, nameless)).toBeGreaterThan(SAME);
  await expect.poll(async () => distance(await button(), before)).toBeLessThan(SAME);
  bench.figures.notes.push(
    `the button after the run: ${distance(await button(), before).toFixed(3)} of 255 from before`,
  );
  await bench.shoot('after');
}
