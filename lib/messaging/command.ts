import browser from 'webextension-polyfill';
import type { Session } from '../model/timeline';
import type { Merged } from '../storage/history/merge';

/** What the extension's own pages may ask of the background. A web page's frame may not. */
export interface Commands {
  deleteSession(key: string): Promise<void>;
  deleteSite(origin: string): Promise<void>;
  deleteEverything(): Promise<void>;
  labelSession(key: string, field: 'name' | 'title', text: string): Promise<void>;
  mergeSessions(sessions: Session[]): Promise<Merged>;
  markSeen(key: string): Promise<void>;
  dropDeadFrames(): Promise<void>;
}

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
