// A tab that stops recording and starts again stores each run and call once.
import { onTestFinished, test } from 'vitest';
import { inEachBrowser } from '../../support/each-browser.ts';
import { changeSettings } from '../../support/inside.ts';
import { expectOverlay, expectRuns, LOST, openChat, RUNNING } from './chat.ts';

inEachBrowser((running) => {
  test('a site that is turned off during one run, and on during the next, has two runs', async () => {
    const { puppet, origin, page, begin } = await openChat(running);
    const turn = (on: boolean) => changeSettings(running, { sites: { [origin]: { on } } });
    const first = await begin();
    await expectRuns(running, origin).toEqual([RUNNING]);
    await turn(false);
    await page.waitForSelector('waitlight-overlay', { hidden: true });
    await expectRuns(running, origin).toEqual([LOST]);
    first.succeed('bash');
    first.finish();
    const second = await puppet.prompt(page);
    second.call('grep');

    await turn(true);
    await expectOverlay(page).toBe('tool grep');
    second.succeed('grep');
    second.finish();
    await expectOverlay(page).toBe('idle');
    await expectRuns(running, origin).toEqual([LOST, 'completed, grep ok']);
  });

  test('a run goes on in history after recording is paused and resumed', async () => {
    const { origin, page, begin } = await openChat(running);
    onTestFinished(() => changeSettings(running, { paused: false }));
    const run = await begin();
    await expectRuns(running, origin).toEqual([RUNNING]);
    await changeSettings(running, { paused: true });
    await expectRuns(running, origin).toEqual([LOST]);
    run.succeed('bash');
    run.call('grep');
    await expectOverlay(page).toBe('tool grep');

    await changeSettings(running, { paused: false });
    await expectRuns(running, origin).toEqual(['running, read ok, bash unknown, grep open']);
    run.succeed('grep');
    run.call('write');
    run.succeed('write');
    run.finish();
    await expectRuns(running, origin).toEqual(['completed, read ok, bash unknown, grep ok, write ok']);
  });
});
