// What every open frame with an agent is showing now. It lives in `storage.session`: memory that outlasts the service
// worker's sleep and goes with the browser.
import browser from 'webextension-polyfill';
import type { SessionState } from '../run/state';
import { statusAt, type Status } from '../run/status';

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
  /** The user has clicked or typed in it. */
  isTouched?: boolean;
  /** The browser has frozen or discarded it, so it hears nothing. */
  isAsleep?: boolean;
}

export interface Frame {
  tabId: number;
  frameId: number;
  origin: string;
}

export type Presence = Report & Frame;

const PREFIX = 'frame ';

/** How the keys of a tab's frames begin. */
export function tabKey(tabId: number): string {
  return `${PREFIX}${tabId} `;
}

export function frameKey({ tabId, frameId }: Pick<Frame, 'tabId' | 'frameId'>): string {
  return tabKey(tabId) + frameId;
}

export async function readPresences(): Promise<Presence[]> {
  const items = Object.entries(await browser.storage.session.get());
  return items.filter(([key]) => key.startsWith(PREFIX)).map(([, presence]) => presence as Presence);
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

/** A run that is open, and in contact. */
export function isGoing({ startedAt, status }: SessionReport, now: number): boolean {
  const { state } = statusAt(status, now);
  return startedAt !== undefined && state !== 'disconnected' && state !== 'idle';
}

/** What stays true of a frame that hears nothing: its endings, and its questions, which wait for the user. */
export function asleep<T extends Report>(report: T): T {
  const sessions = report.sessions.map(({ status, ...session }): SessionReport => {
    const isTrue = status.state === 'approval' || status.state === 'idle';
    return { ...session, status: isTrue ? { ...status, lostAt: undefined } : { state: 'disconnected' } };
  });
  return { ...report, sessions, isInView: false, isAsleep: true };
}
