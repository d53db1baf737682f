// Ways to make things go wrong in a browser that a test has launched.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { Page } from 'puppeteer-core';
import { expect } from 'vitest';
import { built, type BrowserName, type Launch, type Running } from '../../support/browser.ts';
import { inside } from '../../support/inside.ts';

/** Evaluates code, which may `await`, with the extension's APIs and `store`. */
export const inExtension = async (running: Running, code: string): Promise<any> =>
  (await inside(running)).evaluate(`(async () => { ${code} })()`);

/** Evaluates code in Firefox's own window, as its test tools do for what no page may ask. */
async function inFirefox({ browser }: Running, expression: string): Promise<any> {
  const { connection } = browser as any;
  const { result: tree } = await connection.send('browsingContext.getTree', { 'moz:scope': 'chrome' });
  const target = { context: tree.contexts[0].context };
  const { result } = await connection.send('script.evaluate', { expression, target, awaitPromise: true });
  if (result.type !== 'success') throw new Error(result.exceptionDetails.text);
  return result.result.value;
}

const ADDON = `WebExtensionPolicy.getByID('waitlight@waitlight.invalid').extension`;

/** Stops the service worker, or Firefox's event page. */
export async function stopBackground(running: Running): Promise<void> {
  if (running.name === 'firefox') {
    const stop = `${ADDON}.terminateBackground({ disableResetIdleForTest: true }).then(() => ${ADDON}.backgroundState)`;
    return expect.poll(() => inFirefox(running, stop)).toBe('stopped');
  }
  const cdp = await (await inside(running)).createCDPSession();
  const stopped = new Promise<void>((resolve) =>
    cdp.on('ServiceWorker.workerVersionUpdated', ({ versions }) => {
      if (versions.some(({ runningStatus }) => runningStatus === 'stopped')) resolve();
    }),
  );
  await cdp.send('ServiceWorker.enable');
  await cdp.send('ServiceWorker.stopAllWorkers');
  await stopped;
  await cdp.detach();
}

export async function crashTab(running: Running, page: Page): Promise<void> {
  if (running.name === 'firefox') {
    const tab = `gBrowser.browsers.find((each) => each.currentURI.spec === '${page.url()}')`;
    return void process.kill(await inFirefox(running, `${tab}.frameLoader.remoteTab.osPid`), 'SIGKILL');
  }
  const crashed = new Promise((resolve) => page.once('error', resolve));
  (await page.createCDPSession()).send('Page.crash').catch(() => {});
  await crashed;
}

/** Freezes a tab, as Chromium does to save energy, and returns the way to thaw it. */
export async function freezeTab(page: Page): Promise<() => Promise<unknown>> {
  const cdp = await page.createCDPSession();
  await cdp.send('Page.setWebLifecycleState', { state: 'frozen' });
  return () => cdp.send('Page.setWebLifecycleState', { state: 'active' });
}

export const tabIdOf = (running: Running, page: Page): Promise<number> =>
  inExtension(running, `return (await chrome.tabs.query({})).find(({ url }) => url === '${page.url()}').id`);

/** Moves the wall clock, and not the monotonic one, for the extension's scripts in a page. */
export async function jumpClock(running: Running, page: Page, ms: number): Promise<void> {
  const func = `() => { const { now } = Date; Date.now = () => now() + ${ms}; }`;
  const target = `{ tabId: ${await tabIdOf(running, page)} }`;
  await inExtension(running, `await chrome.scripting.executeScript({ target: ${target}, func: ${func} })`);
}

/** Rings one of the background's alarms early. It fails if that is not set. */
export async function ringAlarm(running: Running, name = 'pulse'): Promise<void> {
  const read = () => inExtension(running, `return JSON.stringify(await chrome.alarms.get('${name}'))`);
  await expect.poll(read).toContain(name);
  const { periodInMinutes } = JSON.parse((await read()) ?? '{}');
  await inExtension(
    running,
    `chrome.alarms.create('${name}', ${JSON.stringify({ when: Date.now(), periodInMinutes })})`,
  );
}

/** Gives Firefox a disk of 4 MB. Chromium takes a quota only from a copy of the extension without `unlimitedStorage`. */
export function smallDisk(name: BrowserName): Launch {
  if (name === 'firefox') return { prefs: { 'dom.quotaManager.temporaryStorage.fixedLimit': 4096 } };
  const extension = `${built(name)}-with-quota`;
  rmSync(extension, { recursive: true, force: true });
  cpSync(built(name), extension, { recursive: true });
  const manifest = JSON.parse(readFileSync(`${extension}/manifest.json`, 'utf8'));
  expect(manifest.permissions).toContain('unlimitedStorage');
  const permissions = manifest.permissions.filter((each: string) => each !== 'unlimitedStorage');
  writeFileSync(`${extension}/manifest.json`, JSON.stringify({ ...manifest, permissions }));
  return { extension };
}

/** Sets Chromium's quota to 4 MB. Call it before anything is written: a look at the quota is trusted for half a minute. */
export async function shrinkDisk(running: Running): Promise<void> {
  if (running.name !== 'chromium') return;
  const home = await inside(running);
  const origin = (await home.evaluate('location.origin')) as string;
  await (await home.createCDPSession()).send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 4_000_000 });
}

/** Fills a small disk, and returns the way to empty it. */
export async function fillDisk(running: Running): Promise<() => Promise<void>> {
  const home = await inside(running);
  // Closing a database gives the room of its journal back.
  for (let round = 0; round < 3; round++) await home.evaluate(addBallast);
  return () =>
    inExtension(running, `await new Promise((done) => (indexedDB.deleteDatabase('ballast').onsuccess = done))`);
}

async function addBallast(): Promise<void> {
  const opening = indexedDB.open('ballast');
  opening.onupgradeneeded = () => opening.result.createObjectStore('ballast', { autoIncrement: true });
  await new Promise((resolve) => (opening.onsuccess = opening.onerror = resolve));
  if (opening.error) return;
  for (let size = 65_536, tries = 0; size >= 4096; tries++) {
    if (tries > 500) throw new Error('The disk was not made small, and would really be filled.');
    const tx = opening.result.transaction('ballast', 'readwrite');
    if ((tx.mode as string) === 'cleanup') continue;
    tx.objectStore('ballast').add(crypto.getRandomValues(new Uint8Array(size)));
    await new Promise((resolve) => (tx.oncomplete = tx.onabort = resolve));
    if (tx.error) size /= 4;
  }
  opening.result.close();
}
