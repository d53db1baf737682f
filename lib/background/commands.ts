import { sendTest } from './alerts/notify';
import { forgetSessions, markSeen, visit } from './alerts/watch';
import { deleteEverything, deleteSession, deleteSite, labelSession } from '../storage/history/edit';
import { undoAbandonedImport } from '../storage/history/undo';
import { clearSavingFault } from '../storage/saving-fault';
import { changeSite, changeTool } from '../storage/settings';
import type { Commands } from '../messaging/command';
import { dropDeadFrames } from './frames';
import { settleSoon } from './settle';

type Handlers = {
  [Name in keyof Commands]: (data: Parameters<Commands[Name]>[0]) => Promise<ReturnType<Commands[Name]>>;
};

export const COMMANDS: Handlers = {
  deleteSession: (key) => deleteSession(key).then(() => tidyUp((each) => each === key)),
  deleteSite: (origin) => deleteSite(origin).then(() => tidyUp((key) => key.startsWith(`${origin} `))),
  deleteEverything: () => deleteEverything().then(() => tidyUp(() => true)),
  renameSession: ({ key, name }) => labelSession(key, 'name', name),
  undoAbandonedImport,
  changeSite: ({ origin, changes }) => changeSite(origin, changes),
  changeTool: ({ name, changes }) => changeTool(name, changes),
  markSeen,
  visit,
  sendTest,
  dropDeadFrames,
};

async function tidyUp(isDeleted: (key: string) => boolean): Promise<void> {
  await forgetSessions(isDeleted);
  // Deleting is the popup's advice when storage is full, so that notice goes, unless saving fails again.
  await clearSavingFault();
  settleSoon();
}
