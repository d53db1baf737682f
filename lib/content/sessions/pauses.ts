import type { Tracker } from './tracker';

/** Gives up on a paused run when the page has let its time pass. Decoders have no clock, so the timer is here. */
export function expirePauses(tracker: Tracker, now: () => number): void {
  const timers = new Map<string, ReturnType<typeof setTimeout>>();
  tracker.listen(({ state: { id: session, protocol, run } }) => {
    for (const [id, timer] of timers) {
      if (id !== session && tracker.sessions.has(id)) continue;
      clearTimeout(timer);
      timers.delete(id);
    }
    if (!run?.paused || run.lost) return;
    const expire = (): void => tracker.take({ type: 'lost', session, protocol }, now());
    timers.set(session, setTimeout(expire, run.activeAt + run.paused.forMs - now()));
  });
}
