import browser, { type Runtime } from 'webextension-polyfill';
import type { CommandMessage } from '../messaging/command';
import { NOTHING_OPEN, type TabMessage, type Update } from '../messaging/messages';
import type { FrameAddress } from '../model/presence';
import { COMMANDS } from './commands';
import { resume, update } from './reports';
import { inTabsTurn } from './queue';

/** The overlay is drawn only while the browser keeps this. See `overlay.css`. */
const SIGN_OF_LIFE = 'waitlight-overlay { --waitlight-display: contents }';

/** Answers one message. Who may ask for what, and for which origin, is decided by the sender alone. */
export function serve(message: unknown, sender: Runtime.MessageSender): Promise<unknown> | undefined {
  const { url = '', tab, frameId = 0 } = sender;
  if (url.startsWith(browser.runtime.getURL(''))) {
    const { command, args } = message as CommandMessage;
    return (COMMANDS[command] as ((...args: unknown[]) => Promise<unknown>) | undefined)?.(...args);
  }
  if (tab?.id === undefined) return undefined;

  const { request, argument } = message as TabMessage;
  const frame = { tabId: tab.id, frameId, origin: (sender as { origin?: string }).origin ?? '' };
  if (request === 'load') return inject(frame);
  if (request === 'loadInference') return injectInference(frame);
  // The one gate before every store. Private windows, and sandboxed frames with no origin, get only the overlay.
  if (tab.incognito !== false || !/^https?:/.test(frame.origin)) {
    return Promise.resolve(request === 'resume' ? NOTHING_OPEN : { isSaved: true });
  }
  return inTabsTurn<unknown>(tab.id, () => (request === 'resume' ? resume(frame) : update(frame, argument as Update)));
}

async function inject({ tabId, frameId }: FrameAddress): Promise<void> {
  const target = { tabId, frameIds: [frameId] };
  const { executeScript, insertCSS } = browser.scripting;
  await Promise.all([
    insertCSS({ target, css: SIGN_OF_LIFE }),
    executeScript({ target, files: ['/decoders.js'], world: 'MAIN', injectImmediately: true }),
    executeScript({ target, files: ['/overlay.js'], injectImmediately: true }),
  ]);
}

async function injectInference({ tabId, frameId }: FrameAddress): Promise<void> {
  const target = { tabId, frameIds: [frameId] };
  await browser.scripting.executeScript({ target, files: ['/inference.js'], injectImmediately: true });
}
