import type { Tracker } from './tracker';

/** Runs `action` at a time, unless the returned function is called first. */
export type Schedule = (action: () => void, at: number) => () => void;

export const timersOn =
  (now: () => number): Schedule =>
  (action, at) => {
    const timer = setTimeout(action, at - now());
    return () => clearTimeout(timer);
  };

/** Gives up on a paused run when its time has passed. Decoders have no timers, so that is done here. */
export function expirePauses(tracker: Tracker, schedule: Schedule): void {
  const cancels = new Map<string, () => void>();
  tracker.listen(({ state: { id: session, protocol, run } }) => {
    cancels.get(session)?.();
    cancels.delete(session);
    if (!run?.paused || run.lost) return;
    const at = run.activeAt + run.paused.forMs;
    cancels.set(
      session,
      schedule(() => tracker.take({ type: 'lost', session, protocol }, at), at),
    );
  });
}
