import browser from 'webextension-polyfill';

/** Lets the user pick the model button, in any frame of a tab where Waitlight is on. It resolves as picking begins. */
export async function pickButton(tabId: number): Promise<void> {
  await browser.scripting.executeScript({ target: { tabId, allFrames: true }, files: ['/pick.js'] });
}

/** Frames cannot message each other, but all of them hear a key being set in storage. */
const ENDED = 'pickEnded';

export async function announcePickEnded(): Promise<void> {
  await browser.storage.local.set({ [ENDED]: true });
  await browser.storage.local.remove(ENDED);
}

/** Calls `listener` when the user picks or cancels in any frame. */
export function onPickEnded(listener: () => void, until: AbortSignal): void {
  const { onChanged } = browser.storage.local;
  const hear = (changes: Record<string, { newValue?: unknown }>): void => void (changes[ENDED]?.newValue && listener());
  onChanged.addListener(hear);
  until.addEventListener('abort', () => browser.runtime?.id && onChanged.removeListener(hear));
}
