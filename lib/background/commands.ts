import { markSeen } from '../alerts/watch';
import { deleteEverything, deleteSession, deleteSite, labelSession } from '../history/edit';
import { mergeSessions } from '../history/merge';
import { dropDeadFrames } from './frames';

/** What the extension's own pages may ask of the background. A web page's frame may not. */
export const COMMANDS = {
  deleteSession,
  deleteSite,
  deleteEverything,
  labelSession,
  mergeSessions,
  markSeen,
  dropDeadFrames,
};

export type Commands = typeof COMMANDS;
