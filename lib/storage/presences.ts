// What every open frame with an agent is showing now. It lives in `storage.session`: memory that outlasts the service
// worker's sleep and goes with the browser.
import browser from 'webextension-polyfill';
import type { FrameAddress, Presence } from '../model/presence';

const PREFIX = 'frame ';

/** How the keys of a tab's frames begin. */
export function tabKey(tabId: number): string {
  return `${PREFIX}${tabId} `;
}

export function frameKey({ tabId, frameId }: Pick<FrameAddress, 'tabId' | 'frameId'>): string {
  return tabKey(tabId) + frameId;
}

export function isFrameKey(key: string): boolean {
  return key.startsWith(PREFIX);
}

export async function readPresences(): Promise<Presence[]> {
  const items = Object.entries(await browser.storage.session.get());
  return items.filter(([key]) => isFrameKey(key)).map(([, presence]) => presence as Presence);
}

export function writePresence(presence: Presence): Promise<void> {
  return browser.storage.session.set({ [frameKey(presence)]: presence });
}

export function removePresences(frames: FrameAddress[]): Promise<void> {
  return browser.storage.session.remove(frames.map(frameKey));
}

/** Calls `listener` now and after each change. Returns the way to stop. */
export function watchPresences(listener: (presences: Presence[]) => void): () => void {
  const refresh = (): void => void readPresences().then(listener);
  browser.storage.session.onChanged.addListener(refresh);
  refresh();
  return () => browser.storage.session.onChanged.removeListener(refresh);
}
