// Answers messages. Who may ask for what, and for which origin, is decided by the sender alone.
import browser, { type Runtime } from 'webextension-polyfill';
import { onCommand, type Commands } from '../messaging/command';
import type { Scripts } from '../messaging/load';
import { onAsk } from '../messaging/messages';
import type { FrameAddress } from '../model/presence';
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

  onAsk('resume', ({ sender }) => recording(sender, resume) ?? []);
  onAsk('update', ({ sender, data }) => recording(sender, (frame) => update(frame, data)) ?? { isSaved: true });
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
function recording<T>(sender: Sender, work: (frame: FrameAddress) => Promise<T>): Promise<T> | undefined {
  const frame = frameOf(sender);
  if (sender.tab!.incognito !== false || !/^https?:/.test(frame.origin)) return undefined;
  return inTabsTurn(frame.tabId, () => work(frame));
}
