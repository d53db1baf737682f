// What alerts remember of each session. It is in `storage.session`, so it outlasts the service worker's sleep.
import browser from 'webextension-polyfill';

/** What a notification is about. */
export type Reason = 'needsYou' | 'failed' | 'lost' | 'finished' | 'quiet';

export interface Remembered {
  /** Its latest activity. */
  activeAt?: number;
  /** The `activeAt` whose silence has been dealt with. */
  quietAt?: number;
  /** The latest approval or question that was dealt with, when it began, and whether one is still open. */
  askId?: string;
  askedAt?: number;
  isAsking?: boolean;
  /** When its latest run ended. */
  endedAt?: number;
  /** When contact with its run was found to be lost, and whether that has been dealt with. */
  lostAt?: number;
  isLossKnown?: boolean;
  /** How a run ended, while the user has yet to see that. */
  unseen?: 'failed' | 'lost' | 'finished';
  /** The notification that is showing. */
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

/** Calls `listener` now and after each change. Returns the way to stop. */
export function watchMemory(listener: (memory: Memory) => void): () => void {
  const refresh = (): void => void readMemory().then(listener);
  const onChanged = (changes: object): void => void (MEMORY_KEY in changes && refresh());
  browser.storage.session.onChanged.addListener(onChanged);
  refresh();
  return () => browser.storage.session.onChanged.removeListener(onChanged);
}
