import type { Page } from 'puppeteer-core';
import type { Settings } from '../../lib/storage/settings.ts';
import type { Session } from '../../lib/model/timeline.ts';
import type { Running } from './browser.ts';
import { bundle } from './bundle.ts';

const pages = new WeakMap<Running, Promise<Page>>();

/**
 * A tab at the extension's origin that runs none of its code. `store` there holds the modules that read and write
 * history, and `command`. The first call opens the tab, which takes the focus: call it before opening the page under test.
 */
export function inside(running: Running): Promise<Page> {
  if (!pages.has(running)) pages.set(running, openInside(running));
  return pages.get(running)!;
}

async function openInside(running: Running): Promise<Page> {
  const modules = ['read', 'database', 'runs', 'changes', 'usage'].map(
    (name) => `export * from './lib/storage/history/${name}';`,
  );
  modules.push(`export * from './lib/messaging/command';`);
  const page = await running.open('overlay.js');
  await page.evaluate(`${await bundle(modules.join('\n'), 'store')}; globalThis.store = store; undefined`);
  return page;
}

/** What history holds, in the timeline format, the most recently active session first. */
export async function storedSessions(running: Running, origin?: string): Promise<Session[]> {
  return (await inside(running)).evaluate(async (origin) => {
    const { store } = globalThis as any;
    return Promise.all((await store.listSessions({ origin })).map(store.readWhole)) as Promise<Session[]>;
  }, origin);
}

/** Puts sessions straight into history, for tests of the views. */
export async function storeSessions(running: Running, sessions: Session[]): Promise<void> {
  await (
    await inside(running)
  ).evaluate(async (sessions) => {
    const { store } = globalThis as any;
    await store.write(async (tx: unknown) => {
      for (const { runs, ...summary } of sessions) {
        for (const { spans, ...run } of runs) await store.putRun(tx, summary, run, spans);
      }
    });
    store.announceChange();
  }, sessions);
}

/** Every record of every store that the extension has, as one text to search, but for the titles held in memory. */
export async function everythingStored(running: Running): Promise<string> {
  return (await inside(running)).evaluate(async () => {
    const { store, chrome } = globalThis as any;
    const db = await store.database();
    const records = [...db.objectStoreNames].map((name) => db.getAll(name));
    const areas = [
      chrome.storage.local.get(),
      chrome.storage.session.get().then(({ titles: _titles, ...rest }: any) => rest),
    ];
    return JSON.stringify([await Promise.all([...records, ...areas]), { ...localStorage }]);
  });
}

export async function changeSettings(running: Running, changes: Partial<Settings>): Promise<void> {
  await (await inside(running)).evaluate((changes) => (globalThis as any).chrome.storage.local.set(changes), changes);
}
