import { PAGE_LIMITS, type PageLimit } from '../../model/limits';
import { INFERRED } from '../../model/signal';
import type { TabFacts } from './inspect';
import type { Presence } from '../../model/presence';

/** Why a tab shows nothing, or less than it could. `quiet` is no agent traffic yet; `ready` is traffic, but no run. */
export type Diagnosis = 'off' | 'reload' | 'unrecognised' | 'quiet' | 'ready' | 'button';

export interface Findings {
  diagnosis?: Diagnosis;
  /** The origins of frames that are off, and may hold the chat that nothing else in the tab has. */
  offFrames: string[];
  /** Limits that the page went past. */
  limits: PageLimit[];
}

/** `presences` are the tab's own. */
export function diagnose({ sites, frames }: TabFacts, presences: Presence[]): Findings {
  const on = new Set(sites.filter(({ isOn }) => isOn).map(({ origin }) => origin));
  const watched = frames.filter(({ origin }) => on.has(origin));
  const notices = watched.flatMap(({ relay }) => (relay ? [relay.notices] : []));
  const showing = presences.filter(({ origin, sessions }) => on.has(origin) && sessions.length > 0);
  const hasTraffic =
    notices.some(({ protocol }) => protocol) ||
    showing.some(({ sessions }) => sessions.some(({ protocol }) => protocol !== INFERRED));
  const isUnwatched = (origin: string): boolean =>
    !watched.some((frame) => frame.origin === origin && frame.relay && !frame.relay.isLate);

  function diagnosis(): Diagnosis | undefined {
    if (on.size === 0) return sites.length > 0 ? 'off' : undefined;
    if (!hasTraffic && [...on].some(isUnwatched)) return 'reload';
    if (showing.some(({ hasButton }) => hasButton === false)) return 'button';
    if (!hasTraffic && notices.some(({ unrecognised }) => unrecognised)) return 'unrecognised';
    if (showing.length > 0) return undefined;
    return hasTraffic ? 'ready' : 'quiet';
  }

  const offFrames = sites.slice(1).filter(({ isOn }) => !isOn && !hasTraffic && showing.length === 0);
  return {
    diagnosis: diagnosis(),
    offFrames: offFrames.map(({ origin }) => origin),
    limits: PAGE_LIMITS.filter((limit) => notices.some((each) => each[limit])),
  };
}
