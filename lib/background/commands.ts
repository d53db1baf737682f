import { forgetSessions, markSeen } from '../alerts/watch';
import { deleteEverything, deleteSession, deleteSite, labelSession } from '../history/edit';
import { mergeSessions } from '../history/merge';
import { dropDeadFrames } from './frames';

/** What the extension's own pages may ask of the background. A web page's frame may not. */
export const COMMANDS = {
  deleteSession: (key: string) => deleteSession(key).then(() => forgetSessions((each) => each === key)),
  deleteSite: (origin: string) => deleteSite(origin).then(() => forgetSessions((key) => key.startsWith(`${origin} `))),
  deleteEverything: () => deleteEverything().then(() => forgetSessions(() => true)),
  labelSession,
  mergeSessions,
  markSeen,
  dropDeadFrames,
};

export type Commands = typeof COMMANDS;
