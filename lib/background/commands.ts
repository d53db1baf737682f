import { forgetSessions, markSeen } from './alerts/watch';
import { deleteEverything, deleteSession, deleteSite, labelSession } from '../storage/history/edit';
import { mergeSessions } from '../storage/history/merge';
import { clearSavingFault } from '../storage/saving-fault';
import type { Commands } from '../messaging/command';
import { dropDeadFrames } from './frames';
import { settleSoon } from './settle';

export const COMMANDS: Commands = {
  deleteSession: (key: string) => deleteSession(key).then(() => tidyUp((each) => each === key)),
  deleteSite: (origin: string) => deleteSite(origin).then(() => tidyUp((key) => key.startsWith(`${origin} `))),
  deleteEverything: () => deleteEverything().then(() => tidyUp(() => true)),
  labelSession,
  mergeSessions,
  markSeen,
  dropDeadFrames,
};

async function tidyUp(isDeleted: (key: string) => boolean): Promise<void> {
  await forgetSessions(isDeleted);
  // Deleting is the popup's advice when storage is full, so that notice goes, unless saving fails again.
  await clearSavingFault();
  settleSoon();
}
