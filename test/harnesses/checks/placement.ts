import { expect } from 'vitest';
import type { Bench } from './bench.ts';

const CONTROLS = 'a[href], button, input, textarea, select, [role="tab"], [contenteditable="true"]';

/** The pill, the label and the cards are on screen, and cover none of the page's controls. */
async function checkClear({ page, driver, shoot }: Bench, moment: string): Promise<void> {
  await page.waitForSelector(`waitlight-overlay >>> ${driver.buttons.model ? '.label:not(.pill)' : '.pill'}`, {
    visible: true,
  });
  const covered = () =>
    page.evaluate((selector) => {
      const parts = document.querySelector('waitlight-overlay')!.shadowRoot!.querySelectorAll('.label, .card');
      const boxes = [...parts].map((part) => part.getBoundingClientRect());
      return [...document.querySelectorAll(selector)]
        .filter((control) => control.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
        .filter((control) => {
          const { left, right, top, bottom } = control.getBoundingClientRect();
          return boxes.some((box) => box.left < right && left < box.right && box.top < bottom && top < box.bottom);
        })
        .map(({ outerHTML }) => outerHTML.slice(0, 200));
    }, CONTROLS);
  await expect.poll(covered).toEqual([]);
  await shoot(moment);
}

/** While the agent waits for the user, and while a tool runs. */
export async function placement(bench: Bench): Promise<void> {
  const asking = await bench.play('approval');
  await bench.shows('approval');
  await checkClear(bench, 'asking');
  await asking.deny();
  await bench.ended(asking);

  const working = await bench.play('held');
  await bench.shows('tool');
  await checkClear(bench, 'working');
  await working.release();
  await bench.ended(working);
}
