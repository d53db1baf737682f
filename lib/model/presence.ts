// What an open frame with an agent is showing now.
import type { PageLimit } from './limits';
import type { SessionState } from './state';
import { statusAt, type Status } from './status';
import type { RunSummary } from './timeline';

/** A session as one frame sees it. */
export interface SessionReport extends Pick<SessionState, 'id' | 'protocol' | 'parentId' | 'model' | 'last'> {
  status: Status;
  /** The start of its open run. */
  startedAt?: number;
  /** Its latest failed run, once `last` is a later one. */
  failure?: RunSummary;
}

export interface Report {
  /** Names this page load. */
  source: string;
  sessions: SessionReport[];
  /** The id of the session on screen. */
  onScreen?: string;
  /** Set while it has titles that the background has yet to fetch. It grows with each. */
  titleRevision?: number;
  /** False while the pill stands in for a model button that was not found. */
  hasButton?: boolean;
  /** The user has clicked or typed in it. */
  isTouched?: boolean;
  /** Reported so that alerts look again: Chrome does not always announce that the user is back from another program. */
  isFocused?: boolean;
  /** When it lost the focus, if that seems to have gone to a menu of the browser's toolbar. */
  toolbarAt?: number;
  /** The browser has frozen or discarded it, so it hears nothing. */
  isAsleep?: boolean;
  /** Its tab has crashed, and is still open. */
  isCrashed?: boolean;
}

/** What a page called a session while it was on screen. */
export interface Title {
  text: string;
  /** Another session's title begins the same way. */
  isShared: boolean;
}

/** What a frame lets the background call. It is on the isolated world's global, which the page cannot see. */
export interface FrameSessions {
  /** The titles that have changed since the last call, by session id. */
  takeTitles(): [string, string][];
  /** The page's own id for a session that is known by a hash. */
  idInPage(session: string): string | undefined;
  /** The user wants this session. If it does not come on screen, the overlay says which one to look for. */
  seek(session: string, isOpening: boolean): void;
}

declare global {
  var waitlightSessions: FrameSessions | undefined;
}

/** What the tap has noticed on a page. */
export interface Notices extends Partial<Record<PageLimit, boolean>> {
  protocol?: string;
  unrecognised?: boolean;
  /** A decoder has reported a step of a run live, which a handshake or a prompt is not. */
  isDecoded?: boolean;
  /** Inference has had to show what a decoder that recognised the page did not. */
  isInferred?: boolean;
  /** How many events of each unknown type a decoder has met, at least. A key is a protocol and a type. */
  unknown?: Record<string, number>;
  /** How many times each protocol's decoder has thrown, at least. */
  errors?: Record<string, number>;
}

/** A decoder has met events that it does not know, or has thrown. */
export const hasDoubt = ({ unknown, errors }: Notices): boolean => Boolean(unknown ?? errors);

export interface FrameAddress {
  tabId: number;
  frameId: number;
  origin: string;
}

export type Presence = Report & FrameAddress;

/** A run that is open, and in contact. */
export function isGoing({ startedAt, status }: SessionReport, now: number): boolean {
  const { state } = statusAt(status, now);
  return startedAt !== undefined && state !== 'disconnected' && state !== 'idle';
}

/** What stays true of a frame that hears nothing: its endings, and its questions, which wait for the user. */
export function asleep<T extends Report>(report: T): T {
  const sessions = report.sessions.map(({ status, ...session }): SessionReport => {
    const isTrue = ['approval', 'idle', 'disconnected'].includes(status.state);
    return {
      ...session,
      status: isTrue ? { ...status, lostAt: undefined } : { state: 'disconnected', isAsleep: true },
    };
  });
  return { ...report, sessions, isAsleep: true };
}

/** A crashed frame keeps its endings, and has lost its open runs. */
export function crashed<T extends Report>(report: T): T {
  const sessions = report.sessions.map((session): SessionReport => {
    return session.status.state === 'idle' ? session : { ...session, status: { state: 'disconnected' } };
  });
  return { ...report, sessions, isAsleep: false, isCrashed: true };
}
