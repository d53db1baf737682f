// Turning a site on takes two things: the browser's permission, and our own setting for the exact origin.
import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import { command } from '../messaging/command';
import { isLocal } from '../model/hosts';
import { changeSite, isSiteOn, readSettings, type Settings } from '../storage/settings';

/** The origin whose permission prompt is open. */
const askingFor = storage.defineItem<string>('session:askingFor');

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
    askingFor.setValue(origin),
    browser.permissions.request({ origins: [patternOf(origin)] }),
  ]);
  if (isAllowed) await command('changeSite', { origin, changes: { on: true } });
  await askingFor.removeValue();
  return isAllowed;
}

/** Turns on the origin that was being asked for, if the browser now allows it. */
export async function finishTurningOn(): Promise<void> {
  const origin = await askingFor.getValue();
  if (origin === null || !(await isGranted(origin))) return;
  await changeSite(origin, { on: true });
  await askingFor.removeValue();
}

/** Stops at once in open tabs, and gives the permission back unless another origin needs it. History is kept. */
export async function turnOff(origin: string): Promise<void> {
  await command('changeSite', { origin, changes: { on: false } });
  const pattern = patternOf(origin);
  const isShared = addedOrigins(await readSettings()).some((other) => patternOf(other) === pattern);
  if (!isLocal(origin) && !isShared) await browser.permissions.remove({ origins: [pattern] });
}
