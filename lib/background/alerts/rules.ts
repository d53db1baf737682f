// The events that the user is told of. Each rule compares a session with what is remembered of it, so that an event
// counts once, however many tabs report it and however often.
import type { RunSummary } from '../../model/timeline';
import type { Settings } from '../../storage/settings';
import type { LiveSession } from '../live/sessions';
import type { Reason, Remembered } from './memory';

/** A question that the harness answers by itself is gone before this. */
export const ASK_DELAY_MS = 1000;
/** A page that reconnects by itself has done so before this. */
export const LOSS_DELAY_MS = 3000;
export const REMINDER_MS = 5 * 60_000;
/** Anything older that we hear of for the first time is history. */
export const NEWS_MS = 60_000;

interface Context {
  session: LiveSession;
  settings: Settings;
  now: number;
  /** How far apart two tabs' times for one event can be. */
  skewMs: number;
  isInView: boolean;
  /** The user is in a tab that reports the session, though another may be on screen. */
  isTabInView: boolean;
}

/** Something to tell, or a time to look again. */
type Finding = { reason?: Reason; wakeAt?: number } | undefined;

/** A rule updates `known`, which is a copy. */
type Rule = (known: Remembered, context: Context) => Finding;

const endings: Rule = (known, context) => {
  const { startedAt, failure, last } = context.session;
  // A failure still matters when a queued run follows it.
  if (startedAt !== undefined && known.unseen === 'finished') delete known.unseen;
  const found = [failure, last].map((run) => run && ending(known, run, context));
  return found.find(Boolean);
};

function ending(known: Remembered, run: RunSummary & { replayed?: boolean }, context: Context): Finding {
  const { session, settings, now, skewMs } = context;
  const { outcome, durationMs } = run;
  const [endedAt, endedBefore] = [run.startedAt + durationMs, known.endedAt ?? -Infinity];
  known.endedAt = Math.max(endedAt, endedBefore);
  // Another tab's view of the last run lies mostly before that run's end. The next run lies mostly after it.
  const isNew = endedAt - Math.max(durationMs / 2, skewMs) > endedBefore;
  if (!isNew || session.parentId !== undefined) return undefined;

  const isNews = !run.replayed && now - endedAt < NEWS_MS;
  const wasWatched = known.activeAt !== undefined && known.activeAt > endedBefore;
  if (!isNews && !wasWatched) return undefined;
  if (outcome === 'failed') {
    known.unseen = 'failed';
    return isNews ? { reason: 'failed' } : undefined;
  }
  if (outcome !== 'completed' || session.startedAt !== undefined) return undefined;
  if (known.unseen !== 'failed') known.unseen = 'finished';
  return isNews && durationMs >= settings.longRunSeconds * 1000 ? { reason: 'finished' } : undefined;
}

const question: Rule = (known, { session: { status, urgency }, now, skewMs }) => {
  // A question outlives a lost connection.
  if (urgency !== 'needsYou' && urgency !== 'lost') delete known.isAsking;
  const { since = now, ask } = status;
  const isSameId = known.askId === ask?.id;
  if (urgency !== 'needsYou' || (known.isAsking && isSameId)) return undefined;
  if (now < since + ASK_DELAY_MS) return { wakeAt: since + ASK_DELAY_MS };
  // Some harnesses count ids from the start in each run.
  const isRepeat = isSameId && since - skewMs <= (known.askedAt ?? -Infinity);
  // One that was queued behind another is news, however long ago it was asked.
  const isNews = known.isAsking || now - since < NEWS_MS;
  Object.assign(known, { askId: ask?.id, askedAt: since, isAsking: true });
  if (!isRepeat) known.remindFrom = now;
  return isNews && !isRepeat ? { reason: 'needsYou' } : undefined;
};

const reminder: Rule = (known, { session: { status, urgency }, settings, now, isInView }) => {
  const isOpen = urgency === 'needsYou' && known.isAsking && known.askId === status.ask?.id;
  if (!isOpen || !settings.remind || known.remindFrom === undefined) return undefined;
  // Looking at a question does not answer it, so the reminder is only put off.
  if (isInView && now >= known.remindFrom + REMINDER_MS) known.remindFrom = now;
  const wakeAt = known.remindFrom + REMINDER_MS;
  if (now < wakeAt) return { wakeAt };
  delete known.remindFrom;
  return { reason: 'reminder' };
};

/** The agent died in mid-run: the connection was lost, the tab crashed, or the run is over with no ending. */
const loss: Rule = (known, { session: { urgency, frames, status, parentId }, now, isTabInView }) => {
  if (urgency !== 'lost') {
    if (known.unseen === 'lost') delete known.unseen;
    delete known.lostAt;
    delete known.isLossKnown;
    return undefined;
  }
  // A frozen tab hears nothing, which says nothing of its agent.
  const isOnlyAsleep = status.state === 'disconnected' && frames.every(({ isAsleep }) => isAsleep);
  if (known.lostAt === undefined && !isOnlyAsleep) {
    known.lostAt = now;
    // Many pages close a session's stream when the user moves to another.
    if (known.activeAt !== undefined && !isTabInView && parentId === undefined) known.unseen ??= 'lost';
  }
  if (known.lostAt === undefined || known.isLossKnown || !known.unseen) return undefined;
  if (now < known.lostAt + LOSS_DELAY_MS) return { wakeAt: known.lostAt + LOSS_DELAY_MS };
  known.isLossKnown = true;
  // This takes the place of an open question's notification, so that is given again if the agent comes back.
  delete known.askId;
  return { reason: 'lost' };
};

const silence: Rule = (known, { session: { status, urgency }, settings, now }) => {
  const isFirstSight = known.activeAt === undefined;
  if (status.activeAt !== undefined) known.activeAt = Math.max(status.activeAt, known.activeAt ?? 0);
  const { activeAt } = known;
  const isOpen = urgency === 'working' || status.state === 'disconnected';
  const isExplained = known.isAsking || (known.isLossKnown && settings.notifyFailed);
  const isDue = settings.notifyQuiet && isOpen && !isExplained;
  if (!isDue || activeAt === undefined || activeAt === known.quietAt) return undefined;
  const wakeAt = activeAt + settings.quietSeconds * 1000;
  if (now < wakeAt) return { wakeAt };
  known.quietAt = activeAt;
  return isFirstSight ? undefined : { reason: 'quiet' };
};

/** Where two have something to tell, the earlier wins. `silence` updates `activeAt`, so it is last. */
export const RULES = [question, reminder, endings, loss, silence];
