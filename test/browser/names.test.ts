// Names, ids and labels, from a page to every view and to storage.
import { readFileSync } from 'node:fs';
import type { Page } from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { keptId } from '../../lib/model/names.ts';
import { MARKER } from '../harnesses/rig/scripts.ts';
import type { Running } from '../support/browser.ts';
import { BROWSERS } from '../support/each-browser.ts';
import { changeSettings, everythingStored, inside } from '../support/inside.ts';
import { launchNotifying } from '../support/notifications.ts';
import { expectTexts, openPopup } from '../support/popup.ts';
import { startPuppet } from '../support/puppet.ts';
import { toolSpansOf } from '../support/spans.ts';
import { visit } from '../support/visit.ts';
import { SCHEMAS } from '../unit/migration/schemas.ts';
import { expectSession, forge } from './faults/chat.ts';
import { startWorkerChat } from './inference/worker-chat.ts';

declare const chrome: any;

const say = (page: Page, detail: object) =>
  page.evaluate((detail) => void dispatchEvent(new CustomEvent('waitlight', { detail })), detail);
const expectShown = (page: Page, selector: string) =>
  expect.poll(() =>
    page.$$eval(`waitlight-overlay >>> ${selector}`, (all) => all.map((each) => each.textContent).join(' | ')),
  );
const containing = (text: string) => expect.arrayContaining([expect.stringContaining(text)]);

describe.each(BROWSERS)('in %s', (name) => {
  let running: Running;
  let home: Page;
  beforeAll(async () => {
    running = await launchNotifying({ name });
    home = await inside(running);
  });
  afterAll(() => running?.close());

  /** Begins to note the titles of notifications. Only Firefox lists them, and only Chromium's worker can be reached. */
  async function watchNotifications(): Promise<() => Promise<string[]>> {
    if (name === 'firefox')
      return () =>
        home.evaluate(async () => Object.values<any>(await chrome.notifications.getAll()).map((n) => n.title));
    const worker = (await (await running.browser.waitForTarget((each) => each.type() === 'service_worker')).worker())!;
    await worker.evaluate(`{
      const { create } = chrome.notifications;
      globalThis.titles = [];
      chrome.notifications.create = (...args) => (titles.push(args[1].title), create(...args));
    }`);
    return () => worker.evaluate('titles') as Promise<string[]>;
  }

  test("a developer's names are shown and stored, and nothing personal is", async () => {
    const { page, ended, sessions } = await visit(running, await startPuppet());
    const [session, model] = [`${MARKER}@example.com`, `hosted_vllm//home/${MARKER}/merger/llama`];
    const names = ['Web Search', '搜索', 'búsqueda', '$web_search'];
    for (const [index, tool] of [...names, `read:/home/${MARKER}/taxes.txt`].entries())
      await say(page, { state: 'tool', tool, id: `${MARKER} asked ${index}`, session, model });
    for (const tool of names) await expectShown(page, '.card').toContain(tool);
    await say(page, { state: 'idle', session });

    const [run] = await ended('completed');
    expect(toolSpansOf(run!).map(({ tool }) => tool)).toEqual([...names, 'tool']);
    expect(await sessions()).toMatchObject([{ id: keptId(session), runs: [{ model: 'llama' }] }]);
    expect(await everythingStored(running)).not.toContain(MARKER);
  });

  test('a free title is shown, and not stored', async () => {
    const chat = await startWorkerChat();
    const { page, shows, ended } = await visit(running, chat, '/?sign=stop');
    await page.type('>>> textarea', 'Hello');
    await page.keyboard.press('Enter');
    await shows('waiting');
    chat.add(`<div class="tool-call" data-state="running"><b class="tool-name">Looking for ${MARKER}</b></div>`);
    await expectShown(page, '[role=status]').toBe(`Running tool: Looking for ${MARKER}`);
    await expect.poll(() => everythingStored(running)).toContain('"protocol":"dom"');
    expect(await everythingStored(running)).not.toContain(MARKER);
    await page.click('#halt');
    expect(toolSpansOf((await ended('stopped'))[0]!)).toMatchObject([{ tool: 'tool' }]);
    expect(await everythingStored(running)).not.toContain(MARKER);
  });

  test('a label applies on the page, in the popup, the panel, the board and a notification', async () => {
    await changeSettings(running, { tools: { 'Web Search': { label: 'Look it up' } }, notifyNeedsYou: true });
    const titles = await watchNotifications();
    const puppet = await startPuppet();
    const { page } = await visit(running, puppet);
    const run = await puppet.prompt(page);
    run.call('Web Search', 'a');
    await expectShown(page, '[role=status]').toBe('Running tool: Look it up');

    await expectTexts(await openPopup(running, page), '.what').toEqual(containing('Look it up'));
    const panel = await running.open('sidepanel.html');
    onTestFinished(() => panel.close());
    run.ask('a');
    await expectTexts(panel, 'main').toEqual(containing('Needs you: Look it up'));
    await expect.poll(titles).toEqual(['Needs you: Look it up']);
    run.answer('a', true);
    run.succeed('a');
    run.finish();

    const board = await running.open(`board.html#session=${encodeURIComponent(`${puppet.origin} chat`)}`);
    onTestFinished(() => board.close());
    await expectTexts(board, '[role=row]').toEqual(containing('Look it up'));
    await changeSettings(running, { tools: {} });
    await expectTexts(board, '[role=row]').toEqual(containing('Web Search'));
  });

  test('a session that is known by a hash is found in its page', async () => {
    const link = '<a href="/c/Tax%20questions" onclick="history.pushState(null, \'\', href); return false">Taxes</a>';
    const puppet = await startPuppet(link);
    const { page, shows, ended } = await visit(running, puppet, '/c/other');
    const run = { protocol: 'librechat', session: 'Tax questions' };
    await forge(page, [
      { ...run, type: 'start' },
      { ...run, type: 'tool', call: 'a', tool: 'bash' },
    ]);
    await ended('running');
    const key = `${puppet.origin} ${keptId(run.session)}`;
    await expectSession(running).toContain(keptId(run.session));
    await home.evaluate(`store.command('visit', '${key}')`);
    await shows('tool bash');
    expect(await page.evaluate('location.pathname')).toBe('/c/Tax%20questions');
  });

  test.each([1, 2])('a chat that version %i of the database kept in plain words carries on', async (version) => {
    const puppet = await startPuppet();
    const { page, sessions } = await visit(running, puppet);
    const sample = readFileSync(new URL(`../unit/migration/version-${version}.json`, import.meta.url), 'utf8')
      .replaceAll(/http:\/\/localhost:3080 running"/g, `${puppet.origin} Tax questions"`)
      .replaceAll(/"id":"running","origin":"[^"]+"/g, `"id":"Tax questions","origin":"${puppet.origin}"`);
    await home.evaluate(install, version, SCHEMAS[version]!, JSON.parse(sample).stores);
    (await puppet.prompt(page, 'Tax questions')).finish();
    await expect
      .poll(async () => (await sessions()).map(({ runs }) => runs.map(({ outcome }) => outcome).sort()))
      .toEqual([['completed', 'unknown']]);
    expect(await sessions()).toMatchObject([{ id: keptId('Tax questions') }]);
    expect(await everythingStored(running)).not.toContain('Tax questions');
  });
});

/** Runs in the browser. Both requests are queued at once, so that the extension cannot open the database between them. */
function install(version: number, schema: (typeof SCHEMAS)[number], stores: Record<string, object[]>): Promise<void> {
  indexedDB.deleteDatabase('waitlight');
  const opening = indexedDB.open('waitlight', version);
  opening.onupgradeneeded = () => {
    for (const [name, { keyPath, indexes }] of Object.entries(schema)) {
      const store = opening.result.createObjectStore(name, { keyPath, autoIncrement: !keyPath });
      for (const [index, path] of Object.entries(indexes))
        store.createIndex(index, path!, { multiEntry: index === 'names' });
      for (const record of stores[name]!) store.add(record);
    }
  };
  return new Promise((resolve) => (opening.onsuccess = () => resolve(opening.result.close())));
}
