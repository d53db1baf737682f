import type { Page } from 'puppeteer-core';
import { LOOPBACK_ONLY } from '../../harnesses/rig/harness.ts';
import { launch, type BrowserName, type Launch, type Running } from '../../support/browser.ts';
import { inside } from '../../support/inside.ts';
import type { Line } from './table.ts';

/** Two fresh browsers that differ only in the built extension. */
export interface Sides {
  plain: Running;
  extended: Running;
  /** Closes a server, or another browser, when the benchmark is over. */
  own<Thing extends { close(): unknown }>(thing: Thing): Thing;
}

/** One part of the benchmark. It runs in Chromium unless it names another browser. */
export type Row = ((sides: Sides) => Promise<Line[]>) & { browser?: BrowserName };

/** Keeps a browser to loopback. Firefox resolves no name, and harnesses are reached by address. */
function offline(name: BrowserName): Launch {
  const prefs = { 'network.dns.disabled': true };
  return name === 'firefox' ? { name, prefs } : { args: LOOPBACK_ONLY };
}

export const launchPlain = (name: BrowserName = 'chromium') => launch({ ...offline(name), extension: false });

export async function launchExtended(name: BrowserName = 'chromium'): Promise<Running> {
  const running = await launch(offline(name));
  await inside(running);
  return running;
}

export async function withSides(use: (sides: Sides) => Promise<void>, name: BrowserName = 'chromium'): Promise<void> {
  const owned: { close(): unknown }[] = [];
  const own: Sides['own'] = (thing) => (owned.push(thing), thing);
  try {
    const plain = own(await launchPlain(name));
    await use({ plain, extended: own(await launchExtended(name)), own });
  } finally {
    await Promise.allSettled(owned.map((thing) => thing.close()));
  }
}

/** A tab whose requests the driver does not follow, which would slow them on both sides and hide our share. */
export async function openTab({ browser, name }: Running, url?: string): Promise<Page> {
  const page = await browser.newPage();
  if (name === 'chromium') await (page as any)._client().send('Network.disable');
  await page.setViewport({ width: 1280, height: 800 });
  if (url) await page.goto(url);
  return page;
}

/** Resolves once the page has painted again. */
export const nextFrame = (page: Page) =>
  page.evaluate('new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))');
