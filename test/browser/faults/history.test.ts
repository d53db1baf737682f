// Clocks that are set, pauses, deletions and imports in the middle of a run.
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { inEachBrowser } from '../../support/each-browser.ts';
import { changeSettings, storedSessions, storeSessions } from '../../support/inside.ts';
import { opencodeEvents } from '../../support/opencode-events.ts';
import { serve } from '../../support/server.ts';
import { expectOverlay, expectRuns, openChat, openTab } from './chat.ts';
import { inExtension, jumpClock, ringAlarm } from './inject.ts';

const PAGE = `<script>fetch('/global/event').then(({ body }) => body.pipeTo(new WritableStream()))</script>`;

inEachBrowser((running) => {
  const runsAt = async (origin: string) => (await storedSessions(running, origin)).flatMap(({ runs }) => runs);

  /** A page that hears opencode's events, from a server whose clock is `stepMs` off. */
  async function openFeed() {
    const { promise, resolve } = Promise.withResolvers<ServerResponse>();
    const { origin, close } = await serve({
      '/session/ses_a': PAGE,
      '/global/event': (_, response) => resolve(response.writeHead(200, { 'content-type': 'text/event-stream' })),
    });
    onTestFinished(close);
    const { page } = await openTab(running, `${origin}/session/ses_a`);
    const [feed, clock] = [await promise, { stepMs: 0 }];
    const events = opencodeEvents(() => Date.now() + clock.stepMs);
    const send = (...all: object[]) => all.forEach((each) => feed.write(`data: ${JSON.stringify(each)}\n\n`));
    const finish = () => send(events.step('run', 'run.0', { finish: 'stop' }), events.status('idle'));
    send(events.connected());
    return { origin, page, clock, events, send, finish };
  }

  test.for([
    ["this computer's", -3600_000],
    ["the server's", -10_000],
    ["the server's", 3600_000],
  ] as const)('a step of %s clock by %i ms loses no call, and does not stretch the run', async ([whose, stepMs]) => {
    const { origin, page, clock, events, send, finish } = await openFeed();
    const startedAt = Date.now();
    send(...events.begin('run'));
    for (const call of 'abcdef') {
      if (call === 'b' && whose !== "the server's") await jumpClock(running, page, stepMs);
      if (call === 'b') clock.stepMs = stepMs;
      send(events.call(call, call));
      await expectOverlay(page).toBe(`tool ${call}`);
      send(events.result(call));
    }
    finish();
    await expectRuns(running, origin).toEqual(['completed, a ok, b ok, c ok, d ok, e ok, f ok']);
    expect((await runsAt(origin))[0]!.durationMs).toBeLessThanOrEqual(Date.now() - startedAt);
  });

  test.for(['pulse', 'pause'])('the wait for an approval is stored up to the latest %s', async (event) => {
    const { origin, page, puppet } = await openChat(running);
    onTestFinished(() => changeSettings(running, { paused: false }));
    const run = await puppet.prompt(page);
    run.call('bash');
    run.ask('bash');
    await expectOverlay(page).toBe('approval bash');
    const waited = async () => (await runsAt(origin))[0]?.spans.find(({ kind }) => kind === 'approval')?.durationMs;
    await expect.poll(waited).toBeDefined();
    await sleep(300);
    await (event === 'pause' ? changeSettings(running, { paused: true }) : ringAlarm(running));
    await expect.poll(waited).toBeGreaterThanOrEqual(300);
  });

  test("what is left of a deleted run keeps a tool's time from the model", async () => {
    const { origin, page, events, send, finish } = await openFeed();
    send(...events.begin('run'), events.call('a', 'read'), events.call('b', 'bash'));
    await expectRuns(running, origin).toEqual(['running, read open, bash open']);
    await inExtension(running, `await store.command('deleteSite', '${origin}')`);
    await expectRuns(running, origin).toEqual([]);
    await sleep(5);
    send(events.result('a'));
    await expectRuns(running, origin).toEqual(['running, read ok, bash open']);
    send(events.result('b'));
    finish();
    await expectOverlay(page).toBe('idle');
    await expectRuns(running, origin).toEqual(['completed, read ok, bash ok']);
  });

  test('a run that came unfinished from another browser takes its later steps', async () => {
    const { origin, events, send, finish } = await openFeed();
    const read = { kind: 'tool', tool: 'read', callId: 'a', startMs: 100, durationMs: 200, outcome: 'ok' } as const;
    const run = { id: 'run', startedAt: Date.now() - 5000, durationMs: 1000, outcome: 'unknown' as const };
    await storeSessions(running, [{ id: 'ses_a', origin, protocol: 'opencode', runs: [{ ...run, spans: [read] }] }]);
    send(events.status('busy'), events.step('run', 'run.0'), events.call('b', 'bash'), events.result('b'));
    finish();
    await expectRuns(running, origin).toEqual(['completed, read ok, bash ok']);
  });

  test('a reply that a second tab regenerates under the same id is a second run', async () => {
    const { origin, page, puppet } = await openChat(running);
    for (const [tab, tool] of [
      [page, 'read'],
      [(await openTab(running, origin)).page, 'bash'],
    ] as const) {
      const run = await puppet.prompt(tab);
      run.send({ type: 'start', messageId: 'm1' });
      run.call(tool);
      await expectOverlay(tab).toBe(`tool ${tool}`);
    }
    await expectRuns(running, origin).toEqual(['running, read open', 'running, bash open']);
  });
});
