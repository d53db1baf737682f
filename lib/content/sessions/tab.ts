import { ask } from '../../messaging/messages';
import type { Relay } from '../relay';
import { isNameTooLong, validSignal } from './validate';
import { LIMITS } from '../../model/limits';
import { Tracker } from '../../model/fold/tracker';
import { EVENTS } from '../../model/page-events';
import { asleep, isGoing, type Report, type SessionReport } from '../../model/presence';
import { statusOf } from '../../model/status';
import type { RunSummary } from '../../model/timeline';
import { hearingFor } from './hearing';
import { noteInferred } from './inferred';
import { stayAwake } from './awake';
import { createNotes, type Notes } from './notes';
import { noteOtherTabsWrite, sessionOnScreen } from './on-screen';
import { expireWaits, timersOn } from './waits';
import { watchStalls } from './stalls';
import { noteStopClick } from './stop-click';
import { createTitles } from './titles';
import { watchToolbar } from './toolbar';
import { createUplink } from './uplink';

/** One frame's side of Waitlight: its sessions, kept from validated signals and reported to the background. */
export interface Tab {
  relay: Relay;
  tracker: Tracker;
  notes: Notes;
  /** For the overlay to call when the session on screen may have changed, or it found or lost the model button. */
  refresh(hasButton?: boolean): void;
}

export function startTab(relay: Relay): Tab {
  const tracker = new Tracker(
    relay.source,
    (signal) => uplink.send(signal),
    (limit) => (relay.notices[limit] = true),
  );
  let hasButton: boolean | undefined;
  let isAway = false;
  let statesAtTitle = '';
  /** By session. A queued run can begin and end before the failure ahead of it has been reported. */
  const failures = new Map<string, RunSummary>();

  /** What the page calls each session whose id is hashed, to find it there again. Least recently heard first. */
  const idsInPage = new Map<string, string>();

  function noteId(session: string, own: string): void {
    if (own === session || own.length > 10 * LIMITS.id) return;
    idsInPage.delete(session);
    if (idsInPage.set(session, own).size > LIMITS.sessionsInTab) idsInPage.delete(idsInPage.keys().next().value!);
  }

  function report(): Report {
    const aheadMs = relay.aheadMs();
    const all = [...tracker.sessions.values()];
    const sessions = all
      .filter(({ run, last }) => run ?? last)
      .map((state): SessionReport => {
        const { id, protocol, parentId, model, last, run } = state;
        const status = statusOf(state, all);
        const failure = last?.outcome === 'failed' ? undefined : failures.get(id);
        const startedAt = run?.startedAt;
        return onWallClock({ id, protocol, parentId, model, last, failure, startedAt, status }, aheadMs);
      });
    stayAwake(sessions.some((session) => isGoing(session, Date.now())));
    const isTouched = navigator.userActivation.hasBeenActive;
    const onScreen = sessionOnScreen(tracker);
    // Looking for a title at every signal would cost the page too much.
    const states = [onScreen, ...sessions.map(({ status }) => status.state)].join();
    if (states !== statesAtTitle) titles.read();
    statesAtTitle = states;
    // Many harnesses put an approval where the model button was.
    const isCovered = sessions.some(({ id, status }) => id === onScreen && status.state === 'approval');
    const page = { titleRevision: titles.revision(), hasButton: isCovered ? undefined : hasButton, isTouched };
    return {
      source: relay.source,
      sessions,
      onScreen,
      ...page,
      isFocused: document.hasFocus(),
      toolbarAt: toolbarAt(),
    };
  }
  const restate = (): void => tracker.states(relay.now()).forEach((state) => tracker.take(state, relay.now()));
  const uplink = createUplink(relay, report, restate);
  const refresh = (): void => void (isAway || uplink.refresh());
  const titles = createTitles(tracker, refresh, relay.lifetime);
  const toolbarAt = watchToolbar(refresh, relay.lifetime);
  const notes = createNotes(tracker, titles);
  notes.listen(refresh);
  globalThis.waitlightSessions = {
    takeTitles: () => (queueMicrotask(refresh), titles.take()),
    idInPage: (session) => idsInPage.get(session),
    seek: notes.seek,
  };
  const setAway = (away: boolean) => (): void => {
    isAway = away;
    if (away) stayAwake(false);
    if (away) uplink.leave();
    else uplink.refresh();
  };
  function fallAsleep(): void {
    // A page is also frozen on its way into the back-forward cache, after its goodbye.
    if (!isAway) uplink.leave(asleep(report()));
    isAway = true;
  }

  const options = { signal: relay.lifetime };
  // Some libraries send such events themselves, and the page has then gone nowhere.
  const ifTrue = (listener: () => void) => (event: Event) => event.isTrusted && listener();
  addEventListener('visibilitychange', refresh, options);
  // The last chances to read a title before the user moves to another session, or looks for this one from elsewhere.
  for (const name of ['pointerdown', 'blur']) addEventListener(name, titles.read, { ...options, capture: true });
  // Recording may have been paused until now.
  addEventListener(EVENTS.power, restate, options);
  addEventListener('storage', noteOtherTabsWrite, options);
  addEventListener('click', (event) => noteStopClick(event, tracker, relay.now()), { ...options, capture: true });
  addEventListener('pagehide', ifTrue(setAway(true)), options);
  addEventListener('pageshow', ifTrue(setAway(false)), options);
  document.addEventListener('freeze', ifTrue(fallAsleep), options);
  document.addEventListener('resume', ifTrue(setAway(false)), options);
  relay.lifetime.addEventListener('abort', setAway(true));

  tracker.listen(({ state: { id, last } }) => {
    if (last?.outcome === 'failed') {
      for (const each of failures.keys()) if (!tracker.sessions.has(each)) failures.delete(each);
      failures.set(id, last);
    }
    refresh();
  });
  tracker.listen((change) => noteInferred(relay.notices, change));
  expireWaits(tracker, timersOn(relay.now));
  const isLate = watchStalls(relay.lifetime);
  ask('resume').then(
    (unfinished) => tracker.resume(unfinished),
    () => tracker.resume([]),
  );
  // After the caller has had the chance to listen.
  queueMicrotask(() =>
    relay.subscribe({
      ...hearingFor(relay),
      signal(message, at) {
        const signal = validSignal(message);
        tracker.setBack(relay.aheadMs());
        if (signal?.session) noteId(signal.session, String((message as { session: unknown }).session));
        if (signal) tracker.take(signal, at, isLate() || (message as { late?: unknown }).late === true);
        if (signal && isNameTooLong(message as object)) relay.notices.name = true;
      },
      gap: (at) => tracker.loseAll(at),
    }),
  );

  return {
    relay,
    tracker,
    notes,
    refresh(found) {
      hasButton = found ?? hasButton;
      refresh();
    },
  };
}

/** Alerts and the popup go by the wall clock. A page's own clock is ahead of that once it has been set back. */
function onWallClock({ status, last, failure, startedAt, ...session }: SessionReport, aheadMs: number): SessionReport {
  const wall = (at: number | undefined): number | undefined => at && at - aheadMs;
  return {
    ...session,
    startedAt: wall(startedAt),
    last: last && { ...last, startedAt: last.startedAt - aheadMs },
    failure: failure && { ...failure, startedAt: failure.startedAt - aheadMs },
    status: { ...status, since: wall(status.since), activeAt: wall(status.activeAt), lostAt: wall(status.lostAt) },
  };
}
