// What alerts remember of each session. It is in `storage.session`, so it outlasts the service worker's sleep.
import browser from 'webextension-polyfill';

export type Reason = 'needsYou' | 'failed' | 'finished' | 'quiet';

export interface Remembered {
  tabId: number;
  /** Its latest activity, and the one whose silence was dealt with. */
  activeAt?: number;
  quietAt?: number;
  /** When the latest question that was dealt with began, and its tool while it is open. */
  askedAt?: number;
  asking?: string;
  /** When its latest run ended, and whether the user has yet to see that. */
  endedAt?: number;
  isUnseen?: boolean;
  /** The notification that is up for it. */
  told?: Reason;
  /** When its history was deleted. Unless it runs again, it is remembered only while a tab shows it. */
  deletedAt?: number;
}

/** By session key. */
export type Memory = Record<string, Remembered>;

export const MEMORY_KEY = 'alerts';

export async function readMemory(): Promise<Memory> {
  return (await browser.storage.session.get({ [MEMORY_KEY]: {} }))[MEMORY_KEY] as Memory;
}

export function writeMemory(memory: Memory): Promise<void> {
  return browser.storage.session.set({ [MEMORY_KEY]: memory });
}

/** Calls `listener` now and after each change, with the keys of sessions that finished or failed unseen. Returns the way to stop. */
export function watchUnseen(listener: (keys: Set<string>) => void): () => void {
  const refresh = async (): Promise<void> => {
    const memory = await readMemory();
    listener(new Set(Object.keys(memory).filter((key) => memory[key]!.isUnseen)));
  };
  const onChanged = (changes: object): void => void (MEMORY_KEY in changes && refresh());
  browser.storage.session.onChanged.addListener(onChanged);
  void refresh();
  return () => browser.storage.session.onChanged.removeListener(onChanged);
}
