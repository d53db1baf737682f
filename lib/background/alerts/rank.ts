// One order of urgency, for the toolbar, the tabs' icons, the shortcut and every list of live sessions.
import type { Presence } from '../../model/presence';
import { liveSessions, URGENCIES, type LiveSession, type SessionFrame, type Urgency } from '../live/sessions';
import { withKept } from './kept';
import type { Memory } from './memory';

export type Alert = Exclude<Urgency, 'idle'>;

export interface Ranked extends LiveSession {
  /** What the toolbar says of it. An ending that the user has seen is no alert. */
  alert?: Alert;
  /** The alert is an ending that the user has yet to see. After a failure, a later run may be going. */
  isUnseen: boolean;
  viewedAt?: number;
}

/** The session that the shortcut last went to, and when. */
export interface Visit {
  key: string;
  at: number;
}

/** Every session to list or to go to. */
export function rankLive(presences: Presence[], memory: Memory, now = Date.now()): Ranked[] {
  return rank(liveSessions(withKept(presences, memory), now), memory);
}

/** Most urgent first, and among equals the one that began last. */
export function rank(sessions: LiveSession[], memory: Memory): Ranked[] {
  const place = ({ alert }: Ranked): number => URGENCIES.indexOf(alert ?? 'idle');
  const beganAt = ({ startedAt, last }: Ranked): number => startedAt ?? last?.startedAt ?? 0;
  return sessions
    .map((session): Ranked => {
      const { urgency, key } = session;
      const { unseen, viewedAt } = memory[key] ?? {};
      // A run is not finished while its subagents go on.
      const isUnseen = urgency !== 'needsYou' && !!unseen && (urgency !== 'working' || unseen === 'failed');
      const isOpen = urgency === 'needsYou' || urgency === 'working';
      return { ...session, isUnseen, viewedAt, alert: isUnseen ? unseen : isOpen ? urgency : undefined };
    })
    .sort((a, b) => place(a) - place(b) || beganAt(b) - beganAt(a));
}

/**
 * Where the shortcut goes. Questions come before unseen endings, and of each the one that has waited longest. If the
 * user is still where it last took them, it goes on to the next, and from the last back to the first.
 */
export function nextToVisit(sessions: Ranked[], viewedTabId?: number, visit?: Visit | null): Ranked | undefined {
  const waitingSince = ({ status, failure, last }: Ranked): number => {
    const run = failure ?? last;
    return status.state === 'approval' ? status.since! : run ? run.startedAt + run.durationMs : 0;
  };
  const queue = sessions
    .filter(({ alert }) => alert && alert !== 'working')
    .sort((a, b) => Number(a.isUnseen) - Number(b.isUnseen) || waitingSince(a) - waitingSince(b));
  const viewedFrames = ({ frames }: Ranked): SessionFrame[] => frames.filter(({ tabId }) => tabId === viewedTabId);
  const isInView = (session: Ranked): boolean => viewedFrames(session).some(({ isOnScreen }) => isOnScreen);
  function isCurrent(session: Ranked): boolean {
    if (session.key !== visit?.key || waitingSince(session) > visit.at) return false;
    // Where a page could not open the session, its tab is as near as the user can be taken.
    return isInView(session) || (viewedFrames(session).length > 0 && (session.viewedAt ?? 0) < visit.at);
  }
  const current = queue.findIndex(isCurrent);
  const turned = [...queue.slice(current + 1), ...queue.slice(0, current + 1)];
  return turned.find((session) => !isInView(session));
}
