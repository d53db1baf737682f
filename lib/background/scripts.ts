// The manifest puts the tap and the relay into local pages as they load. This does the same for the sites that the
// user turned on, for pages that were open already, and for local pages in a store's package, which waits for consent.
import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import type { Scripts } from '../messaging/load';
import { LOCAL_HOSTS } from '../model/hosts';
import type { FrameAddress } from '../model/presence';
import { consent, isStorePackage, mayRead } from '../storage/consent';
import { isSiteOn, readSettings, type Settings } from '../storage/settings';
import { addedOrigins, finishTurningOn, followAccess, isGranted, patternOf } from './site-access';

const SCRIPTS = [
  { id: 'relay', file: 'content-scripts/relay.js', world: 'ISOLATED' },
  { id: 'tap', file: 'content-scripts/tap.js', world: 'MAIN' },
] as const;

/** Session storage is emptied by an install, an update, a restart and by disabling the extension. */
const isInjected = storage.defineItem<boolean>('session:injected');

/** The overlay is hidden without this rule, and the browser removes it when the extension is disabled or updated. */
const OVERLAY_SWITCH = 'waitlight-overlay { --waitlight-display: contents }';

export function keepScriptsInStep(): void {
  browser.permissions.onAdded.addListener(() => inOrder(finishTurningOn, followAccess, register, injectIntoOpenTabs));
  browser.permissions.onRemoved.addListener(() => inOrder(followAccess, register));
  browser.storage.local.onChanged.addListener(({ sites }) => {
    if (!sites) return;
    const [before = {}, after = {}] = [sites.oldValue, sites.newValue] as (Settings['sites'] | undefined)[];
    const isSwitched = Object.keys({ ...before, ...after }).some((origin) => before[origin]?.on !== after[origin]?.on);
    if (isSwitched) inOrder(register, injectIntoOpenTabs);
  });
  consent.watch(() => inOrder(register, injectIntoOpenTabs));
  inOrder(followAccess, register, injectOnce);
}

/** Registering an id twice fails, so no two of these may overlap. */
function inOrder(...steps: (() => Promise<void>)[]): void {
  void navigator.locks.request('scripts', async () => {
    for (const step of steps) await step();
  });
}

async function register(): Promise<void> {
  const origins = addedOrigins(await readSettings());
  const granted = await Promise.all(origins.map(isGranted));
  const added = origins.filter((_, index) => granted[index]).map(patternOf);
  const matches = (await mayRead()) ? [...new Set([...(isStorePackage() ? LOCAL_HOSTS : []), ...added])].sort() : [];
  const [registered] = await browser.scripting.getRegisteredContentScripts();
  if (String(matches) === String(registered?.matches?.toSorted() ?? [])) return;

  const common = { matches, allFrames: true, runAt: 'document_start' } as const;
  const scripts = SCRIPTS.map(({ id, file, world }) => ({ id, js: [file], world, ...common }));
  if (matches.length === 0) await browser.scripting.unregisterContentScripts();
  else if (registered) await browser.scripting.updateContentScripts(scripts);
  else await browser.scripting.registerContentScripts(scripts);
}

async function injectOnce(): Promise<void> {
  if (await isInjected.getValue()) return;
  await injectIntoOpenTabs();
  await isInjected.setValue(true);
}

async function injectIntoOpenTabs(): Promise<void> {
  if (!(await mayRead())) return;
  const [settings, tabs] = await Promise.all([readSettings(), browser.tabs.query({ discarded: false })]);
  // Not awaited: a frozen tab answers only when it thaws. The browser refuses tabs that we may not read.
  for (const { id } of tabs) injectInto(id!, settings).catch(() => {});
}

async function injectInto(tabId: number, settings: Settings): Promise<void> {
  const frames = await browser.scripting.executeScript({
    target: { tabId, allFrames: true },
    injectImmediately: true,
    func: () => (globalThis.waitlight?.isConnected() ? undefined : location.origin),
  });
  // Opening the popup grants `activeTab`, so being able to inject does not mean that the user turned the site on.
  const wanted = frames.filter(({ result }) => typeof result === 'string' && isSiteOn(settings, result));
  if (wanted.length === 0) return;
  const target = { tabId, frameIds: wanted.map(({ frameId }) => frameId) };
  for (const { file, world } of SCRIPTS) {
    await browser.scripting.executeScript({ target, files: [`/${file}`], world, injectImmediately: true });
  }
}

/** Injects the scripts that only a frame with an agent needs. */
export async function loadInto({ tabId, frameId }: FrameAddress, scripts: Scripts): Promise<void> {
  const target = { tabId, frameIds: [frameId] };
  const run = (file: string, world?: 'MAIN'): Promise<unknown> =>
    browser.scripting.executeScript({ target, files: [file], world, injectImmediately: true });
  if (scripts === 'inference') return void (await Promise.all([run('/hints.js', 'MAIN'), run('/inference.js')]));
  await Promise.all([
    browser.scripting.insertCSS({ target, css: OVERLAY_SWITCH }),
    // It reads what the decoders say, and inference must hear of that at once.
    run('/overlay.js'),
    run('/decoders.js', 'MAIN'),
  ]);
}
