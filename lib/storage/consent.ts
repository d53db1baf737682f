// Stores want an act of consent before any page is read. Loading a build by hand is such an act already.
import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';

export const consent = storage.defineItem<boolean>('local:consent');

/** Its manifest puts no script into any page: see `scripts/packages.ts`. */
export function isStorePackage(): boolean {
  return !browser.runtime.getManifest().content_scripts?.length;
}

export async function mayRead(): Promise<boolean> {
  if (!isStorePackage() || (await consent.getValue())) return true;
  return (await browser.management.getSelf()).installType === 'development';
}

/**
 * An update must not stop the user of a version that did not ask. Firefox does not report every update, so that user is
 * known by what is stored. Call this before anything else can store something.
 */
export async function keepEarlierUsers(): Promise<void> {
  if (!isStorePackage()) return;
  const stored = await browser.storage.local.get();
  if (!('consent' in stored)) await browser.storage.local.set({ consent: Object.keys(stored).length > 0 });
}
