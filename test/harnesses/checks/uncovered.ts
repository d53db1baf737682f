// The overlay is always drawn, and hides nothing: by pixels, at three sizes, after a resize and after a reload.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'puppeteer-core';
import { expect } from 'vitest';
import type { Box } from '../../../lib/content/placement/box.ts';
import { covered } from '../../support/covered.ts';
import { boxesOf } from '../../support/drawn.ts';
import { MARKER } from '../rig/scripts.ts';
import type { Bench } from './bench.ts';

/** A laptop's window, the same at 200% zoom, and a narrow one. */
const SIZES = [
  { width: 1280, height: 800 },
  { width: 640, height: 400 },
  { width: 420, height: 700 },
];
/** An overlay that had not yet drawn for a new size would pass too easily. It has settled by then. */
const SETTLED_MS = 900;
/** A card, the label's words, or a dot. */
const FAILURE = '.card[data-state=failed], .failures, .overlay > .failed';

/** The panel around a control: up to the text that it asks about, and then each wrapper that fits it closely. */
async function panelAround(page: Page, control: string): Promise<Box> {
  await page.waitForSelector(control);
  return (await page.$$(control)).at(-1)!.evaluate((seed) => {
    let panel = seed;
    for (let parent; (parent = panel.parentElement) && !/play \w+ as/.test(parent.textContent); panel = parent) {
      const [inner, outer] = [panel.getBoundingClientRect(), parent.getBoundingClientRect()];
      const isClose = outer.width - inner.width <= 48 && outer.height - inner.height <= 64;
      if (!isClose && /work|Which/.test(panel.textContent)) break;
    }
    // Part of it may have scrolled out of sight, under the page's own header or message box.
    const { x, y, width, height } = panel.getBoundingClientRect();
    const rows = Array.from({ length: height }, (_, row) => y + row).filter((row) => {
      const hits = document.elementsFromPoint(x + width / 2, row);
      return panel.contains(hits.find(({ localName }) => localName !== 'waitlight-overlay') ?? null);
    });
    if (rows.length > 0) return { x, y: rows[0]!, width, height: rows.at(-1)! - rows[0]! };
    seed.scrollIntoView({ block: 'center' });
    throw new Error('The panel is out of sight');
  });
}

async function checkEachSize({ page, shoot }: Bench, moment: string, control?: string, between?: () => Promise<void>) {
  const original = page.viewport();
  async function check(name: string) {
    await sleep(SETTLED_MS);
    await shoot(name);
    const faults = async () => covered(page, control === undefined ? undefined : await panelAround(page, control));
    await expect.poll(faults, { message: name }).toEqual([]);
  }
  try {
    for (const size of SIZES) {
      await page.setViewport(size);
      await check(`${moment}-${size.width}`);
      expect(await boxesOf(page, '.overlay > :is(.face, .label)'), `at ${size.width}`).not.toEqual([]);
      if (moment === 'working') expect(await boxesOf(page, FAILURE), `the failure at ${size.width}`).not.toEqual([]);
      if (!between) continue;
      await between();
      await check(`${moment}-${size.width}-reloaded`);
    }
  } finally {
    await page.setViewport(original);
  }
}

export async function approvalUncovered(bench: Bench, survivesReload: boolean): Promise<void> {
  const control = bench.driver.buttons.approve!;
  async function reload() {
    await bench.page.reload();
    await bench.shows('approval');
    await bench.page.waitForSelector(control);
  }
  const play = await bench.play('approval');
  await bench.shows('approval');
  await checkEachSize(bench, 'approval', control, survivesReload ? reload : undefined);
  await play.deny();
  await bench.ended(play);
}

export async function questionUncovered(bench: Bench): Promise<void> {
  const play = await bench.play('question');
  await bench.shows('approval');
  await checkEachSize(bench, 'question', `::-p-text(Left ${MARKER})`);
  await play.answer();
  await bench.ended(play);
}

/** With a failed call's card and a running tool, under a conversation that has text in it. */
export async function textUncovered(bench: Bench): Promise<void> {
  const play = await bench.play('crowded');
  const held = async () => (await play.truth()).filter(({ what }) => what === 'tool-start')[1];
  await expect.poll(held).toBeDefined();
  await bench.shows('tool');
  await checkEachSize(bench, 'working');
  await play.release((await held())!.callId);
  await play.reached('last-step-end');
  await bench.ended(play);
}
