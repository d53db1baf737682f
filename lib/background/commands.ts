import { forgetSessions, markSeen } from '../alerts/watch';
import { deleteEverything, deleteSession, deleteSite, labelSession } from '../history/edit';
import { mergeSessions } from '../history/merge';
import { clearSavingFault } from '../live/saving';
import { dropDeadFrames } from './frames';
import { settleSoon } from './settle';

/** What the extension's own pages may ask of the background. A web page's frame may not. */
export const COMMANDS = {
  deleteSession: (key: string) => deleteSession(key).then(() => tidyUp((each) => each === key)),
  deleteSite: (origin: string) => deleteSite(origin).then(() => tidyUp((key) => key.startsWith(`${origin} `))),
  deleteEverything: () => deleteEverything().then(() => tidyUp(() => true)),
  labelSession,
  mergeSessions,
  markSeen,
  dropDeadFrames,
};

export type Commands = typeof COMMANDS;

async function tidyUp(isDeleted: (key: string) => boolean): Promise<void> {
  await forgetSessions(isDeleted);
  // Deleting is the popup's advice when storage is full, so that notice goes, unless saving fails again.
  await clearSavingFault();
  settleSoon();
}
