// What every open frame with an agent is showing now. It lives in `storage.session`: memory that outlasts the service
// worker's sleep and goes with the browser.
import browser from 'webextension-polyfill';
import type { SessionState } from '../run/state';
import type { Status } from '../run/status';

/** A session as one frame sees it. */
export interface SessionReport extends Pick<SessionState, 'id' | 'protocol' | 'parentId' | 'model' | 'last'> {
  status: Status;
  /** The start of its open run. */
  startedAt?: number;
}

export interface Report {
  /** Names this page load. */
  source: string;
  sessions: SessionReport[];
  /** The id of the session on screen. */
  onScreen?: string;
  /** The tab is shown and its window has the focus. */
  isInView: boolean;
  /** False while the pill stands in for a model button that was not found. */
  hasButton?: boolean;
}

export interface Frame {
  tabId: number;
  frameId: number;
  origin: string;
}

export type Presence = Report & Frame;

const PREFIX = 'frame ';

export function frameKey({ tabId, frameId }: Pick<Frame, 'tabId' | 'frameId'>): string {
  return `${PREFIX}${tabId} ${frameId}`;
}

export async function readPresences(): Promise<Presence[]> {
  const items = Object.entries(await browser.storage.session.get());
  return items.filter(([key]) => key.startsWith(PREFIX)).map(([, presence]) => presence as Presence);
}

export async function readPresence(frame: Frame): Promise<Presence | undefined> {
  return (await browser.storage.session.get(frameKey(frame)))[frameKey(frame)] as Presence | undefined;
}

export function writePresence(presence: Presence): Promise<void> {
  return browser.storage.session.set({ [frameKey(presence)]: presence });
}

export function removePresences(frames: Frame[]): Promise<void> {
  return browser.storage.session.remove(frames.map(frameKey));
}

/** Calls `listener` now and after each change. Returns the way to stop. */
export function watchPresences(listener: (presences: Presence[]) => void): () => void {
  const refresh = (): void => void readPresences().then(listener);
  browser.storage.session.onChanged.addListener(refresh);
  refresh();
  return () => browser.storage.session.onChanged.removeListener(refresh);
}

export function isWatching({ sessions }: Report, id: string): boolean {
  return sessions.some((session) => session.id === id && session.startedAt !== undefined);
}
