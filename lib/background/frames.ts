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
  if (status === 'complete') await checkTab(tabId, await framesOf(tabId));
}

/** Asks each frame that we know of whether it is still there. */
export async function dropDeadFrames(): Promise<void> {
  const tabs = Map.groupBy(await readPresences(), ({ tabId }) => tabId);
  await Promise.all([...tabs].map(([tabId, frames]) => checkTab(tabId, frames)));
  await inTurn(settle);
}

async function checkTab(tabId: number, asked: Presence[]): Promise<void> {
  const asking = asked.map(async (each) => [each.source, await conditionOf(each)] as const);
  const conditions = new Map(await Promise.all(asking));
  if (conditions.values().every((condition) => condition === 'there')) return;
  // A goodbye or a discard that came meanwhile knows better, and in the tab's turn it goes first.
  await inTabsTurn(tabId, async () => {
    const frames = Map.groupBy(await framesOf(tabId), ({ source }) => conditions.get(source));
    for (const frame of frames.get('asleep') ?? []) {
      // It may have woken since.
      if (!frame.isAsleep && (await isAsleep(tabId))) await writePresence(asleep(frame));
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
      ([answer]) => (!answer ? undefined : answer.result === source ? 'there' : 'gone'),
      () => undefined,
    );
  return (await Promise.race([asking, unanswered('there')])) ?? fateOf(presence);
}

function unanswered(condition: Condition): Promise<Condition> {
  return new Promise((resolve) => setTimeout(resolve, ANSWER_MS, condition));
}

/**
 * What became of a frame that said no goodbye, and where no script can run. If its tab is still at its site, it has
 * crashed. Firefox puts a blank page in a crashed tab, and does not show us that page's address.
 */
async function fateOf({ tabId, frameId, origin, isCrashed }: Presence): Promise<Condition> {
  const tab = await browser.tabs.get(tabId).catch(() => undefined);
  // It may have been discarded while it was being asked.
  if (tab?.discarded) return 'asleep';
  if (!tab || frameId !== 0 || tab.status === 'loading') return 'gone';
  const hasCrashed = tab.url === undefined ? import.meta.env.FIREFOX : URL.parse(tab.url)?.origin === origin;
  if (!hasCrashed) return 'gone';
  // A page that was busy as it was left says goodbye after the next one has loaded.
  return isCrashed ? 'crashed' : unanswered('crashed');
}
