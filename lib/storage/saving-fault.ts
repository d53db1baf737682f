import { storage } from 'wxt/utils/storage';
import { inTime } from './history/database';

/** Why history is not being saved. */
export type SavingFault = 'full' | 'newer' | 'unavailable';

export function faultOf(error: unknown): SavingFault {
  const { name } = error as Partial<Error>;
  return name === 'QuotaExceededError' ? 'full' : name === 'VersionError' ? 'newer' : 'unavailable';
}

/** `save` writes a tab's signals. `upkeep` is any other work on history. */
type Kind = 'save' | 'upkeep';

const stored = storage.defineItem<{ fault: SavingFault; kind: Kind }>('session:savingFault');

export async function readSavingFault(): Promise<SavingFault | undefined> {
  return (await stored.getValue())?.fault;
}

export function clearSavingFault(): Promise<void> {
  return stored.removeValue();
}

async function note(kind: Kind, fault: SavingFault | undefined): Promise<void> {
  const noted = await stored.getValue();
  // Upkeep may only have read, which says nothing of whether there is room to save.
  if ((noted?.kind === 'save' && kind !== 'save') || (noted?.fault === fault && (!noted || noted.kind === kind)))
    return;
  await stored.setValue(fault ? { fault, kind } : null);
}

let isUnderWay = false;

/**
 * Runs work on history from the background's queue, which must go on even if the database hangs. Gives `undefined` if
 * the work failed, and keeps the fault for the popup until later work succeeds.
 */
export async function usingHistory<T>(kind: Kind, work: () => Promise<T>): Promise<{ value: T } | undefined> {
  // Earlier work is overdue, and this would only wait behind it.
  if (isUnderWay) return undefined;
  isUnderWay = true;
  const attempt = work()
    .then(async (value) => (await note(kind, undefined), { value }))
    .finally(() => (isUnderWay = false));
  return inTime(attempt).catch(async (error: unknown) => void (await note(kind, faultOf(error))));
}
