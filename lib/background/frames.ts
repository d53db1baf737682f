// Keeps history in step with the frames that are really there, so that no run stays "running" for ever.
import browser from 'webextension-polyfill';
import { disown, liveStates, record } from '../history/record';
import { frameKey, isWatching, readPresences, removePresences, type Frame, type Presence } from '../live/presence';
import { readSettings } from '../settings';
import { inTurn } from './turns';

/** A frozen tab answers nothing until it thaws, and is still there. */
const ANSWER_MS = 1500;

/**
 * Marks each running run that no frame watches as lost: at `leftAt` if its page was seen to go, or else at its last
 * activity. Pausing ends them, since what follows is not recorded.
 */
export async function settleUnwatched(leftAt?: number): Promise<void> {
  const [live, presences, { paused }] = await Promise.all([liveStates(), readPresences(), readSettings()]);
  for (const { key, origin, state, owner } of live) {
    const watchers = presences.filter((presence) => presence.origin === origin && isWatching(presence, state.id));
    const stamp = { protocol: state.protocol, session: state.id, source: crypto.randomUUID(), seq: 0 };
    const time = { at: leftAt ?? Date.now(), replayed: leftAt === undefined };
    if (paused) await record(origin, undefined, [{ type: 'end', outcome: 'unknown', ...stamp, ...time }]);
    else if (watchers.length === 0) await record(origin, undefined, [{ type: 'lost', ...stamp, ...time }]);
    else if (owner && !watchers.some((watcher) => frameKey(watcher) === owner)) await disown(key);
  }
}

export async function dropFrames(frames: Frame[], leftAt?: number): Promise<void> {
  await removePresences(frames);
  await settleUnwatched(leftAt).catch(() => {});
}

export function dropTab(tabId: number): Promise<void> {
  return inTurn(async () => {
    const frames = (await readPresences()).filter((presence) => presence.tabId === tabId);
    if (frames.length > 0) await dropFrames(frames);
  });
}

/** Asks each frame that we know of whether it is still there. A crash sends no goodbye. */
export async function dropDeadFrames(): Promise<void> {
  const presences = await readPresences();
  const answers = await Promise.all(presences.map(isThere));
  const dead = new Set(presences.filter((_, index) => !answers[index]).map(({ source }) => source));
  await inTurn(async () => dropFrames((await readPresences()).filter(({ source }) => dead.has(source))));
}

function isThere({ tabId, frameId, source }: Presence): Promise<boolean> {
  const asking = browser.scripting
    .executeScript({
      target: { tabId, frameIds: [frameId] },
      injectImmediately: true,
      func: () => globalThis.waitlight?.source,
    })
    .then(
      ([answer]) => answer?.result === source,
      () => false,
    );
  return Promise.race([asking, new Promise<boolean>((resolve) => setTimeout(resolve, ANSWER_MS, true))]);
}
