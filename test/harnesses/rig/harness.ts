import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Page } from 'puppeteer-core';
import type { Driver, Place } from './driver.ts';
import { install } from './install.ts';
import { startModel } from './model.ts';
import { newestRelease } from './newest.ts';
import { reservePort } from './port.ts';
import { promptFor, type ScriptName } from './scripts.ts';
import { startServer } from './server.ts';
import type { Truth } from './truth.ts';
import { until } from './until.ts';
import { addWorkTool, readWorkLog, releaseWork } from './work.ts';

/** Chromium arguments that keep a harness's page away from fonts, analytics and every other host. */
export const LOOPBACK_ONLY = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'];

export type Harness = Awaited<ReturnType<typeof startHarness>>;
export type Play = Awaited<ReturnType<Harness['play']>>;

/** Installs and starts a real harness, with a scripted model behind it. */
export async function startHarness(driver: Driver) {
  const { version, packages } = process.env.RELEASE === 'newest' ? await newestRelease(driver) : driver;
  if (version !== driver.version) console.log(`${driver.name}: testing ${version} in place of ${driver.version}`);
  const installed = await install(driver.name, version, packages);
  const folder = await realpath(
    await mkdtemp(path.join(driver.temporaryFolder ?? os.tmpdir(), `waitlight-${driver.name}-`)),
  );
  const [home, project] = [path.join(folder, 'home'), path.join(folder, 'project')];
  await Promise.all([mkdir(home), mkdir(project)]);
  await addWorkTool(project);
  const model = await startModel(driver.tools);
  const { port, release } = await reservePort();
  const place: Place = { installed, home, project, port, origin: `http://127.0.0.1:${port}`, modelUrl: model.url };
  let kill = await startServer(driver, place);
  let plays = 0;

  /** What has happened so far in one play, in order. */
  async function truthOf(play: string): Promise<Truth[]> {
    const told = model.truth.filter((truth) => truth.play === play);
    const worked = (await readWorkLog(project)).filter(({ callId }) => told.some((truth) => truth.callId === callId));
    return [...told, ...worked.map((truth) => ({ ...truth, play }))].sort((a, b) => a.at - b.at);
  }

  /** Sends the prompt that plays a script, and returns the user's hands on that run. */
  async function play(page: Page, script: ScriptName) {
    const id = `p${++plays}`;
    const reached = (what: Truth['what']) =>
      until(`${what} in ${script}`, async () => (await truthOf(id)).find((truth) => truth.what === what));
    async function act(what: Truth['what'], action: (page: Page) => Promise<void>) {
      await action(page);
      model.truth.push({ at: Date.now(), play: id, what });
    }
    const click = (button: keyof Driver['buttons']) => () => page.locator(driver.buttons[button]!).click();

    // Firefox's driver inserts only single characters, and a prompt must arrive at once to be timed.
    if ((page.browser() as unknown as { protocol: string }).protocol === 'webDriverBiDi') {
      page.keyboard.sendCharacter = (text) =>
        page.evaluate((text) => void document.execCommand('insertText', false, text), text);
    }

    const startedAt = Date.now();
    await act('prompt', () => driver.prompt(page, promptFor(script, id)));
    return {
      id,
      startedAt,
      truth: () => truthOf(id),
      reached,
      approve: () => act('approve', driver.approve ?? click('approve')),
      deny: () => act('deny', driver.deny ?? click('deny')),
      answer: () => act('answer', driver.answer!),
      stop: () => act('stop', click('stop')),
      /** Lets a held tool end: the first, unless another is named. */
      release: async (callId?: string) => releaseWork(project, callId ?? (await reached('tool-start')).callId!),
    };
  }

  return {
    driver,
    place,
    play,
    truthOf,
    async open(page: Page) {
      // For looking at the screenshots in dark.
      if (process.env.SCHEME)
        await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: process.env.SCHEME }]);
      await driver.open(page, place);
    },
    kill: () => kill(),
    /** Starts the server again after `kill`, on the same port and with the same data. */
    revive: async () => void (kill = await startServer(driver, place)),
    async close() {
      await kill();
      release();
      model.close();
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
