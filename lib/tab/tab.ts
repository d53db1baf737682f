import { ask } from '../bridge/messages';
import type { Relay } from '../bridge/relay';
import { validSignal } from '../bridge/validate';
import type { Report, SessionReport } from '../live/presence';
import { statusOf } from '../run/status';
import { noteForeignWrite, sessionOnScreen } from './on-screen';
import { expirePauses } from './pauses';
import { Tracker } from './tracker';
import { createUplink } from './uplink';

/** One frame's side of Waitlight: its sessions, kept from validated signals and reported to the background. */
export interface Tab {
  relay: Relay;
  tracker: Tracker;
  /** For the overlay to call when the session on screen may have changed, or it found or lost the model button. */
  refresh(hasButton?: boolean): void;
}

export function startTab(relay: Relay): Tab {
  const tracker = new Tracker(relay.source, (signal) => uplink.send(signal));
  let hasButton: boolean | undefined;
  let isAway = false;

  function report(): Report {
    const all = [...tracker.sessions.values()];
    const sessions = all
      .filter(({ run, last }) => run ?? last)
      .map((state): SessionReport => {
        const { id, protocol, parentId, model, last, run } = state;
        return { id, protocol, parentId, model, last, startedAt: run?.startedAt, status: statusOf(state, all) };
      });
    const isInView = document.visibilityState === 'visible' && (window !== top || document.hasFocus());
    return { source: relay.source, sessions, onScreen: sessionOnScreen(tracker), isInView, hasButton };
  }
  const uplink = createUplink(relay, report);
  const refresh = (): void => void (isAway || uplink.refresh());
  const setAway = (away: boolean) => (): void => {
    isAway = away;
    if (away) uplink.leave();
    else uplink.refresh();
  };

  const options = { signal: relay.lifetime };
  for (const name of ['visibilitychange', 'focus', 'blur']) addEventListener(name, refresh, options);
  addEventListener('storage', noteForeignWrite, options);
  addEventListener('pagehide', setAway(true), options);
  addEventListener('pageshow', setAway(false), options);
  document.addEventListener('freeze', setAway(true), options);
  document.addEventListener('resume', setAway(false), options);
  relay.lifetime.addEventListener('abort', setAway(true));

  tracker.listen(refresh);
  expirePauses(tracker, relay.now);
  ask('resume').then(
    (open) => tracker.resume(open),
    () => tracker.resume([]),
  );
  // After the caller has had the chance to listen.
  queueMicrotask(() =>
    relay.subscribe((message, at) => {
      const signal = validSignal(message);
      if (signal) tracker.take(signal, at);
    }),
  );

  return {
    relay,
    tracker,
    refresh(found) {
      hasButton = found ?? hasButton;
      refresh();
    },
  };
}
