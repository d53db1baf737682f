// Faults that take a run's tab, its server, its clock or the background away.
import { expect, test } from 'vitest';
import { inEachBrowser } from '../../support/each-browser.ts';
import { inside, storedSessions } from '../../support/inside.ts';
import { expectTexts, openPopup } from '../../support/popup.ts';
import {
  expectBadge,
  expectOverlay,
  expectRuns,
  expectSession,
  forge,
  LOST,
  openChat,
  openTab,
  RUNNING,
  WHOLE,
} from './chat.ts';
import { crashTab, freezeTab, inExtension, jumpClock, ringAlarm, stopBackground, tabIdOf } from './inject.ts';

const HOUR = 3600_000;

inEachBrowser((running) => {
  const isChromium = running.name === 'chromium';
  const lookAway = async () => (await inside(running)).bringToFront();

  test('a run is whole though the background is stopped before it and at each step', async () => {
    const { puppet, origin, page } = await openChat(running);
    await stopBackground(running);
    const run = await puppet.prompt(page);
    const steps = [
      [() => run.call('read'), 'tool read', 'running, read open'],
      [() => run.succeed('read'), 'waiting', 'running, read ok'],
      [() => run.call('bash'), 'tool bash', RUNNING],
      [() => (run.succeed('bash'), run.finish()), 'idle', WHOLE],
    ] as const;
    for (const [step, state, stored] of steps) {
      await stopBackground(running);
      step();
      await expectOverlay(page).toBe(state);
      await expectRuns(running, origin).toEqual([stored]);
    }
    expect(await page.$$('waitlight-overlay')).toHaveLength(1);
  });

  test('a closed tab keeps its run as far as it got', async () => {
    const { origin, page, begin } = await openChat(running);
    await begin();
    await expectRuns(running, origin).toEqual([RUNNING]);
    await stopBackground(running);
    await page.close();
    await expectRuns(running, origin).toEqual([LOST]);
    await expectBadge(running).toBe('');
  });

  test('a page whose goodbye is lost ends its run as soon as the next has loaded', async () => {
    const { origin, page, begin } = await openChat(running);
    await page.evaluate(`for (const name of ['pagehide', 'freeze'])
      addEventListener(name, (event) => event.stopImmediatePropagation(), true)`);
    await begin();
    await expectRuns(running, origin).toEqual([RUNNING]);
    await inExtension(running, `await chrome.alarms.create('pulse', { periodInMinutes: 60 })`);
    await page.goto('about:blank');
    await expectRuns(running, origin).toEqual([LOST]);
    await expectBadge(running).toBe('');
  });

  test('a page that is left in mid-run is not taken for a crash', async () => {
    const { origin, page, begin } = await openChat(running);
    await begin();
    await expectRuns(running, origin).toEqual([RUNNING]);
    await lookAway();
    await page.goto('about:blank');
    await expectRuns(running, origin).toEqual([LOST]);
    await expectBadge(running).toBe('');
  });

  // Firefox names no tab, or no origin, for a goodbye from a process that the tab has left.
  test.runIf(!isChromium).for(['about:license', 'about:newtab'])(
    'a busy page that is left for %s is not taken for a crash',
    async (address) => {
      const { origin, page, begin } = await openChat(running);
      await page.evaluate(`addEventListener('pagehide', () => {
        for (const end = Date.now() + 200; Date.now() < end; );
      }, true)`);
      await begin();
      await expectRuns(running, origin).toEqual([RUNNING]);
      await lookAway();
      // Firefox does not report every navigation to its own pages as done.
      await page.goto(address, { timeout: 300 }).catch(() => {});
      await expectRuns(running, origin).toEqual([LOST]);
      await expectSession(running).not.toContain(`"origin":"${origin}"`);
      await expectBadge(running).toBe('');
    },
  );

  test('a crashed tab keeps its run as far as it got, with no popup opened', async () => {
    const { origin, page, begin } = await openChat(running);
    await begin();
    await expectRuns(running, origin).toEqual([RUNNING]);
    await lookAway();
    await crashTab(running, page);
    await ringAlarm(running);
    await expectRuns(running, origin).toEqual([LOST]);
    await expectBadge(running).toBe('!');
  });

  test('a server that dies ends its run as not seen, and the next run is whole', async () => {
    const { puppet, origin, page, begin, play } = await openChat(running);
    await begin();
    await puppet.close();
    await expectOverlay(page).toBe('disconnected');
    await expectRuns(running, origin).toEqual([LOST]);
    await new Promise<void>((resolve) => puppet.server.listen(Number(new URL(origin).port), '127.0.0.1', resolve));
    await play();
    await expectRuns(running, origin).toEqual([LOST, WHOLE]);
  });

  test('a connection that dies silently in a sleep is lost, until its keepalives come again', async () => {
    const { origin, page, begin } = await openChat(running);
    const run = await begin();
    const keepAlive = () => run.response.write(': keepalive\n\n');
    const lostAt = () =>
      inExtension(
        running,
        `return Object.values(await chrome.storage.session.get()).some((frame) => frame?.origin === '${origin}' && frame.sessions[0]?.status.lostAt)`,
      );
    await expect.poll(() => (keepAlive(), lostAt())).toBe(true);
    await jumpClock(running, page, HOUR);
    const restore = await jumpBackground(HOUR);
    await expectOverlay(page).toBe('disconnected');
    await ringAlarm(running);
    await expectRuns(running, origin).toEqual([LOST]);
    keepAlive();
    await expectOverlay(page).toBe('tool bash');
    await expectRuns(running, origin).toEqual([RUNNING]);
    await restore();
  });

  /** Moves the background's wall clock, and returns the way to put it back. */
  async function jumpBackground(ms: number) {
    const jump = `globalThis.trueNow ??= Date.now; Date.now = () => trueNow() + ${ms}`;
    if (isChromium) {
      const target = await running.browser.waitForTarget((each) => each.type() === 'service_worker');
      const cdp = await target.createCDPSession();
      await cdp.send('Runtime.evaluate', { expression: jump });
      await cdp.detach();
    } else {
      await inExtension(
        running,
        `const { Date } = await browser.runtime.getBackgroundPage(); const { now } = Date; Date.now = () => now() + ${ms}`,
      );
    }
    return () => stopBackground(running);
  }

  test('a sleep counts as time passed', async () => {
    const { origin, page, begin } = await openChat(running);
    const run = await begin();
    await jumpClock(running, page, HOUR);
    run.succeed('bash');
    run.finish();
    await expectRuns(running, origin).toEqual([WHOLE]);
    const [session] = await storedSessions(running, origin);
    const { durationMs } = session!.runs[0]!.spans.findLast(({ kind }) => kind === 'tool')!;
    expect(Math.round(durationMs / HOUR)).toBe(1);
  });

  test('a clock that is set back shortens nothing, and later runs still come later', async () => {
    const { origin, page, begin, play } = await openChat(running);
    await play();
    const run = await begin();
    await jumpClock(running, page, -HOUR);
    const restore = await jumpBackground(-HOUR);
    await lookAway();
    run.ask('bash');
    await expectBadge(running).toBe('?');
    const asking = `return Object.values((await chrome.storage.session.get()).alerts).some(({ isAsking }) => isAsking)`;
    await expect.poll(() => inExtension(running, asking)).toBe(true);
    run.answer('bash', true);
    run.fail('bash');
    run.finish();
    await expectBadge(running).toBe('✓');
    await play();
    await expectRuns(running, origin).toEqual([WHOLE, 'completed, read ok, bash failed', WHOLE]);
    const runs = (await storedSessions(running, origin))[0]!.runs;
    const { durationMs } = runs[1]!.spans.find(({ kind }) => kind === 'approval')!;
    expect(durationMs).toBeGreaterThan(900);
    expect(runs[1]!.durationMs).toBeLessThan(HOUR / 2);
    await restore();
  });

  // Firefox freezes no tab.
  test.runIf(isChromium)('a frozen tab is out of contact, and its run goes on when it thaws', async () => {
    const { origin, page, begin } = await openChat(running);
    const run = await begin();
    await lookAway();
    const thaw = await freezeTab(page);
    await expectRuns(running, origin).toEqual([LOST]);
    await expectTexts(await openPopup(running), '.state strong').toEqual(['Tab asleep']);
    await thaw();
    await expectRuns(running, origin).toEqual([RUNNING]);
    await expectBadge(running).toBe('…');

    await freezeTab(page);
    await expectRuns(running, origin).toEqual([LOST]);
    run.succeed('bash');
    run.finish();
    await thaw();
    await expectRuns(running, origin).toEqual([WHOLE]);
    await expectOverlay(page).toBe('idle');
  });

  test.runIf(isChromium)('a frozen tab that needs the user stays on the badge', async () => {
    const { origin, page, begin } = await openChat(running);
    const run = await begin();
    await lookAway();
    run.ask('bash');
    await expectBadge(running).toBe('?');
    const thaw = await freezeTab(page);
    await fallenAsleep();
    await inExtension(running, `await store.command('dropDeadFrames')`);
    await expectBadge(running).toBe('?');
    await expectRuns(running, origin).toEqual(['running, read ok']);
    await thaw();
  });

  const fallenAsleep = () => expectSession(running).toContain('"isAsleep":true');

  test('a discarded tab keeps its unseen ending on the badge until that is seen, and loses its open run', async () => {
    const { origin, page, begin } = await openChat(running);
    const first = await begin('first');
    await lookAway();
    first.succeed('bash');
    first.finish();
    await begin('second');
    await expectRuns(running, origin).toEqual([WHOLE, RUNNING]);
    const former = await tabIdOf(running, page);
    const tabId = await inExtension(running, `return (await chrome.tabs.discard(${former}))?.id ?? ${former}`);
    await ringAlarm(running);
    await expectRuns(running, origin).toEqual([WHOLE, LOST]);
    await fallenAsleep();
    await expectBadge(running).toBe('✓');
    await inExtension(running, `await chrome.tabs.update(${tabId}, { active: true })`);
    await expectSession(running).not.toContain('"isAsleep":true');
    // The second session was on screen, so going back does not show the first.
    await expectBadge(running).toBe('✓');
    await inExtension(running, `await store.command('visit', '${origin} first')`);
    await expectBadge(running).toBe('');
    expect(await inExtension(running, `return (await chrome.tabs.get(${tabId})).autoDiscardable`)).toBe(true);
    await inExtension(running, `await chrome.tabs.remove(${tabId})`);
  });

  /** Two tabs that are told the same, as by a harness with one event stream. The first hears first. */
  async function openTwice() {
    const { origin, page: first } = await openChat(running);
    const start = [
      { type: 'start', run: 'one' },
      { type: 'tool', call: 'a', tool: 'read' },
      { type: 'result', call: 'a', outcome: 'ok' },
      { type: 'tool', call: 'b', tool: 'bash' },
    ];
    const { page: second } = await openTab(running, `${origin}/second`);
    for (const page of [first, second]) {
      await forge(page, start);
      await expectOverlay(page).toBe('tool bash');
      await expectRuns(running, origin).toEqual([RUNNING]);
    }
    await expectSession(running).toMatch(/"sessions":\[\{.*"sessions":\[\{/);
    return { origin, first, second };
  }

  test('of two tabs on one session, the second tells the rest when the first is closed', async () => {
    const { origin, first, second } = await openTwice();
    await expectBadge(running).toBe('…');
    await first.close();
    await expectSession(running).not.toMatch(/"sessions":\[\{.*"sessions":\[\{/);
    await forge(second, [
      { type: 'result', call: 'b', outcome: 'ok' },
      { type: 'end', ending: 'completed' },
    ]);
    await expectRuns(running, origin).toEqual([WHOLE]);
  });

  test('a second tab that is out of contact keeps no run running', async () => {
    const { origin, first, second } = await openTwice();
    await forge(second, [{ type: 'lost' }]);
    await expectSession(running).toContain('disconnected');
    await expectRuns(running, origin).toEqual([RUNNING]);
    await first.close();
    await expectRuns(running, origin).toEqual([LOST]);
  });
});
