// What the background does for a frame that has an agent.
import type { Receipt, Update } from '../messaging/messages';
import { record } from '../storage/history/record';
import { unfinishedIn } from '../storage/history/journals';
import { frameKey, readPresences, removePresences, writePresence } from '../storage/presences';
import { asleep, type FrameAddress } from '../model/presence';
import { fit } from './live/room';
import { usingHistory } from '../storage/saving-fault';
import type { Unfinished } from '../model/state';
import { readSettings } from '../storage/settings';
import { dropFrames, isAsleep } from './frames';
import { settleSoon } from './settle';

/** A page can read the overlay, so a tab is handed back only what it told us itself. */
export async function resume({ origin, tabId }: FrameAddress): Promise<Unfinished[]> {
  return (await usingHistory('upkeep', () => unfinishedIn(origin, tabId)))?.value ?? [];
}

export async function update(sender: FrameAddress, { signals, source, report }: Update): Promise<Receipt> {
  const [{ paused }, presences] = await Promise.all([readSettings(), readPresences()]);
  const before = presences.find((each) => each.tabId === sender.tabId && each.source === source);
  // A page that leaves for the back-forward cache has another frame id by the time its goodbye arrives.
  const frame = report ? sender : { ...sender, frameId: before?.frameId ?? sender.frameId };
  // A new page in this frame, whose predecessor said no goodbye.
  if (report && !before && presences.some((each) => frameKey(each) === frameKey(frame))) await dropFrames([frame]);

  const { fitted, evicted = [], isCut = false } = report ? fit({ ...report, ...frame }, presences) : {};
  if (evicted.length > 0) await removePresences(evicted);
  if (fitted) await writePresence(fitted);

  const save = (): Promise<boolean> =>
    record(frame.origin, frame.tabId, signals, (report ?? before)?.isTouched ?? false);
  const saved = signals.length === 0 || paused ? { value: false } : await usingHistory('save', save);

  if (!report && before && (await isAsleep(frame.tabId))) await writePresence(asleep(before));
  else if (!report && before) await dropFrames([frame], Date.now());
  settleSoon();
  return { isSaved: saved !== undefined, needsState: saved?.value, isCut };
}
