import type { Page } from 'puppeteer-core';
import { expect, onTestFinished } from 'vitest';
import type { Running } from '../../support/browser.ts';
import { storedSessions } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';
import { startPuppet } from '../../support/puppet.ts';
import { inExtension } from './inject.ts';

export const expectBadge = (running: Running) =>
  expect.poll(() => inExtension(running, 'return chrome.action.getBadgeText({})'));

/** All that the background holds in `storage.session`, as text. */
export const expectSession = (running: Running) =>
  expect.poll(() => inExtension(running, 'return JSON.stringify(await chrome.storage.session.get())'));

export const expectOverlay = (page: Page) => expect.poll(() => overlayNow(page));

/** An origin's history as a line for each run, oldest first: its outcome, and each call's name and outcome. */
export const expectRuns = (running: Running, origin: string) =>
  expect.poll(async () => {
    const runs = (await storedSessions(running, origin)).flatMap((session) => session.runs);
    return runs
      .sort((a, b) => a.startedAt - b.startedAt)
      .map(({ outcome, spans }) => {
        const calls = spans
          .filter(({ kind }) => kind === 'tool')
          .map((call) => `${call.tool} ${call.outcome ?? 'open'}`);
        return [outcome, ...calls].join(', ');
      });
  });

/** A tab for the length of one test. `errors` are those that reach its page or its console. */
export async function openTab(running: Running, url: string) {
  const page = await running.browser.newPage();
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(String(error)));
  onTestFinished(() => page.close().catch(() => {}));
  await page.goto(url);
  return { page, errors };
}

/** The puppet's chat, in a tab. */
export async function openChat(running: Running) {
  const puppet = await startPuppet();
  onTestFinished(() => puppet.close());
  const { page, errors } = await openTab(running, puppet.origin);

  /** Starts a run in which `read` has finished and `bash` is running. */
  async function begin(session?: string) {
    const run = await puppet.prompt(page, session);
    run.call('read');
    run.succeed('read');
    run.call('bash');
    await expectOverlay(page).toBe('tool bash');
    return run;
  }
  /** Plays a whole run of those two calls. */
  async function play(session?: string) {
    const run = await begin(session);
    run.succeed('bash');
    run.finish();
    await expectOverlay(page).toBe('idle');
  }
  return { puppet, origin: puppet.origin, page, errors, begin, play };
}

export const RUNNING = 'running, read ok, bash open';
export const LOST = 'unknown, read ok, bash unknown';
export const WHOLE = 'completed, read ok, bash ok';

/** Sends signals as a decoder would, which any script in a page can. */
export const forge = (page: Page, signals: object[]) =>
  page.evaluate((signals) => {
    for (const signal of signals) {
      const detail = JSON.stringify({ protocol: 'ai-sdk', session: 'forged', ...signal });
      dispatchEvent(new CustomEvent('waitlight:signal', { detail }));
    }
  }, signals);
