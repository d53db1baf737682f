// Answers messages. Who may ask for what, and for which origin, is decided by the sender alone.
import browser, { type Runtime } from 'webextension-polyfill';
import { onCommand, type Commands } from '../messaging/command';
import type { Scripts } from '../messaging/load';
import { onAsk } from '../messaging/messages';
import type { FrameAddress } from '../model/presence';
import { readPresences } from '../storage/presences';
import { changeSite } from '../storage/settings';
import { COMMANDS } from './commands';
import { openSession } from './live/go';
import { inTabsTurn } from './queue';
import { resume, update } from './reports';
import { loadInto } from './scripts';

type Sender = Runtime.MessageSender & { origin?: string };

export function serve(): void {
  for (const name of Object.keys(COMMANDS) as (keyof Commands)[]) {
    onCommand(name, ({ data, sender }) => {
      if (!isOwnPage(sender)) throw new Error('Only the extension’s own pages may send commands.');
      return COMMANDS[name](data as never);
    });
  }

  onAsk('resume', ({ sender }) => {
    const frame = recordedFrame(sender);
    return frame ? inTabsTurn(frame.tabId, () => resume(frame)) : [];
  });
  onAsk('update', async ({ sender, data }) => {
    const frame = recordedFrame(sender) ?? (data.report ? undefined : await leavingFrame(sender, data.source));
    return frame ? inTabsTurn(frame.tabId, () => update(frame, data)) : { isSaved: true };
  });
  onAsk('openSession', ({ sender, data }) => openSession(frameOf(sender), data));
  onAsk('savePill', ({ sender, data }) => changeSite(frameOf(sender).origin, { pill: data }));
  onAsk('saveButton', ({ sender, data }) => changeSite(frameOf(sender).origin, { button: data }));

  browser.runtime.onMessage.addListener((message: unknown, sender: Sender) => {
    const { load } = message as { load?: Scripts };
    return load && loadInto(frameOf(sender), load);
  });
}

function isOwnPage({ url = '' }: Sender): boolean {
  return url.startsWith(browser.runtime.getURL(''));
}

function frameOf(sender: Sender): FrameAddress {
  const { tab, frameId = 0, origin = '' } = sender;
  if (tab?.id === undefined || isOwnPage(sender)) throw new Error('Only a web page’s frame may send this request.');
  return { tabId: tab.id, frameId, origin };
}

/** The one gate before history and live state. Private windows, and sandboxed frames with no origin, do not pass. */
function recordedFrame(sender: Sender): FrameAddress | undefined {
  return sender.tab?.incognito === false && /^https?:/.test(sender.origin ?? '') ? frameOf(sender) : undefined;
}

/** Firefox names no tab, or no origin, for the goodbye of a page that its tab has left. Its earlier reports do. */
async function leavingFrame({ url = '' }: Sender, source: string): Promise<FrameAddress | undefined> {
  const known = (await readPresences()).find((each) => each.source === source);
  if (!known || known.origin !== URL.parse(url)?.origin) return undefined;
  return { tabId: known.tabId, frameId: known.frameId, origin: known.origin };
}
