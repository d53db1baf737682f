import browser from 'webextension-polyfill';

/** Why history is not being saved. */
export type SavingFault = 'full' | 'newer' | 'unavailable';

const KEY = 'savingFault';

export function faultOf(error: unknown): SavingFault {
  const { name } = error as Partial<Error>;
  return name === 'QuotaExceededError' ? 'full' : name === 'VersionError' ? 'newer' : 'unavailable';
}

export async function readSavingFault(): Promise<SavingFault | undefined> {
  return (await browser.storage.session.get(KEY))[KEY] as SavingFault | undefined;
}

/** Runs a write to history. A failure is kept for the popup to show, until a later write succeeds. */
export async function saving(write: () => Promise<unknown>): Promise<void> {
  const fault = await write().then(() => undefined, faultOf);
  if (fault === (await readSavingFault())) return;
  await (fault ? browser.storage.session.set({ [KEY]: fault }) : browser.storage.session.remove(KEY));
}
