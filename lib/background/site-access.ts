// Turning a site on takes two things: the browser's permission, and our own setting for the exact origin.
import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import { command } from '../messaging/command';
import { isLocal } from '../model/hosts';
import { changeSite, isSiteOn, readSettings, type Settings } from '../storage/settings';

/** The origin whose permission prompt is open. */
const askingFor = storage.defineItem<string>('session:askingFor');

const ON = { on: true, isRevoked: null };

/** A match pattern with no port covers every port of its host. */
function anyPortOf(origin: string): string {
  return `${origin.replace(/:\d+$/, '')}/*`;
}

/** The narrowest match pattern for an origin. Firefox's cannot name a port. */
export function patternOf(origin: string): string {
  if (import.meta.env.FIREFOX) return anyPortOf(origin);
  const { protocol, hostname, port } = new URL(origin);
  return `${protocol}//${hostname}:${port || (protocol === 'https:' ? 443 : 80)}/*`;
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
  if (isAllowed) await command('changeSite', { origin, changes: ON });
  await askingFor.removeValue();
  return isAllowed;
}

/** Turns on the origin that was being asked for, if the browser now allows it. */
export async function finishTurningOn(): Promise<void> {
  const origin = await askingFor.getValue();
  if (origin === null || !(await isGranted(origin))) return;
  await changeSite(origin, ON);
  await askingFor.removeValue();
}

/** Stops at once in open tabs, and gives back the access that no other origin needs. History is kept. */
export async function turnOff(origin: string): Promise<void> {
  await command('changeSite', { origin, changes: { on: false, isRevoked: null } });
  if (isLocal(origin)) return;
  const covering = (each: string): string[] => [patternOf(each), anyPortOf(each)];
  const needed = new Set(addedOrigins(await readSettings()).flatMap(covering));
  const origins = [...new Set(covering(origin))].filter((pattern) => !needed.has(pattern));
  if (origins.length > 0) await browser.permissions.remove({ origins });
}

/** The user can take access away in the browser's own settings, and give it back. Our setting is what stops open tabs. */
export async function followAccess(): Promise<void> {
  for (const [origin, { on, isRevoked }] of Object.entries((await readSettings()).sites)) {
    if (isLocal(origin) || !(on || isRevoked)) continue;
    const isAllowed = await isGranted(origin);
    if (isAllowed !== on) await changeSite(origin, isAllowed ? ON : { on: false, isRevoked: true });
  }
}
