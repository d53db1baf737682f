// Every decision about the toolbar and notifications, as one pure function.
import type { Presence } from '../../model/presence';
import { isSiteOn, type Settings } from '../../storage/settings';
import { liveSessions, type LiveSession } from '../live/sessions';
import { keep, withKept, type Sites } from './kept';
import type { Memory, Reason, Remembered } from './memory';
import { rank, type Ranked } from './rank';
import { RULES } from './rules';

/** Sessions that no tab shows are remembered, in case their page is only reloading. */
export const MOST_ABSENT = 200;
/** Each tab times an event by its own arrival, so their times for it differ by up to this. */
const TAB_SKEW_MS = 1000;
/** A remembered time this far in the future means that the clock has been set back. */
const SET_BACK_MS = 60_000;

/** How long the user may seem to be in a menu of the toolbar, before they count as away. */
export const MENU_MS = 15_000;

const TIMES = ['activeAt', 'quietAt', 'askedAt', 'remindFrom', 'endedAt', 'lostAt', 'viewedAt'] as const;

const SWITCHES = {
  needsYou: 'notifyNeedsYou',
  reminder: 'notifyNeedsYou',
  failed: 'notifyFailed',
  lost: 'notifyFailed',
  finished: 'notifyFinished',
  quiet: 'notifyQuiet',
} as const satisfies Record<Reason, keyof Settings>;

export interface Situation {
  presences: Presence[];
  sites: Sites;
  /** The active tab of the focused window. There is none while the user is in another program. */
  viewedTabId?: number;
  settings: Settings;
  now: number;
}

export interface Notice {
  reason: Reason;
  session: LiveSession;
  /** It has a failure that the user has yet to see. */
  hasFailed: boolean;
}

export interface Decision {
  memory: Memory;
  /** The sessions that have an alert, most urgent first. */
  alerts: Ranked[];
  notices: Notice[];
  /** The keys of sessions whose notification is no longer true, has been seen, or has no page to lead to. */
  withdrawn: string[];
  /** When time alone may change the decision. */
  wakeAt?: number;
}

export function decide({ presences, sites, viewedTabId, settings, now }: Situation, before: Memory): Decision {
  const isStillThere = ({ kept, tab }: Remembered): boolean =>
    kept !== undefined && tab?.site !== undefined && tab.site === sites.get(tab.id) && isSiteOn(settings, kept.origin);
  const standing = Object.fromEntries(Object.entries(before).filter(([, known]) => isStillThere(known)));
  const sessions = liveSessions(withKept(presences, standing), now);
  const present: Memory = {};
  const notices: Notice[] = [];
  const withdrawn: string[] = [];
  const wakes: number[] = [];

  for (const session of sessions) {
    const { key, frames, status } = session;
    const known: Remembered = (present[key] = { ...before[key] });
    followClockBack(known, session, now);
    // A menu is only a guess, so what happens meanwhile is put off, and not taken as seen.
    const menuAt = frames.find(({ isOnScreen, toolbarAt }) => isOnScreen && toolbarAt)?.toolbarAt ?? -Infinity;
    if (viewedTabId === undefined && now >= menuAt && now < menuAt + MENU_MS) {
      wakes.push(menuAt + MENU_MS);
      continue;
    }
    const viewed = frames.filter(({ tabId }) => tabId === viewedTabId);
    const isInView = viewed.some(({ isOnScreen }) => isOnScreen);
    const skewMs = frames.length > 1 ? TAB_SKEW_MS : 0;
    const context = { session, settings, now, skewMs, isInView, isTabInView: viewed.length > 0 };
    const found = RULES.map((rule) => rule(known, context));
    const times = [status.lostAt, ...found.map((each) => each?.wakeAt)];
    wakes.push(...times.filter((at): at is number => at !== undefined && at > now));

    if ((session.startedAt ?? 0) > (known.deletedAt ?? Infinity)) delete known.deletedAt;
    if (isInView) Object.assign(known, { unseen: undefined, viewedAt: now });
    if (known.tab?.id !== session.tabId) known.tab = { id: session.tabId, site: sites.get(session.tabId) };
    known.kept = known.unseen && keep(session);
    if (known.told && (isInView || !isStillTrue(known, session))) {
      withdrawn.push(key);
      delete known.told;
    }
    const reason = found.find((each) => each?.reason && settings[SWITCHES[each.reason]])?.reason;
    if (reason && !isInView)
      notices.push({ reason: (known.told = reason), session, hasFailed: known.unseen === 'failed' });
  }

  const absent = Object.entries(before).filter(([key]) => !present[key]);
  withdrawn.push(...absent.filter(([, { told }]) => told).map(([key]) => key));
  const remembered = absent
    .filter(([, { deletedAt }]) => deletedAt === undefined)
    .sort(([, a], [, b]) => (b.activeAt ?? b.endedAt ?? 0) - (a.activeAt ?? a.endedAt ?? 0))
    .slice(0, MOST_ABSENT)
    .map(([key, { told: _told, kept: _kept, tab: _tab, ...known }]) => [key, known]);
  return {
    memory: { ...Object.fromEntries(remembered), ...present },
    alerts: rank(sessions, present).filter(({ alert }) => alert),
    notices,
    withdrawn,
    wakeAt: wakes.length > 0 ? Math.min(...wakes) : undefined,
  };
}

function isStillTrue({ told, isAsking, unseen, activeAt, quietAt }: Remembered, { urgency }: LiveSession): boolean {
  if (told === 'needsYou' || told === 'reminder') return isAsking === true;
  if (told === 'quiet') return activeAt === quietAt && (urgency === 'working' || urgency === 'lost');
  return unseen !== undefined;
}

/** After the clock is set back, what was dealt with stays in the past. The run that is under way has not ended yet. */
function followClockBack(known: Remembered, { last }: LiveSession, now: number): void {
  const lastEnd = last ? Math.min(now, last.startedAt + last.durationMs) : now;
  for (const time of TIMES) if (known[time]! > now + SET_BACK_MS) known[time] = time === 'endedAt' ? lastEnd : now;
}
