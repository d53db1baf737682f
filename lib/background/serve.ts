import browser, { type Runtime } from 'webextension-polyfill';
import type { CommandMessage } from '../bridge/command';
import type { TabMessage, TabRequests } from '../bridge/messages';
import { openStates, record } from '../history/record';
import { frameKey, readPresence, readPresences, writePresence, type Frame } from '../live/presence';
import { saving } from '../live/saving';
import { LIMITS } from '../run/limits';
import type { SessionState } from '../run/state';
import { readSettings } from '../settings';
import { COMMANDS } from './commands';
import { dropFrames } from './frames';
import { inTurn } from './turns';

type Update = Parameters<TabRequests['update']>[0];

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
  // The one gate before every store. Private windows, and sandboxed frames with no origin, get only the overlay.
  if (tab.incognito !== false || !/^https?:/.test(frame.origin)) return Promise.resolve([]);
  return inTurn<unknown>(() => (request === 'resume' ? resume(frame) : update(frame, argument as Update)));
}

async function inject({ tabId, frameId }: Frame): Promise<void> {
  const target = { tabId, frameIds: [frameId] };
  const { executeScript } = browser.scripting;
  await Promise.all([
    executeScript({ target, files: ['/decoders.js'], world: 'MAIN', injectImmediately: true }),
    executeScript({ target, files: ['/overlay.js'], injectImmediately: true }),
  ]);
}

function resume({ origin }: Frame): Promise<SessionState[]> {
  return openStates(origin, LIMITS.sessionsInTab).catch(() => []);
}

/** A page that leaves for the back-forward cache has another frame id by the time its goodbye arrives. */
async function formerFrame(sender: Frame, source: string): Promise<Frame> {
  const known = (await readPresences()).find((each) => each.tabId === sender.tabId && each.source === source);
  return { ...sender, frameId: known?.frameId ?? sender.frameId };
}

async function update(sender: Frame, { signals, source, report }: Update): Promise<void> {
  const frame = report ? sender : await formerFrame(sender, source);
  const [{ paused }, before] = await Promise.all([readSettings(), readPresence(frame)]);
  const isReplaced = before !== undefined && before.source !== source;
  // A new page in this frame, whose predecessor said no goodbye.
  if (isReplaced && report) await dropFrames([frame]);
  if (report) await writePresence({ ...report, ...frame });
  if (signals.length > 0 && !paused) await saving(() => record(frame.origin, frameKey(frame), signals));
  if (!report && !isReplaced) await dropFrames([frame], Date.now());
}
