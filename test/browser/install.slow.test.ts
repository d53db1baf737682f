import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Page } from 'puppeteer-core';
import { afterAll, afterEach, beforeEach, describe, expect, test } from 'vitest';
import { repack } from '../../scripts/packages.ts';
import { violations } from '../support/axe.ts';
import { launch, welcomeTab, type Running } from '../support/browser.ts';
import { BROWSERS } from '../support/each-browser.ts';
import { inside, storedSessions } from '../support/inside.ts';
import { overlayNow } from '../support/overlay.ts';
import { launchInstalled, unpack, zipBuild } from '../support/packages.ts';
import { press } from '../support/popup.ts';
import { startPuppet } from '../support/puppet.ts';

const puppet = await startPuppet();
afterAll(() => puppet.close());

describe.each(BROWSERS)('in %s', (name) => {
  let folder: string;
  let running: Running | undefined;
  beforeEach(() => void (folder = mkdtempSync(path.join(tmpdir(), 'waitlight-'))));
  afterEach(async () => {
    await running?.close();
    running = undefined;
    rmSync(folder, { recursive: true, maxRetries: 3 });
  });

  function storeZip(version: string): string {
    const zip = zipBuild(name, folder, version);
    repack(zip, name === 'firefox' ? name : 'chrome');
    return zip;
  }
  /** Starts the browser afresh, and waits for the background of that version. */
  async function install(zip: string): Promise<void> {
    await running?.close();
    running = await launchInstalled(name, path.join(folder, 'profile'), zip);
    // Chromium holds an update back until the extension is idle, or reloads.
    const ready = `chrome.runtime.getManifest().version === '${path.basename(zip, '.zip')}'
      ? store.command('dropDeadFrames').then(() => true) : chrome.runtime.reload()`;
    const isReady = async () => (await inside((running = { ...running! }))).evaluate(ready);
    await expect.poll(isReady, { interval: 1000 }).toBe(true);
  }
  async function openChat(): Promise<Page> {
    const page = await running!.browser.newPage();
    await page.goto(puppet.origin);
    return page;
  }
  const isTapped = (page: Page) => page.evaluate(`!dispatchEvent(new Event('waitlight:probe', { cancelable: true }))`);
  const runs = async () => (await storedSessions(running!)).flatMap((session) => session.runs);
  async function expectRun(page: Page, total: number): Promise<void> {
    await page.bringToFront();
    await expect.poll(() => isTapped(page)).toBe(true);
    const run = await puppet.prompt(page);
    run.call('bash');
    await expect.poll(() => overlayNow(page)).toBe('tool bash');
    run.succeed('bash');
    run.finish();
    await expect.poll(async () => (await runs()).map(({ outcome }) => outcome)).toEqual(Array(total).fill('completed'));
  }

  test('an install from a store is in no page until one click, through updates', { timeout: 240_000 }, async () => {
    await install(storeZip('0.3.0'));
    const welcome = (await welcomeTab(running!.browser))!;
    await welcome.bringToFront();
    await welcome.waitForSelector('.consent');
    expect(name === 'chromium' ? await violations(welcome) : []).toEqual([]);
    expect(await isTapped(await openChat())).toBe(false);

    await install(storeZip('0.3.1'));
    const page = await openChat();
    (await puppet.prompt(page)).finish();
    const popup = await running!.open('popup.html');
    await popup.waitForSelector('.consent');
    expect([await isTapped(page), await runs()]).toEqual([false, []]);
    await press(popup, 'Agree and start');
    await popup.waitForSelector('main');
    await expectRun(page, 1);
    await expectRun(await openChat(), 2);

    await install(storeZip('0.3.2'));
    await expectRun(await openChat(), 3);
  });

  test('an update from a version that did not ask carries on', async () => {
    await install(zipBuild(name, folder, '0.2.0'));
    await install(storeZip('0.3.0'));
    await expectRun(await openChat(), 1);
  });

  test('a store’s package that is loaded by hand starts at once', async () => {
    const extension = unpack(storeZip('0.3.0'), path.join(folder, 'unpacked'));
    expect(JSON.parse(readFileSync(path.join(extension, 'manifest.json'), 'utf8'))).not.toHaveProperty('key');
    await inside((running = await launch({ name, extension })));
    await expectRun(await openChat(), 1);
  });

  test.runIf(name === 'chromium')('history follows the zip for loading by hand into another folder', async () => {
    const unpacked = (version: string) =>
      unpack(storeZip(version).replace('.zip', '-unpacked.zip'), path.join(folder, version));
    await inside((running = await launch({ extension: unpacked('0.3.0') })));
    await expectRun(await openChat(), 1);
    const { id } = await running.browser.installExtension(unpacked('0.3.1'));
    expect(id).toBe('edccdifceondekknjjbhllfgipcmnojd');
    await inside((running = { ...running }));
    await expectRun(await openChat(), 2);
  });
});
