import browser from 'webextension-polyfill';
import { isLocal } from '../model/hosts';

/** Stored in `storage.local`, one key for each field. Fields may be added, never changed. */
export interface Settings {
  /** By origin. */
  sites: Record<string, SiteSettings>;
  /** By tool name. */
  tools: Record<string, ToolSettings>;
  cards: boolean;
  /** Speak the tools' wait and error messages, with a local voice. */
  speak: boolean;
  fullHeatSeconds: number;
  ramp: 'heat' | 'colour-blind';
  /** Put a mark on the icon of a hidden tab that has an agent. */
  markTabs: boolean;
  notifyNeedsYou: boolean;
  /** These two add to `notifyNeedsYou`, and do nothing without it. */
  sound: boolean;
  remind: boolean;
  notifyFinished: boolean;
  /** A run that finishes is worth a notification if it took this long. */
  longRunSeconds: number;
  notifyFailed: boolean;
  notifyQuiet: boolean;
  quietSeconds: number;
  /** While paused, the overlay goes on and history is not written. */
  paused: boolean;
  /** 0 keeps history for ever. */
  retentionDays: number;
  rememberTitles: boolean;
}

export interface SiteSettings {
  on?: boolean;
  /** It is off only because the browser took its access away, and comes back on with that access. */
  isRevoked?: boolean;
  /** The model button that the user picked, described by hashes of its traits. */
  button?: string;
  /** Where the user moved the pill, as fractions of the window's width and height. */
  pill?: { x: number; y: number };
}

export interface ToolSettings {
  label?: string;
  waitMessage?: string;
  waitDelaySeconds?: number;
  errorMessage?: string;
}

export const DEFAULT_WAIT_DELAY_SECONDS = 3;

export const DEFAULTS: Settings = {
  sites: {},
  tools: {},
  cards: true,
  speak: false,
  fullHeatSeconds: 20,
  ramp: 'heat',
  markTabs: true,
  notifyNeedsYou: false,
  sound: true,
  remind: true,
  notifyFinished: false,
  longRunSeconds: 30,
  notifyFailed: false,
  notifyQuiet: false,
  quietSeconds: 120,
  paused: false,
  retentionDays: 90,
  rememberTitles: false,
};

export async function readSettings(): Promise<Settings> {
  return (await browser.storage.local.get({ ...DEFAULTS })) as unknown as Settings;
}

export function writeSettings(changes: Partial<Omit<Settings, 'sites' | 'tools'>>): Promise<void> {
  return browser.storage.local.set(changes);
}

/** `null` removes a field. `undefined` would not survive a message. */
export type Changes<T> = { [Field in keyof T]?: T[Field] | null };

/** For the background only: pages send it a command. With no `changes`, the site's settings are removed. */
export function changeSite(origin: string, changes?: Changes<SiteSettings>): Promise<void> {
  return changeEntry('sites', origin, changes);
}

/** For the background only, like `changeSite`. */
export function changeTool(name: string, changes?: Changes<ToolSettings>): Promise<void> {
  return changeEntry('tools', name, changes);
}

/** All sites are one stored value, and so are all tools. One writer, taking turns, loses no change. */
function changeEntry(list: 'sites' | 'tools', name: string, changes?: object): Promise<void> {
  return navigator.locks.request('settings', async () => {
    const entries = new Map<string, object>(Object.entries((await readSettings())[list]));
    const fields = Object.entries({ ...entries.get(name), ...changes }).filter(([, value]) => value !== null);
    if (changes) entries.set(name, Object.fromEntries(fields));
    else entries.delete(name);
    await browser.storage.local.set({ [list]: Object.fromEntries(entries) });
  });
}

/** Calls `listener` with the settings now, and after each change until `until` aborts. */
export function watchSettings(listener: (settings: Settings) => void, until?: AbortSignal): void {
  watchSome(DEFAULTS, listener, until);
}

/** As `watchSettings`, for only the settings in `defaults`. The relay, which every page loads, needs just one. */
export function watchSome<Some extends Partial<Settings>>(
  defaults: Some,
  listener: (settings: Some) => void,
  until?: AbortSignal,
): void {
  const refresh = (): void => {
    browser.storage.local.get({ ...defaults }).then(
      (settings) => until?.aborted || listener(settings as Some),
      // Only a script that an update has cut off cannot read them, and it is about to stop.
      () => {},
    );
  };
  browser.storage.local.onChanged.addListener(refresh);
  until?.addEventListener(
    'abort',
    () => browser.runtime?.id && browser.storage.local.onChanged.removeListener(refresh),
  );
  refresh();
}

/** Tool names come from pages, so `constructor` must not find something. */
export function toolSettings({ tools }: Settings, tool: string): ToolSettings {
  return Object.hasOwn(tools, tool) ? tools[tool]! : {};
}

/** Match patterns cannot name a port in Firefox, so the exact origin is checked here. */
export function isSiteOn({ sites }: Pick<Settings, 'sites'>, origin: string): boolean {
  return sites[origin]?.on ?? isLocal(origin);
}
