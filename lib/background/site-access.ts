// Turning a site on takes two things: the browser's permission, and our own setting for the exact origin.
import browser from 'webextension-polyfill';
import { isLocal } from '../model/hosts';
import { isSiteOn, readSettings, writeSiteSettings, type Settings } from '../storage/settings';

/** In `storage.session`: the origin whose permission prompt is open. */
const ASKING = 'askingFor';

/** The narrowest match pattern for an origin. Firefox's cannot name a port. */
export function patternOf(origin: string): string {
  return `${import.meta.env.FIREFOX ? origin.replace(/:\d+$/, '') : origin}/*`;
}

export function isGranted(origin: string): Promise<boolean> {
  return browser.permissions.contains({ origins: [patternOf(origin)] });
}

/** True if Waitlight runs on this origin: it is turned on, and the browser allows it. */
export async function isOn(origin: string): Promise<boolean> {
  return isSiteOn(await readSettings(), origin) && isGranted(origin);
}

/** The origins that the user turned on, beyond the local ones that are on by themselves. */
export function addedOrigins({ sites }: Settings): string[] {
  return Object.keys(sites).filter((origin) => sites[origin]!.on && !isLocal(origin));
}

/**
 * Asks for one origin, and resolves to false if the user refuses. Call it straight from a click, before any `await`.
 * The browser's prompt can close the popup, so the background finishes the job too: see `finishTurningOn`.
 */
export async function turnOn(origin: string): Promise<boolean> {
  const [, isAllowed] = await Promise.all([
    browser.storage.session.set({ [ASKING]: origin }),
    browser.permissions.request({ origins: [patternOf(origin)] }),
  ]);
  if (isAllowed) await writeSiteSettings(origin, { on: true });
  await browser.storage.session.remove(ASKING);
  return isAllowed;
}

/** Turns on the origin that was being asked for, if the browser now allows it. */
export async function finishTurningOn(): Promise<void> {
  const origin = (await browser.storage.session.get(ASKING))[ASKING] as string | undefined;
  if (origin === undefined || !(await isGranted(origin))) return;
  await writeSiteSettings(origin, { on: true });
  await browser.storage.session.remove(ASKING);
}

/** Stops at once in open tabs, and gives the permission back unless another origin needs it. History is kept. */
export async function turnOff(origin: string): Promise<void> {
  await writeSiteSettings(origin, { on: false });
  const pattern = patternOf(origin);
  const isShared = addedOrigins(await readSettings()).some((other) => patternOf(other) === pattern);
  if (!isLocal(origin) && !isShared) await browser.permissions.remove({ origins: [pattern] });
}
