import { PAGE_LIMITS, type PageLimit } from '../../model/limits';
import { INFERRED } from '../../model/signal';
import type { TabFacts } from './inspect';
import type { Notices, Presence } from '../../model/presence';

/**
 * Why a tab shows nothing, or less than it could. `quiet` is no agent traffic yet, `ready` is traffic but no run, and
 * `outdated` is a harness that is recognised, in a version whose runs its decoder cannot follow.
 */
export type Diagnosis = 'off' | 'reload' | 'outdated' | 'quiet' | 'ready' | 'button';

export interface Findings {
  diagnosis?: Diagnosis;
  /** Runs here can be told only from how the page looks. */
  isByLook: boolean;
  /** The origins of frames that are off, and may hold the chat that nothing else in the tab has. */
  offFrames: string[];
  /** Limits that the page went past. */
  limits: PageLimit[];
}

/** Inference may also stand in for a sound decoder, until that has reported its first step. */
function isOutdated({ isInferred, isDecoded, unknown, errors }: Notices): boolean {
  return Boolean(isInferred && (unknown ?? errors ?? !isDecoded));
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
  const isByLook = !hasTraffic && (showing.length > 0 || notices.some(({ unrecognised }) => unrecognised));
  const isUnwatched = (origin: string): boolean =>
    !watched.some((frame) => frame.origin === origin && frame.relay && !frame.relay.isLate);

  function diagnosis(): Diagnosis | undefined {
    if (on.size === 0) return sites.length > 0 ? 'off' : undefined;
    // A prompt's request can be heard on a page whose event stream cannot.
    if (!notices.some(({ isDecoded }) => isDecoded) && [...on].some(isUnwatched)) return 'reload';
    if (notices.some(isOutdated)) return 'outdated';
    if (showing.some(({ hasButton }) => hasButton === false)) return 'button';
    if (showing.length > 0 || isByLook) return undefined;
    return hasTraffic ? 'ready' : 'quiet';
  }

  const offFrames = sites.slice(1).filter(({ isOn }) => !isOn && !hasTraffic && showing.length === 0);
  return {
    diagnosis: diagnosis(),
    isByLook,
    offFrames: offFrames.map(({ origin }) => origin),
    limits: PAGE_LIMITS.filter((limit) => notices.some((each) => each[limit])),
  };
}
