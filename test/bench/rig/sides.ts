import type { Page } from 'puppeteer-core';
import { LOOPBACK_ONLY } from '../../harnesses/rig/harness.ts';
import { launch, type Running } from '../../support/browser.ts';
import { inside } from '../../support/inside.ts';

/** Two fresh browsers that differ only in the built extension. */
export interface Sides {
  plain: Running;
  extended: Running;
  /** Closes a server, or another browser, when the benchmark is over. */
  own<Thing extends { close(): unknown }>(thing: Thing): Thing;
}

export async function launchExtended(): Promise<Running> {
  const running = await launch({ args: LOOPBACK_ONLY });
  await inside(running);
  return running;
}

export async function withSides(use: (sides: Sides) => Promise<void>): Promise<void> {
  const owned: { close(): unknown }[] = [];
  const own: Sides['own'] = (thing) => (owned.push(thing), thing);
  try {
    const plain = own(await launch({ extension: false, args: LOOPBACK_ONLY }));
    await use({ plain, extended: own(await launchExtended()), own });
  } finally {
    await Promise.allSettled(owned.map((thing) => thing.close()));
  }
}

/** A tab whose requests the driver does not follow, which would slow them on both sides and hide our share. */
export async function openTab({ browser }: Running, url?: string): Promise<Page> {
  const page = await browser.newPage();
  await (page as any)._client().send('Network.disable');
  await page.setViewport({ width: 1280, height: 800 });
  if (url) await page.goto(url);
  return page;
}

/** Resolves once the page has painted again. */
export const nextFrame = (page: Page) =>
  page.evaluate('new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))');
