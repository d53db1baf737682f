// Keeps the presences true to the frames that are really there. A crash sends no goodbye, and nor does a discard.
import browser from 'webextension-polyfill';
import { readPresences, removePresences, writePresence } from '../storage/presences';
import { asleep, crashed, type FrameAddress, type Presence } from '../model/presence';
import { isOn } from './site-access';
import { settle } from './settle';
import { inTabsTurn, inTurn } from './queue';

/** A tab that is frozen or busy answers nothing, and is still there. */
const ANSWER_MS = 1500;

type Condition = 'there' | 'asleep' | 'crashed' | 'gone';

async function framesOf(tabId: number): Promise<Presence[]> {
  return (await readPresences()).filter((presence) => presence.tabId === tabId);
}

export async function dropFrames(frames: FrameAddress[], leftAt?: number): Promise<void> {
  await removePresences(frames);
  await settle(leftAt);
}

export function dropTab(tabId: number): Promise<void> {
  return inTabsTurn(tabId, async () => {
    const frames = await framesOf(tabId);
    if (frames.length > 0) await dropFrames(frames);
  });
}

/** Chrome gives a tab a new id as it discards it, and may not yet say that it is discarded. */
export function moveTab(tabId: number, formerId: number): Promise<void> {
  return inTabsTurn(formerId, async () => {
    const frames = await framesOf(formerId);
    if (frames.length === 0) return;
    await Promise.all(frames.map((frame) => writePresence(asleep({ ...frame, tabId }))));
    await dropFrames(frames);
  });
}

/** Chrome sometimes loses a page's goodbye, so its tab is asked once the next page has loaded. */
export async function dropLeftFrames(tabId: number, { status }: { status?: string }): Promise<void> {
  if (status !== 'complete') return;
  const frames = await framesOf(tabId);
  if (frames.length > 0) await dropDead(frames);
}

/** Asks each frame that we know of whether it is still there. */
export async function dropDeadFrames(): Promise<void> {
  await dropDead(await readPresences());
}

async function dropDead(asked: Presence[]): Promise<void> {
  // A frame that is moved meanwhile keeps its source, and what was found under its former tab does not hold for it.
  const keyOf = ({ tabId, source }: Presence): string => `${tabId} ${source}`;
  const asking = asked.map(async (each) => [keyOf(each), await conditionOf(each)] as const);
  const conditions = new Map(await Promise.all(asking));
  await inTurn(async () => {
    const frames = Map.groupBy(await readPresences(), (each) => conditions.get(keyOf(each)));
    for (const frame of frames.get('asleep') ?? []) {
      // It may have woken since.
      if (!frame.isAsleep && (await isAsleep(frame.tabId))) await writePresence(asleep(frame));
    }
    for (const frame of frames.get('crashed') ?? []) if (!frame.isCrashed) await writePresence(crashed(frame));
    await dropFrames(frames.get('gone') ?? []);
  });
}

export async function isAsleep(tabId: number): Promise<boolean> {
  const tab: { discarded?: boolean; frozen?: boolean } = await browser.tabs.get(tabId).catch(() => ({}));
  return tab.discarded === true || tab.frozen === true;
}

async function conditionOf(presence: Presence): Promise<Condition> {
  const { tabId, frameId, origin, source } = presence;
  if (!(await isOn(origin))) return 'gone';
  if (await isAsleep(tabId)) return 'asleep';
  const asking = browser.scripting
    .executeScript({
      target: { tabId, frameIds: [frameId] },
      injectImmediately: true,
      func: () => globalThis.waitlight?.source,
    })
    .then(
      // Where no script can run, Firefox answers `null` and Chrome throws.
      ([answer]) => (!answer ? fateOf(presence) : answer.result === source ? 'there' : 'gone'),
      () => fateOf(presence),
    );
  return Promise.race([asking, new Promise<Condition>((resolve) => setTimeout(resolve, ANSWER_MS, 'there'))]);
}

/**
 * What became of a frame that said no goodbye, and where no script can run. If its tab is still at its site, it has
 * crashed. Firefox puts a blank page in a crashed tab, and does not show us that page's address.
 */
async function fateOf({ tabId, frameId, origin }: Presence): Promise<Condition> {
  const tab = await browser.tabs.get(tabId).catch(() => undefined);
  // It may have been discarded while it was being asked.
  if (tab?.discarded) return 'asleep';
  if (!tab || frameId !== 0 || tab.status === 'loading') return 'gone';
  const hasCrashed = tab.url === undefined ? import.meta.env.FIREFOX : URL.parse(tab.url)?.origin === origin;
  return hasCrashed ? 'crashed' : 'gone';
}
