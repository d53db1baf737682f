// One order of urgency, for the toolbar, the tabs' icons, the shortcut and every list of live sessions.
import { URGENCIES, type LiveSession, type Urgency } from '../live/sessions';
import type { Memory } from './memory';

export type Alert = Exclude<Urgency, 'idle'>;

export interface Ranked extends LiveSession {
  /** What the toolbar says of it. An ending that the user has seen is no alert. */
  alert?: Alert;
  /** The alert is an ending that the user has yet to see. After a failure, a later run may be going. */
  isUnseen: boolean;
}

/** Most urgent first, and among equals the one that began last. */
export function rank(sessions: LiveSession[], memory: Memory): Ranked[] {
  const place = ({ alert }: Ranked): number => URGENCIES.indexOf(alert ?? 'idle');
  const beganAt = ({ startedAt, last }: Ranked): number => startedAt ?? last?.startedAt ?? 0;
  return sessions
    .map((session): Ranked => {
      const { urgency, key } = session;
      const unseen = memory[key]?.unseen;
      // A run is not finished while its subagents go on.
      const isUnseen = urgency !== 'needsYou' && !!unseen && (urgency !== 'working' || unseen === 'failed');
      const isOpen = urgency === 'needsYou' || urgency === 'working';
      return { ...session, isUnseen, alert: isUnseen ? unseen : isOpen ? urgency : undefined };
    })
    .sort((a, b) => place(a) - place(b) || beganAt(b) - beganAt(a));
}
