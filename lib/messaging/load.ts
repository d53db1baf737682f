// Every page loads the relay, so its one request does without the messaging library.
import browser from 'webextension-polyfill';

/** `overlay` comes with the decoders. `inference` reads runs from the DOM. */
export type Scripts = 'overlay' | 'inference';

/** Asks the background to inject more of our scripts into this frame. */
export async function loadScripts(load: Scripts): Promise<void> {
  // The relay is built without the polyfill, so an error that the background's polyfill sends arrives as an answer.
  const failure: unknown = await browser.runtime.sendMessage({ load });
  if (failure) throw new Error('Not loaded', { cause: failure });
}
