// Draws the PNGs in assets/icons from icon.svg.
import { readFile } from 'node:fs/promises';
import { iconFiles, LOOKS, LOOK_NAMES } from '../lib/background/alerts/looks.ts';
import { launch } from '../test/support/browser.ts';

const svg = await readFile('assets/icons/icon.svg', 'utf8');
const { browser } = await launch({ extension: false });
const page = await browser.newPage();
for (const look of [undefined, ...LOOK_NAMES]) {
  const colours = look ? `--tile: ${LOOKS[look].colour}; --lamp: white` : '';
  await page.setContent(`<!doctype html><body style="margin: 0; display: grid; ${colours}">${svg}`);
  for (const [size, file] of Object.entries(iconFiles(look))) {
    await page.setViewport({ width: Number(size), height: Number(size) });
    await page.screenshot({ path: `assets/${file}` as `${string}.png`, omitBackground: true });
  }
}
await browser.close();
