// What the user gets while looking elsewhere.
import { expect } from 'vitest';
import { hide } from '../../support/browser.ts';
import { inside } from '../../support/inside.ts';
import { expectNote, expectTexts, openPopup } from '../../support/popup.ts';
import type { ScriptName } from '../rig/scripts.ts';
import type { Bench } from './bench.ts';
import { holdTool } from './disruptions.ts';

export const expectBadge = ({ running }: Bench) =>
  expect.poll(async () => (await inside(running)).evaluate('chrome.action.getBadgeText({})'));

/** Each script begins slowly enough for its tab to be hidden first. */
async function unseen(bench: Bench, script: ScriptName, badge: string) {
  await expectBadge(bench).toBe('');
  const play = await bench.play(script);
  const show = await hide(bench.page);
  try {
    await expectBadge(bench).toBe(badge);
    await bench.shows(badge === '?' ? 'approval' : 'idle');
  } finally {
    await show();
  }
  return play;
}

/** A hidden tab gives "Needs you" and `?` for an approval, `✓` for an answer and `!` for the model's error. */
export async function callBack(bench: Bench): Promise<void> {
  if (bench.driver.buttons.approve) {
    const play = await unseen(bench, 'lateApproval', '?');
    await play.approve();
    await bench.ended(play);
  }
  await unseen(bench, 'unhurried', '✓');
  await unseen(bench, 'slowError', '!');
}

/** For a page that stops listening to a session that the user leaves. */
export async function unfollowed(bench: Bench): Promise<void> {
  const { page, driver, running } = bench;
  const play = await holdTool(bench);
  const address = page.url();
  await driver.newSession!(page);
  await expectNote(page).toContain('The run you left is no longer followed');
  await bench.shoot('unfollowed');
  await expectBadge(bench).toBe('');
  const popup = await openPopup(running, page);
  await popup.setViewport({ width: 420, height: 600 });
  if (process.env.SCHEME)
    await popup.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: process.env.SCHEME }]);
  await expectTexts(popup, '.state p').toEqual([expect.stringMatching(/^No longer followed .*No alert will come/)]);
  await bench.shoot('unfollowed-popup', popup);

  await page.bringToFront();
  await page.goto(address);
  await bench.shows('tool');
  await play.release();
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }]);
}
