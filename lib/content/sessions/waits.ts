import { dueAt } from '../../model/fold/endings';
import type { Tracker } from '../../model/fold/tracker';

/** Runs `action` at a time, unless the returned function is called first. */
export type Schedule = (action: () => void, at: number) => () => void;

export const timersOn =
  (now: () => number): Schedule =>
  (action, at) => {
    const timer = setTimeout(action, at - now());
    return () => clearTimeout(timer);
  };

/** Gives up on a run that was waited for when its time has passed. The fold has no timers, so that is done here. */
export function expireWaits(tracker: Tracker, schedule: Schedule): void {
  const cancels = new Map<string | undefined, () => void>();
  tracker.listen(({ state: { id: session, protocol }, run }) => {
    const [local, at] = [run?.ids[0], run && dueAt(run)];
    cancels.get(local)?.();
    cancels.delete(local);
    if (at === undefined) return;
    const giveUp = (): void => tracker.take({ type: 'lost', left: true, replayed: true, session, protocol, local }, at);
    cancels.set(local, schedule(giveUp, at));
  });
}
