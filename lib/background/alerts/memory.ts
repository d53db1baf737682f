// What alerts remember of each session. It is in `storage.session`, so it outlasts the service worker's sleep.
import { storage } from 'wxt/utils/storage';
import type { FrameAddress, Report } from '../../model/presence';

/** A session with an unseen ending, as its best frame last reported it. */
export type Kept = FrameAddress & Pick<Report, 'sessions' | 'onScreen'>;

/** What a notification is about. */
export type Reason = 'needsYou' | 'reminder' | 'failed' | 'lost' | 'finished' | 'quiet';

export interface Remembered {
  /** Its latest activity. */
  activeAt?: number;
  /** The `activeAt` whose silence has been dealt with. */
  quietAt?: number;
  /** The latest approval or question that was dealt with, when it began, and whether one is still open. */
  askId?: string;
  askedAt?: number;
  isAsking?: boolean;
  /** When the wait for its one reminder began. */
  remindFrom?: number;
  /** When its latest run ended. */
  endedAt?: number;
  /** When contact with its run was found to be lost, and whether that has been dealt with. */
  lostAt?: number;
  isLossKnown?: boolean;
  /** How a run ended, while the user has yet to see that. */
  unseen?: 'failed' | 'lost' | 'finished';
  kept?: Kept;
  /** Its best tab, and where that was when it first showed the session: a page's last words can come after it has left. */
  tab?: { id: number; site?: string };
  /** When it was last in view. */
  viewedAt?: number;
  /** The notification that is showing. */
  told?: Reason;
  /** When its history was deleted. Unless it runs again, it is remembered only while a tab shows it. */
  deletedAt?: number;
}

/** By session key. */
export type Memory = Record<string, Remembered>;

const stored = storage.defineItem<Memory>('session:alerts', { fallback: {} });

export function readMemory(): Promise<Memory> {
  return stored.getValue();
}

export function writeMemory(memory: Memory): Promise<void> {
  return stored.setValue(memory);
}

/** Calls `listener` now and after each change. Returns the way to stop. */
export function watchMemory(listener: (memory: Memory) => void): () => void {
  const refresh = (): void => void readMemory().then(listener);
  refresh();
  return stored.watch(refresh);
}
