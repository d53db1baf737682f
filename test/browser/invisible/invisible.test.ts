// The same page code, in one browser with the extension and one without.
import type { Page } from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { CHUNK_COST } from '../../../lib/page/network/backlog.ts';
import { until } from '../../harnesses/rig/until.ts';
import { built, launch, welcomeTab, type Running } from '../../support/browser.ts';
import { inEachBrowser } from '../../support/each-browser.ts';
import { storedSessions } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';
import { callsOf } from '../../support/spans.ts';
import { BODY_PROBES, READS } from './body-probes.ts';
import { OBJECT_PROBES } from './object-probes.ts';
import { PROMPT } from './probe-kit.ts';
import { differences, drawSequences } from './sequences.ts';
import { startServer } from './server.ts';

const { SEED = 1, SEQUENCES = 200 } = process.env;
const PROBES = Object.keys({ ...BODY_PROBES, ...OBJECT_PROBES });
const ENDINGS = {
  'a time limit': 'failed',
  'cancelling after a text decoder': 'stopped',
  'caching JSON unread': 'unknown',
};
/** Against the standard, Firefox reads these from under its own stream, which stays unused, and ends well at an abort. */
const DIFFERENT_IN_FIREFOX = ["a body that is read through another's response", 'aborting while a body is cached'];
const beginRun = (page: Page) =>
  page.evaluate(
    `void fetch('/held?run', ${JSON.stringify(PROMPT)}).then(({ body }) => Array.fromAsync(body)).catch(() => {})`,
  );

inEachBrowser((installed) => {
  let bare: Running;
  let server: Awaited<ReturnType<typeof startServer>>;
  beforeAll(async () => {
    [bare, server] = await Promise.all([launch({ name: installed.name, extension: false }), startServer()]);
  });
  afterAll(() => Promise.all([bare.close(), server.close()]));

  async function openBoth(path: string) {
    const pages = await Promise.all([installed, bare].map(({ browser }) => browser.newPage()));
    await Promise.all(pages.map((page) => page.goto(server.origin + path)));
    return { ours: pages[0]!, close: async () => void (await Promise.all(pages.map((page) => page.close()))), pages };
  }
  async function expectSame(pages: Page[], code: string) {
    const [withIt, without] = await Promise.all(pages.map((page) => page.evaluate(code)));
    expect(withIt).toEqual(without);
    return without;
  }
  const runs = async () => (await storedSessions(installed)).flatMap((session) => session.runs);

  describe('with the decoders loaded', () => {
    let both: Awaited<ReturnType<typeof openBoth>>;
    beforeAll(async () => {
      both = await openBoth('/');
      await expectSame(both.pages, 'probe("read by text")');
      await until('the first run', async () => (await runs())[0]?.outcome === 'completed');
    });
    afterAll(() => both.close());

    test('the tap reads ahead by 32 MB for a stream and 64 MB for a page, and then by 64 kB', async () => {
      let held = 0;
      for (const sizes of (await both.ours.evaluate('flood(3)')) as number[][]) {
        const bound = Math.max(64_000, Math.min(32_000_000, 64_000_000 - held));
        const cost = sizes.reduce((sum, size) => sum + size + CHUNK_COST, 0);
        // The browser chooses a chunk's size, so the last one crosses the bound.
        expect(cost - sizes.at(-1)! - CHUNK_COST).toBeLessThan(bound);
        expect(cost).toBeGreaterThanOrEqual(bound);
        held += cost;
      }
      await until('their runs', async () => (await runs()).filter(({ outcome }) => outcome !== 'running').length === 4);
    });

    test.for(Object.keys(READS))('a run is recorded once when the page reads it by %s', async (way) => {
      const before = (await runs()).length;
      expect(await expectSame(both.pages, `probe("read by ${way}")`)).not.toMatch(/threw|rejected/);
      await expect
        .poll(async () => (await runs()).slice(before).map((run) => [run.outcome, ...callsOf(run)]))
        .toEqual([['completed', 'tool bash ok']]);
    });

    test.for(Object.entries(ENDINGS))('a run that meets %s ends as %s', async ([name, outcome]) => {
      const from = Date.now();
      await expectSame(both.pages, `probe("${name}")`);
      await expect
        .poll(async () => (await runs()).filter(({ startedAt }) => startedAt >= from))
        .toMatchObject([{ outcome }]);
    });

    for (const name of PROBES.filter((each) => !each.startsWith('read by') && !(each in ENDINGS))) {
      const fails = installed.name === 'firefox' && DIFFERENT_IN_FIREFOX.includes(name);
      test(`the page sees no difference in ${name}`, { fails }, async () => {
        await expectSame(both.pages, `probe(${JSON.stringify(name)})`);
      });
    }

    test(`${SEQUENCES} sequences of operations from seed ${SEED} give the same results`, async () => {
      const found = await differences(both.pages, await drawSequences(installed.name, Number(SEED), Number(SEQUENCES)));
      for (const { sequence, ours, theirs } of found) expect.soft(ours, JSON.stringify(sequence)).toEqual(theirs);
      // Firefox sends `rejectionhandled` for most rejections, so those follow the tries that raced. Probes compare them.
      await expectSame(both.pages, 'heard.splice(0).filter((event) => !event.startsWith("rejectionhandled"))');
    });

    test('a later run is still recorded', async () => {
      const from = Date.now();
      await both.ours.evaluate('probe("read by text")');
      await expect
        .poll(async () => (await runs()).filter(({ startedAt }) => startedAt >= from))
        .toMatchObject([{ outcome: 'completed' }]);
    });
  });

  test.for([
    'read by a BYOB reader',
    'read by a transform',
    'cancelling a reader',
    'forged and malformed signals',
    'globals',
  ])('before the decoders load, the page sees no difference in %s', async (name) => {
    const { pages, close } = await openBoth('/');
    onTestFinished(close);
    await expectSame(pages, `probe("${name}")`);
  });

  test('a page with no agent keeps its DOM, and hears no message', async () => {
    const { pages, close } = await openBoth('/');
    onTestFinished(close);
    await expectSame(pages, 'probe("streaming compilation")');
    await expectSame(pages, 'document.documentElement.outerHTML + document.adoptedStyleSheets.length');
  });

  test('a strict CSP with Trusted Types reports nothing while the overlay shows', async () => {
    const { ours, pages, close } = await openBoth('/strict');
    onTestFinished(close);
    await Promise.all(pages.map(beginRun));
    await expect.poll(() => overlayNow(ours)).toBe('tool bash');
    await ours.evaluate('new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))');
    expect(await expectSame(pages, 'probe("identities")')).toContain('"heard": []');
    await expectSame(pages, 'document.body.outerHTML.replace(/<waitlight-overlay.*<.waitlight-overlay>/, "")');
  });

  test('React hydrates a whole document under the overlay, with no complaint', async () => {
    const { ours, pages, close } = await openBoth('/react');
    onTestFinished(close);
    await Promise.all(pages.map(beginRun));
    await expect.poll(() => overlayNow(ours)).toBe('tool bash');
    expect(await expectSame(pages, 'hydrate()')).toEqual([]);
    await expect.poll(() => overlayNow(ours)).toBe('tool bash');
  });

  test('the back-forward cache keeps the page, and Waitlight goes on in it', async () => {
    const { ours, pages, close } = await openBoth('/');
    onTestFinished(close);
    await expectSame(pages, 'probe("read by text")');
    await expect.poll(() => overlayNow(ours)).toBe('idle');
    for (const page of pages) {
      await page.evaluate('globalThis.isKept = true');
      await page.goto(`${server.origin}/elsewhere`);
      await page.evaluate('history.back()');
      await expect.poll(() => page.evaluate('typeof probe').catch(() => {})).toBe('function');
    }
    const isKept = await expectSame(pages, 'globalThis.isKept');
    expect(isKept).toBe(true);
    await beginRun(ours);
    await expect.poll(() => overlayNow(ours)).toBe('tool bash');
  });

  test('a page that wrapped fetch before us keeps its wrapper, and its runs are shown', async () => {
    const late = await launch({ name: installed.name, extension: false });
    onTestFinished(late.close);
    const pages = await Promise.all([late, bare].map(({ browser }) => browser.newPage()));
    const [ours] = pages as [Page];
    await Promise.all(pages.map((page) => page.goto(server.origin)));
    await expectSame(
      pages,
      `{ const native = fetch; globalThis.calls = [];
         fetch = Object.assign((...args) => (calls.push(args[0]), native(...args)), { isMine: true }); } 0`,
    );
    await late.browser.installExtension(built(late.name));
    await (await welcomeTab(late.browser))?.close();
    await until('the tap', () => ours.evaluate('!dispatchEvent(new Event("waitlight:probe", { cancelable: true }))'));
    await expectSame(pages, 'probe("read by a reader")');
    await Promise.all(pages.map(beginRun));
    await expect.poll(() => overlayNow(ours)).toBe('tool bash');
    expect(await expectSame(pages, '[fetch.isMine, calls]')).toEqual([true, ['/whole', '/held?run']]);
  });
});
