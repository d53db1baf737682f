import browser from 'webextension-polyfill';
import type { Commands } from '../background/commands';

export interface CommandMessage {
  command: keyof Commands;
  args: unknown[];
}

/** Runs one of the background's commands, from the popup, the board or the options. */
export function command<Name extends keyof Commands>(
  name: Name,
  ...args: Parameters<Commands[Name]>
): Promise<Awaited<ReturnType<Commands[Name]>>> {
  return browser.runtime.sendMessage({ command: name, args } satisfies CommandMessage);
}
