// Every decision about the toolbar and notifications, as one pure function.
import type { Presence } from '../../model/presence';
import { liveSessions, type LiveSession } from '../live/sessions';
import type { Settings } from '../../storage/settings';
import type { Memory, Reason, Remembered } from './memory';

/** A question that the harness answers by itself is gone before this. */
export const SETTLE_MS = 1000;
/** Anything older that we hear of for the first time is history. */
export const NEWS_MS = 60_000;
/** Each tab times an event by its own arrival, so their times for it differ by up to this. */
const TAB_SKEW_MS = 1000;
/** Sessions that no tab shows are remembered, in case their page is only reloading. */
export const MOST_ABSENT = 200;

const TIMES = ['activeAt', 'quietAt', 'askedAt', 'endedAt'] as const;

const SWITCHES = {
  needsYou: 'notifyNeedsYou',
  failed: 'notifyFailed',
  finished: 'notifyFinished',
  quiet: 'notifyQuiet',
} as const satisfies Record<Reason, keyof Settings>;

export interface Notice {
  reason: Reason;
  session: LiveSession;
}

export interface Decision {
  memory: Memory;
  /** The sessions that the toolbar speaks of, most urgent first. */
  standing: LiveSession[];
  notices: Notice[];
  /** The keys of sessions whose notification is no longer true, or has been seen. */
  withdrawn: string[];
  /** When time alone may change the decision. */
  wakeAt?: number;
}

interface Moment {
  session: LiveSession;
  settings: Settings;
  now: number;
  skewMs: number;
}

/** What one rule found: something to tell, or a time to look again. It updates `known`, which is a copy. */
type Rule = (known: Remembered, moment: Moment) => { reason?: Reason; wakeAt?: number } | undefined;

export function decide(presences: Presence[], before: Memory, settings: Settings, now: number): Decision {
  const sessions = liveSessions(presences, now);
  const present: Memory = {};
  const notices: Notice[] = [];
  const withdrawn: string[] = [];
  const wakes: number[] = [];

  for (const session of sessions) {
    const { key, id, origin, tabId, isInView, status } = session;
    const known: Remembered = (present[key] = { ...before[key], tabId });
    // The clock has been set back, and what happens next must still count as later.
    for (const time of TIMES) if (known[time]! > now + TAB_SKEW_MS + NEWS_MS) known[time] = now;
    const watchers = presences.filter((frame) => frame.origin === origin && frame.sessions.some((s) => s.id === id));
    const moment = { session, settings, now, skewMs: watchers.length > 1 ? TAB_SKEW_MS : 0 };
    const found = [ending, question, silence].map((rule) => rule(known, moment));
    const times = [status.lostAt, ...found.map((each) => each?.wakeAt)];
    wakes.push(...times.filter((at): at is number => at !== undefined && at > now));

    if ((session.startedAt ?? 0) > (known.deletedAt ?? Infinity)) delete known.deletedAt;
    if (known.told && (isInView || !isStillTrue(known, session))) {
      withdrawn.push(key);
      delete known.told;
    }
    const reason = found.findLast((each) => each?.reason && settings[SWITCHES[each.reason]])?.reason;
    if (isInView) delete known.isUnseen;
    else if (reason) notices.push({ reason: (known.told = reason), session });
  }

  const absent = Object.entries(before).filter(([key, { deletedAt }]) => !present[key] && deletedAt === undefined);
  absent.sort(([, a], [, b]) => (b.activeAt ?? b.endedAt ?? 0) - (a.activeAt ?? a.endedAt ?? 0));
  return {
    memory: { ...Object.fromEntries(absent.slice(0, MOST_ABSENT)), ...present },
    standing: sessions.filter(({ key, urgency }) =>
      urgency === 'failed' || urgency === 'finished' ? present[key]!.isUnseen : urgency !== 'idle',
    ),
    notices,
    withdrawn,
    wakeAt: wakes.length > 0 ? Math.min(...wakes) : undefined,
  };
}

const ending: Rule = (known, { session: { last, startedAt, parentId }, settings, now, skewMs }) => {
  if (startedAt !== undefined) delete known.isUnseen;
  if (!last) return undefined;
  const { outcome, durationMs, replayed } = last;
  const [endedAt, endedBefore] = [last.startedAt + durationMs, known.endedAt ?? -Infinity];
  known.endedAt = Math.max(endedAt, endedBefore);
  // Another tab's view of the last run lies mostly before that run's end. The next run lies mostly after it.
  const isNew = endedAt - Math.max(durationMs / 2, skewMs) > endedBefore;
  if (!isNew || startedAt !== undefined || parentId !== undefined) return undefined;

  const isNews = !replayed && now - endedAt < NEWS_MS;
  const wasWatched = known.activeAt !== undefined && known.activeAt > endedBefore;
  known.isUnseen = (outcome === 'completed' || outcome === 'failed') && (isNews || wasWatched);
  if (!isNews || !known.isUnseen) return undefined;
  if (outcome === 'failed') return { reason: 'failed' };
  return durationMs >= settings.longRunSeconds * 1000 ? { reason: 'finished' } : undefined;
};

const question: Rule = (known, { session: { status, urgency }, now, skewMs }) => {
  // A question outlives a lost connection.
  if (urgency !== 'needsYou' && urgency !== 'lost') delete known.asking;
  const { since = now, tool = '' } = status;
  if (urgency !== 'needsYou' || known.asking === tool) return undefined;
  if (now < since + SETTLE_MS) return { wakeAt: since + SETTLE_MS };
  const askedBefore = known.askedAt ?? -Infinity;
  known.asking = tool;
  known.askedAt = Math.max(since, askedBefore);
  return since - skewMs > askedBefore && now - since < NEWS_MS ? { reason: 'needsYou' } : undefined;
};

const silence: Rule = (known, { session: { status, urgency }, settings, now }) => {
  const isFirstSight = known.activeAt === undefined;
  if (status.activeAt !== undefined) known.activeAt = Math.max(status.activeAt, known.activeAt ?? 0);
  const { activeAt } = known;
  const isDue = settings.notifyQuiet && (urgency === 'working' || urgency === 'lost') && known.asking === undefined;
  if (!isDue || activeAt === undefined || activeAt === known.quietAt) return undefined;
  const wakeAt = activeAt + settings.quietSeconds * 1000;
  if (now < wakeAt) return { wakeAt };
  known.quietAt = activeAt;
  return isFirstSight ? undefined : { reason: 'quiet' };
};

function isStillTrue({ told, asking, isUnseen, activeAt, quietAt }: Remembered, { urgency }: LiveSession): boolean {
  if (told === 'needsYou') return asking !== undefined;
  if (told === 'quiet') return activeAt === quietAt && (urgency === 'working' || urgency === 'lost');
  return isUnseen === true;
}
