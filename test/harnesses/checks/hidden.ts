// An agent's tab is mostly hidden. Timers there are slow, and after a busy spell a page may never catch up with its stream.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'puppeteer-core';
import { expect, onTestFinished, test } from 'vitest';
import { LOOKS } from '../../../lib/background/alerts/looks.ts';
import { hide, launch } from '../../support/browser.ts';
import { BROWSERS } from '../../support/each-browser.ts';
import { inside, storedSessions } from '../../support/inside.ts';
import type { Driver } from '../rig/driver.ts';
import { LOOPBACK_ONLY, startHarness } from '../rig/harness.ts';
import { checkTarget, type Miss } from './misses.ts';

const SLOW = { timeout: 900_000 };
const BUSY_MS = 30_000;
const ALERT_MS = 2000;
/** The model's clock is the truth, and the harness takes a moment to pass its words on. */
const TOLERANCE_MS = 1000;

/** How a harness's own page copes with minutes of text. */
export interface Pace {
  /** It does so much for each token that, once slowed, it never gets to the command that would speed it up again. */
  isHeavy?: boolean;
  /** It types its text out, and comes to an approval's buttons only minutes later, or on a reload. */
  typesSlowly?: boolean;
}

/** As when a build takes the machine. A page that cannot be slowed by a driver, as in Firefox, is given work. */
async function keepBusy(page: Page, canBeSlowed: boolean): Promise<void> {
  if (canBeSlowed) {
    await page.emulateCPUThrottling(20);
    await sleep(BUSY_MS);
    return page.emulateCPUThrottling(null);
  }
  // Not awaited: a page with a backlog of its own would make the spell last longer.
  for (const end = Date.now() + BUSY_MS; Date.now() < end; await sleep(2000))
    page.evaluate(`while (Date.now() < ${Date.now() + 1900});`).catch(() => {});
}

/** Minutes of reasoning in a hidden tab, and then an approval or, if the harness has none, the end of the run. */
export function checkHidden(
  driver: Driver,
  hasApprovals: boolean,
  { isHeavy, typesSlowly }: Pace = {},
  miss?: Miss,
): void {
  test.for(BROWSERS)(`${driver.name} is heard on time in a hidden tab of %s`, SLOW, async (name, context) => {
    const harness = await startHarness(driver);
    onTestFinished(harness.close);
    const loopback = name === 'firefox' ? { prefs: { 'network.dns.disabled': true } } : { args: LOOPBACK_ONLY };
    const running = await launch({ name, throttled: true, ...loopback });
    onTestFinished(running.close);
    const home = await inside(running);
    const badge = () => home.evaluate('chrome.action.getBadgeText({})');
    const runs = async () =>
      (await storedSessions(running, harness.place.origin))
        .flatMap((session) => session.runs)
        .sort((a, b) => a.startedAt - b.startedAt);

    const page = await running.browser.newPage();
    await page.setViewport({ width: 1100, height: 720 });
    await harness.open(page);
    const play = await harness.play(page, hasApprovals ? 'longThenApproval' : 'long');
    const reasoning = await play.reached('reasoning');
    const show = await hide(page);
    await sleep(10_000);
    await keepBusy(page, name === 'chromium' && !isHeavy);

    const badges = new Set();
    const lastWord = async () => (await play.truth()).find(({ what }) => what.endsWith('step-end'));
    for (let now = await badge(); !(await lastWord()); now = await badge()) await sleep(100, badges.add(now));
    expect(badges).toEqual(new Set([LOOKS.working.sign]));
    const { at } = (await lastWord())!;
    await checkTarget(context, miss, () => expect.poll(badge).toBe(LOOKS[hasApprovals ? 'needsYou' : 'finished'].sign));
    const alertMs = Date.now() - at;

    await show();
    // The page has minutes of text to draw first.
    page.setDefaultTimeout(300_000);
    if (typesSlowly) await page.reload();
    if (hasApprovals) await play.approve();
    await expect.poll(runs).toMatchObject([{ outcome: 'completed' }]);
    const { startedAt, spans } = (await runs())[0]!;
    const longest = spans.toSorted((a, b) => b.durationMs - a.durationMs)[0]!;
    const errorMs = startedAt + longest.startMs! + longest.durationMs - at;
    console.log(
      `${driver.name} in ${name}: the badge took ${alertMs} ms; ${at - reasoning.at} ms of reasoning was stored as ` +
        `${longest.durationMs} ms of ${longest.kind}, whose end is ${errorMs} ms off`,
    );
    await checkTarget(context, miss, () => {
      expect(alertMs).toBeLessThan(ALERT_MS);
      expect(Math.abs(errorMs)).toBeLessThan(TOLERANCE_MS);
      // On a wire that does not show reasoning, it is part of the wait for the model.
      const from = longest.kind === 'reasoning' ? reasoning.at : startedAt;
      expect(Math.abs(longest.durationMs - (at - from))).toBeLessThan(TOLERANCE_MS);
    });
  });
}
