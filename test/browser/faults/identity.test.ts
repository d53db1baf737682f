// A tab that stops recording and starts again stores each run and call once.
import type { ServerResponse } from 'node:http';
import { onTestFinished, test } from 'vitest';
import { inEachBrowser } from '../../support/each-browser.ts';
import { changeSettings } from '../../support/inside.ts';
import { opencodeEvents } from '../../support/opencode-events.ts';
import { serve } from '../../support/server.ts';
import { expectOverlay, expectRuns, expectSession, LOST, openChat, openTab, RUNNING } from './chat.ts';

inEachBrowser((running) => {
  test('a site that is turned off during one run, and on during the next, has two runs', async () => {
    const { promise, resolve } = Promise.withResolvers<ServerResponse>();
    const { origin, close } = await serve({
      '/session/ses_a': `<script>fetch('/global/event').then(({ body }) => body.pipeTo(new WritableStream()))</script>`,
      '/global/event': (_, response) => resolve(response.writeHead(200, { 'content-type': 'text/event-stream' })),
    });
    onTestFinished(close);
    const { page } = await openTab(running, `${origin}/session/ses_a`);
    const [feed, events] = [await promise, opencodeEvents(Date.now)];
    const send = (...all: object[]) => all.forEach((each) => feed.write(`data: ${JSON.stringify(each)}\n\n`));
    const finish = (run: string) => send(events.step(run, `${run}.0`, { finish: 'stop' }), events.status('idle'));
    const turn = (on: boolean) => changeSettings(running, { sites: { [origin]: { on } } });

    send(
      events.connected(),
      ...events.begin('first'),
      events.call('a', 'read'),
      events.result('a'),
      events.call('b', 'bash'),
    );
    await expectRuns(running, origin).toEqual([RUNNING]);
    await turn(false);
    await page.waitForSelector('waitlight-overlay', { hidden: true });
    await expectRuns(running, origin).toEqual([LOST]);
    send(events.result('b'));
    finish('first');
    send(...events.begin('second'), events.call('c', 'grep'));

    await turn(true);
    await expectOverlay(page).toBe('tool grep');
    send(events.result('c'));
    finish('second');
    await expectOverlay(page).toBe('idle');
    await expectRuns(running, origin).toEqual([LOST, 'completed, grep ok']);
  });

  test('a run goes on in history after recording is paused and resumed', async () => {
    const { origin, begin } = await openChat(running);
    onTestFinished(() => changeSettings(running, { paused: false }));
    const run = await begin();
    await expectRuns(running, origin).toEqual([RUNNING]);
    await changeSettings(running, { paused: true });
    await expectRuns(running, origin).toEqual([LOST]);
    run.succeed('bash');
    run.call('glob');
    await expectSession(running).toContain('glob');

    await changeSettings(running, { paused: false });
    await expectRuns(running, origin).toEqual(['running, read ok, bash unknown, glob open']);
    run.succeed('glob');
    run.call('write');
    run.succeed('write');
    run.finish();
    await expectRuns(running, origin).toEqual(['completed, read ok, bash unknown, glob ok, write ok']);
  });
});
