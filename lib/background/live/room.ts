// All tabs share the 10 MB of `storage.session`, and a page decides how many frames and sessions it has.
import { LIMITS } from '../../model/limits';
import { frameKey } from '../../storage/presences';
import type { Presence, SessionReport } from '../../model/presence';

export interface Fit {
  /** As much of the presence as there is room for, if any. */
  fitted?: Presence;
  /** Other frames' presences that must go. Each comes back with its next report. */
  evicted: Presence[];
  /** An open run was left out. */
  isCut: boolean;
}

const sizeOf = (value: object): number => JSON.stringify(value).length + 1;
const sumOf = (values: object[]): number => values.reduce((sum: number, value) => sum + sizeOf(value), 0);

/** Finds room for a presence among `all`. A tab's frames share their room, and cannot take their page's. */
export function fit(presence: Presence, all: Presence[]): Fit {
  const others = all.filter((other) => frameKey(other) !== frameKey(presence));
  const siblings = others.filter(({ tabId, frameId }) => tabId === presence.tabId && frameId && presence.frameId);
  let room = LIMITS.pageReport - sumOf(siblings) - sizeOf({ ...presence, sessions: [] });
  const isKept = room >= 0;

  // What is on screen comes first, then open runs, and of each kind the latest.
  const rank = ({ id, startedAt }: SessionReport): number => (id === presence.onScreen ? 2 : startedAt ? 1 : 0);
  const ranked = presence.sessions.toReversed().sort((a, b) => rank(b) - rank(a));
  const left = new Set(ranked.filter((session) => (room -= sizeOf(session)) < 0));
  const fitted = isKept ? { ...presence, sessions: presence.sessions.filter((each) => !left.has(each)) } : undefined;

  // The heaviest tab pays, however it has spread its weight over frames.
  const tabs = [...Map.groupBy(others, ({ tabId }) => tabId).values()].map((frames) => ({
    frames,
    size: sumOf(frames),
  }));
  let excess = tabs.reduce((sum, { size }) => sum + size, sizeOf(fitted ?? {})) - LIMITS.allReports;
  const evicted: Presence[] = [];
  for (const { frames, size } of tabs.sort((a, b) => b.size - a.size)) {
    if (excess > 0) evicted.push(...frames);
    excess -= size;
  }
  return { fitted, evicted, isCut: [...left].some(({ startedAt }) => startedAt !== undefined) };
}
