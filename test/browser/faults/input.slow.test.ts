// What a page can send: too much, too large, or made up.
import type { Page } from 'puppeteer-core';
import { expect, onTestFinished, test } from 'vitest';
import { EVENTS } from '../../../lib/model/page-events.ts';
import { LIMITS, TRAFFIC_LIMITS } from '../../../lib/model/limits.ts';
import { inEachBrowser } from '../../support/each-browser.ts';
import { storedSessions } from '../../support/inside.ts';
import { expectNotices, expectTexts, openPopup } from '../../support/popup.ts';
import { serve } from '../../support/server.ts';
import { expectOverlay, expectRuns, expectSession, forge, LOST, openChat, openTab, RUNNING, WHOLE } from './chat.ts';
import { inExtension } from './inject.ts';

const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));

inEachBrowser((running) => {
  const expectTold = async (page: Page, ...notices: string[]) =>
    expectNotices(await openPopup(running, page)).toEqual(notices);

  test('a 20 MB result is ordinary, and one past the limit costs only its own call', async () => {
    const { origin, page, begin } = await openChat(running);
    const run = await begin();
    const result = (toolCallId: string, size: number) =>
      run.send({ type: 'tool-output-available', toolCallId, output: 'x'.repeat(size) });
    result('bash', 20_000_000);
    await expectOverlay(page).toBe('waiting');
    await expectRuns(running, origin).toEqual(['running, read ok, bash ok']);
    const popup = await openPopup(running, page);
    await expectTexts(popup, '.calls li code').toHaveLength(2);
    await expectNotices(popup).toEqual([]);

    run.call('dump');
    result('dump', TRAFFIC_LIMITS.frame * 1.2);
    run.finish('error');
    await expectRuns(running, origin).toEqual(['failed, read ok, bash ok, dump unknown']);
    await expectNotices(popup).toEqual(['oversize']);
  });

  test('malformed frames are skipped, in a run and before it', async () => {
    const { puppet, origin, page, errors, begin } = await openChat(running);
    const JUNK = ['data: {"type":', 'data: null', 'data: [[]]', 'data: {"type":{}}', '\0\uFFFF', 'data', 'event: \r'];
    const CHUNKS = [
      { type: 'tool-input-available', toolCallId: {}, toolName: [] },
      { type: 'tool-output-available', toolCallId: null },
      { type: 'message-metadata', messageMetadata: { model: 7, usage: 'many' } },
    ];
    const mangle = ({ response, send }: Awaited<ReturnType<typeof begin>>) => {
      for (const text of JUNK) response.write(`${text}\n\n`);
      response.write(Buffer.from([0xff, 0xc3, 0x0a, 0x0a]));
      CHUNKS.forEach(send);
    };
    const broken = await puppet.prompt(page);
    mangle(broken);
    broken.response.end();
    await expectRuns(running, origin).toEqual(['unknown']);
    const run = await begin();
    mangle(run);
    run.succeed('bash');
    run.finish();
    await expectRuns(running, origin).toEqual(['unknown', expect.stringMatching(/read ok, bash ok$/)]);
    expect(errors).toEqual([]);
  });

  test('forged events throw nothing and stop no later run, before the decoders load or after', async () => {
    const { origin, page, errors, play } = await openChat(running);
    const names = [...Object.values(EVENTS), 'pagehide', 'freeze'];
    const forgeAll = () =>
      page.evaluate(`{
        const loop = {};
        loop.loop = loop;
        const hostile = new Proxy({}, { get() { throw new Error('mine'); } });
        const signal = (fields) => JSON.stringify({ protocol: 'announce', session: 'chat', type: 'activity', ...fields });
        const details = [
          undefined, 'off', '{', '[]', '{"notice":{},"type":{}}', '{"__proto__":{"type":"end"}}', 1n, loop, hostile,
          () => {}, () => 7, () => { throw new Error('mine'); },
          signal({ lateMs: { valueOf: 1, toString: 1 } }), signal({ session: '__proto__', reportedAt: -1 }),
          signal({ type: 'view', protocol: 'constructor', session: 'other' }),
        ];
        for (const name of ${JSON.stringify(names)}) {
          for (const detail of details) document.dispatchEvent(new CustomEvent(name, { detail, bubbles: true }));
        }
      }`);
    for (const runs of [[WHOLE], [WHOLE, WHOLE]]) {
      await forgeAll();
      await play();
      await expectRuns(running, origin).toEqual(runs);
    }
    expect(await page.$$('waitlight-overlay')).toHaveLength(1);
    expect(errors).toEqual([]);
  });

  test('a run whose end may be among a flood is out of contact, until it is heard again', async () => {
    const { origin, page, begin } = await openChat(running);
    const run = await begin();
    await page.evaluate((limit) => {
      for (let n = 0; n <= 2 * limit; n++) dispatchEvent(new CustomEvent('waitlight:signal', { detail: '' }));
    }, TRAFFIC_LIMITS.signalsPerSecond);
    await expectOverlay(page).toBe('disconnected');
    await expectRuns(running, origin).toEqual([LOST]);
    await expectTold(page, 'flooded');
    const nudging = setInterval(() => run.send({ type: 'tool-input-delta' }), 200);
    onTestFinished(() => clearInterval(nudging));
    await expectRuns(running, origin).toEqual([RUNNING]);
  });

  test('too many open calls, and too long a name, are each told', async () => {
    const { puppet, origin, page } = await openChat(running);
    const run = await puppet.prompt(page);
    for (let index = 0; index <= LIMITS.openCalls; index++) run.call('x'.repeat(LIMITS.name + 1), `${index}`);
    await expectTold(page, 'calls', 'name');
    run.finish('error');
    const calls = times(LIMITS.openCalls, () => 'tool unknown');
    await expectRuns(running, origin).toEqual([['failed', ...calls].join(', ')]);
  });

  test('too many sessions in a tab are told, and those let go do not stay running', async () => {
    const { origin, page } = await openChat(running);
    await forge(
      page,
      times(LIMITS.sessionsInTab + 3, (index) => ({ type: 'prompt', session: `${index}` })),
    );
    const lost = () =>
      inExtension(
        running,
        `
      const sessions = await store.listSessions({ origin: '${origin}' });
      return [sessions.length, ...sessions.filter(({ outcome }) => outcome !== 'running').map(({ id }) => id).sort()]`,
      );
    await expect.poll(lost).toEqual([LIMITS.sessionsInTab + 3, '0', '1', '2']);
    await expectNotices(await openPopup(running, page)).toContain('sessions');
    await forge(
      page,
      times(LIMITS.sessionsInTab + 3, (index) => ({ type: 'withdraw', session: `${index}` })),
    );
    // A tab withdraws only a run that it knows, since any other may be another tab's.
    await expect.poll(lost).toEqual([3, '0', '1', '2']);
  });

  test('a page writes only its own origin’s history, and the overlay shows it none of that', async () => {
    const [victim, other] = [await openChat(running), await openChat(running)];
    await victim.begin();
    await expectRuns(running, victim.origin).toEqual([RUNNING]);
    await forge(other.page, [
      { type: 'prompt', session: 'chat', origin: victim.origin },
      { type: 'end', ending: 'failed', session: 'chat', origin: victim.origin },
    ]);
    await expectRuns(running, other.origin).toEqual(['failed']);
    await victim.page.close();
    await expectRuns(running, victim.origin).toEqual([LOST]);

    // Another page of the same origin knows the session's id, and prods its unfinished run.
    const { page } = await openTab(running, victim.origin);
    await forge(
      page,
      ['view', 'beat', 'start'].map((type) => ({ type, session: 'chat' })),
    );
    await expectOverlay(page).toBe('waiting');
    await expectRuns(running, victim.origin).toEqual([RUNNING]);
    const drawn = await page.$eval(
      'waitlight-overlay',
      (host) => host.outerHTML + host.shadowRoot!.lastElementChild!.outerHTML,
    );
    expect(drawn).not.toMatch(/bash|\bread\b/);
    // What it learns from its server still completes that run.
    await forge(page, [
      { type: 'result', call: 'bash', outcome: 'ok', session: 'chat' },
      { type: 'end', ending: 'completed', session: 'chat' },
    ]);
    await expectRuns(running, victim.origin).toEqual([WHOLE]);
  });

  /** Counts an origin as holding this much more, which would take minutes to write. */
  const charge = (origin: string, sessions: number, bytes: number) =>
    inExtension(
      running,
      `await store.write((tx) => store.charge(tx, '${origin}', ${sessions}, ${bytes})); store.announceChange()`,
    );

  test('a site that has used its room keeps its history and is told, while another goes on', async () => {
    const [chat, other] = [await openChat(running), await openChat(running)];
    const run = await chat.begin();
    await expectRuns(running, chat.origin).toEqual([RUNNING]);
    await charge(chat.origin, 0, LIMITS.siteBytes);
    run.succeed('bash');
    run.finish();
    await expectOverlay(chat.page).toBe('idle');
    await chat.play();
    await expectTold(chat.page, 'siteBytes');
    await other.play();
    await expectRuns(running, other.origin).toEqual([WHOLE]);
    await expectRuns(running, chat.origin).toEqual([LOST]);

    await charge(chat.origin, LIMITS.siteSessions, -LIMITS.siteBytes);
    await chat.play('new');
    await chat.play();
    await expectTold(chat.page, 'siteSessions');
    await expectRuns(running, chat.origin).toEqual([LOST, WHOLE]);
  });

  // Storing 320 sessions takes seconds on an idle machine, and over a minute on a busy one.
  test('frames on made-up subdomains share one allowance, and crowd out no chat', { timeout: 300_000 }, async () => {
    const busy = `<script>for (let n = 0; n < 40; n++) for (const fact of [{ type: 'prompt' }, { type: 'info', model: 'm'.repeat(120) }]) {
      const detail = JSON.stringify({ protocol: 'ai-sdk', session: n + 's'.repeat(190), ...fact });
      dispatchEvent(new CustomEvent('waitlight:signal', { detail }));
    }</script>`;
    const host = await serve({
      '/busy': busy,
      '*': `<body><script>for (let n = 0; n < 8; n++) {
        document.body.append(Object.assign(document.createElement('iframe'), { src: '//n' + n + '.localhost:' + location.port + '/busy' }));
      }</script>`,
    });
    onTestFinished(host.close);
    await openTab(running, host.origin);
    const usage = (origin: string) => inExtension(running, `return (await store.database()).get('usage', '${origin}')`);
    await expect.poll(() => usage('*'), { timeout: 240_000 }).toMatchObject({ sessions: 8 * 40 });
    const live = await inExtension(
      running,
      `return Object.entries(await chrome.storage.session.get()).filter(([key]) => key.startsWith('frame')).map(([, each]) => each)`,
    );
    expect(JSON.stringify(live).length).toBeGreaterThan(LIMITS.pageReport / 2);
    expect(JSON.stringify(live).length).toBeLessThan(LIMITS.pageReport + 10_000);

    await charge('*', 0, LIMITS.siteBytes);
    const late = host.origin.replace('127.0.0.1', 'late.localhost');
    const { page } = await openTab(running, `${late}/busy`);
    await expectSession(running).toContain(late);
    const chat = await openChat(running);
    await chat.page.click('textarea');
    await chat.play();
    await expectRuns(running, chat.origin).toEqual([WHOLE]);
    expect(await storedSessions(running, late)).toEqual([]);
    // A driver's script counts as a click, which Chrome passes from the popup to its page. So another tab reads it.
    await page.bringToFront();
    const popup = await running.open('popup.html');
    onTestFinished(() => popup.close());
    const hasNotice = `return chrome.extension.getViews().some(({ document }) => document.querySelector('[data-notice=pool]'))`;
    await expect.poll(() => inExtension(running, hasNotice)).toBe(true);
  });
});
