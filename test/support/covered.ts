// What the overlay covers, judged by pixels alone.
import { PNG } from 'pngjs';
import type { Page } from 'puppeteer-core';
import { grown, intersection, type Box } from '../../lib/content/placement/box.ts';
import { boxesOf } from './drawn.ts';

/** The most that a colour channel may differ by and still count as the same, out of 255. */
const SAME = 3;
/** A blank ground may shade a little, as under a panel's shadow. Letters and icons differ by far more. */
const BLANK = 40;

const screenshot = async (page: Page) =>
  PNG.sync.read(Buffer.from(await page.screenshot({ captureBeyondViewport: false })));

/** The colours of a box's pixels, each as red, green and blue. */
function* coloursIn({ data, width, height }: PNG, box: Box) {
  const part = intersection(box, { x: 0, y: 0, width, height });
  for (let y = Math.ceil(part.y); y < Math.floor(part.y + part.height); y++) {
    for (let x = Math.ceil(part.x); x < Math.floor(part.x + part.width); x++) {
      yield [...data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3)];
    }
  }
}

const distance = (one: number[], other: number[]) => Math.max(...one.map((value, at) => Math.abs(value - other[at]!)));

/**
 * Compares the page with the overlay shown and hidden. It names each part, the model button's aside, that has more
 * than blank ground under it, and says if any pixel of `guarded` differs.
 */
export async function covered(page: Page, guarded?: Box): Promise<string[]> {
  const setOpacity = (opacity: string) =>
    page.$eval('waitlight-overlay >>> .overlay', (all, to) => void ((all as HTMLElement).style.opacity = to), opacity);
  const parts = await boxesOf(page, '.overlay .label, .overlay .cards > li');
  const shown = guarded && (await screenshot(page));
  await setOpacity('0');
  const hidden = await screenshot(page);
  await setOpacity('');

  const faults = parts.flatMap((part) => {
    // Neighbouring pixels are compared, so that a gradient counts as blank.
    const colours = [...coloursIn(hidden, grown(part, -1))];
    const hasInk = colours.some((colour, at) => at > 0 && distance(colour, colours[at - 1]!) > BLANK);
    return hasInk ? [`something lies under ${JSON.stringify(part)}`] : [];
  });
  if (!shown) return faults;
  const before = [...coloursIn(hidden, guarded)];
  const changed = [...coloursIn(shown, guarded)].filter((colour, at) => distance(colour, before[at]!) > SAME).length;
  return changed ? [...faults, `${changed} pixels of ${JSON.stringify(guarded)} differ`] : faults;
}
