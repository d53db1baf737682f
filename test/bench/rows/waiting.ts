// What a page pays while nothing happens: in a long wait, when idle, and out of sight.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'puppeteer-core';
import { until } from '../../harnesses/rig/until.ts';
import { startPuppet } from '../../support/puppet.ts';
import { CHAT, shows } from '../rig/chat.ts';
import { cpuMeter, tasksDuring } from '../rig/meters.ts';
import { openTab, type Sides } from '../rig/sides.ts';
import type { Line } from '../rig/table.ts';

const WINDOW_MS = 5000;
/** The overlay looks again a few times in the second after a change. */
const SETTLED_MS = 1500;
const HEAT = `document.querySelector('waitlight-overlay').shadowRoot.querySelector('.face').style.getPropertyValue('--heat')`;

export async function waiting({ extended, own }: Sides): Promise<Line[]> {
  const puppet = own(await startPuppet(CHAT));
  const page = await openTab(extended, puppet.origin);
  async function prompt() {
    const run = await puppet.prompt(page);
    await shows(page, 'waiting');
    return run;
  }

  // Tracing costs time of its own, so the share is measured in a wait that is not traced.
  let run = await prompt();
  const cpuOf = await cpuMeter(page);
  const shares: number[] = [];
  while (shares.length < 4) shares.push((100 * (await cpuOf(() => sleep(WINDOW_MS)))) / WINDOW_MS);
  await until('full heat on the button', async () => (await page.evaluate(HEAT)) === '1.00', 2000);
  run.finish();
  await shows(page, 'idle');
  await sleep(SETTLED_MS);
  const idle = await wakeUps(page, 3);

  run = await prompt();
  const inWait = await wakeUps(page, 12);
  assert(Math.min(...inWait) > 0, 'The trace shows the ticks of the clock');

  await extended.browser.newPage();
  await sleep(SETTLED_MS);
  const hidden = await wakeUps(page, 3);
  assert.equal(await page.evaluate('document.visibilityState'), 'hidden');
  await shows(page, 'waiting');

  return [
    { measure: 'Wake-ups a second during a 60 s wait', samples: inWait, atMost: 2, isStrict: true },
    { measure: 'The same when idle after a run', samples: idle, atMost: 0, isStrict: true },
    { measure: 'The same in a hidden tab, in mid-run with no traffic', samples: hidden, atMost: 0, isStrict: true },
    { measure: 'Share of the main thread while the heat rises', samples: shares, unit: '%', atMost: 2, isStrict: true },
  ];
}

/** The tasks a second that call a script of ours, for each of so many windows. */
async function wakeUps(page: Page, windows: number): Promise<number[]> {
  const ours = (await tasksDuring(page, () => sleep(windows * WINDOW_MS))).filter(({ isOurs }) => isOurs);
  const countIn = (window: number) => ours.filter(({ at }) => Math.floor(at / WINDOW_MS) === window).length;
  return Array.from({ length: windows }, (_, window) => (1000 * countIn(window)) / WINDOW_MS);
}
