// Every page loads the relay, so its one request does without the messaging library.
import browser from 'webextension-polyfill';

/** `overlay` comes with the decoders. `inference` reads runs from the DOM. */
export type Scripts = 'overlay' | 'inference';

/** Asks the background to inject more of our scripts into this frame. */
export function loadScripts(load: Scripts): Promise<void> {
  return browser.runtime.sendMessage({ load });
}
