import { existsSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Browser, Cache } from '@puppeteer/browsers';

export type BrowserName = 'chromium' | 'firefox';

const { env } = process;

/** Where Chrome for Testing goes when no browser is installed. */
export const DOWNLOADS = path.join(env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'waitlight/browsers');

/** Each browser's command, its macOS application and its Windows program. */
const NAMES: Record<BrowserName, [string, string?, string?][]> = {
  chromium: [
    ['google-chrome', 'Google Chrome', 'Google/Chrome/Application/chrome.exe'],
    ['google-chrome-stable'],
    ['chromium', 'Chromium', 'Chromium/Application/chrome.exe'],
    ['chromium-browser'],
    ['microsoft-edge', 'Microsoft Edge', 'Microsoft/Edge/Application/msedge.exe'],
  ],
  firefox: [['firefox-esr'], ['firefox', 'Firefox', 'Mozilla Firefox/firefox.exe']],
};

const within = (folders: (string | undefined)[], file: string | undefined): string[] =>
  folders.flatMap((folder) => (folder && file ? [path.join(folder, file)] : []));

/** The program of an installed browser. `CHROMIUM_PATH` and `FIREFOX_PATH` name one that is elsewhere. */
export function findBrowser(name: BrowserName): string | undefined {
  const installed = NAMES[name].flatMap(([command, mac, windows]) => [
    ...within(env.PATH?.split(path.delimiter) ?? [], command),
    ...within(['/Applications', path.join(os.homedir(), 'Applications')], mac && `${mac}.app/Contents/MacOS/${mac}`),
    ...within([env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA], windows),
  ]);
  const downloaded = new Cache(DOWNLOADS)
    .getInstalledBrowsers()
    .filter(({ browser }) => name === 'chromium' && browser === Browser.CHROME)
    .map(({ executablePath }) => executablePath);
  return env[`${name.toUpperCase()}_PATH`] ?? [...installed, ...downloaded].find((file) => existsSync(file));
}
