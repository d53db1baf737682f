import { expect, onTestFinished, test } from 'vitest';
import { inEachBrowser } from '../support/each-browser.ts';
import { everythingStored, storedSessions } from '../support/inside.ts';
import { overlayNow, statesOf, watchOverlay } from '../support/overlay.ts';
import { startPuppet } from '../support/puppet.ts';

inEachBrowser((running) => {
  test('a run goes from the wire to the overlay and into history', async () => {
    const puppet = await startPuppet();
    onTestFinished(puppet.close);
    const page = await running.browser.newPage();
    const shown = await watchOverlay(page);
    await page.goto(`${puppet.origin}/?token=secret`);
    expect(await overlayNow(page)).toBe('none');

    const run = await puppet.prompt(page);
    const shows = (state: string) => expect.poll(() => overlayNow(page)).toBe(state);
    await shows('waiting');
    run.reason();
    await shows('reasoning');
    run.call('bash');
    await shows('tool bash');
    run.succeed('bash');
    await shows('waiting');
    run.write();
    await shows('output');
    run.finish();
    await expect
      .poll(() => statesOf(shown))
      .toEqual(['waiting', 'reasoning', 'tool bash', 'waiting', 'output', 'idle']);

    await expect
      .poll(() => storedSessions(running, puppet.origin))
      .toMatchObject([{ id: 'chat', protocol: 'ai-sdk', runs: [{ outcome: 'completed', model: 'gpt-5-mini' }] }]);
    const [session] = await storedSessions(running, puppet.origin);
    const kinds = session!.runs[0]!.spans.map(({ kind }) => kind).filter((kind) => kind !== 'call');
    expect(kinds).toEqual(['waiting', 'reasoning', 'tool', 'waiting', 'output']);
    expect(await everythingStored(running)).not.toContain('secret');
  });

  test('a run reads as unknown as soon as its page is left', async () => {
    const puppet = await startPuppet();
    onTestFinished(puppet.close);
    const page = await running.browser.newPage();
    await page.goto(puppet.origin);
    (await puppet.prompt(page)).call('bash');
    const outcome = async () => (await storedSessions(running, puppet.origin))[0]?.runs[0]?.outcome;
    await expect.poll(outcome).toBe('running');
    await page.goto('about:blank');
    await expect.poll(outcome).toBe('unknown');
  });
});
