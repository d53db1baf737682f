// History holds a run as of its latest signal. While a tab is in contact with it, it has really lasted until now.
import { familiesOf } from '../model/family';
import { isGoing, type Presence } from '../model/presence';
import { runAt, type Run } from '../model/timeline';
import { sessionKey } from '../storage/history/database';

/** The keys of the sessions that a tab sees at work, with their parents and subagents. */
export function goingKeys(presences: Presence[], now: number): string[] {
  return presences.flatMap(({ origin, sessions }) =>
    familiesOf(sessions)
      .filter((family) => family.some((session) => isGoing(session, now)))
      .flatMap((family) => family.map(({ id }) => sessionKey({ origin, id }))),
  );
}

/** Gives a function that turns a session's stored run into the run as it stands at `now`. */
export function runsAt(presences: Presence[], now: number): (session: { origin: string; id: string }, run: Run) => Run {
  const going = new Set(goingKeys(presences, now));
  return (session, run) => (going.has(sessionKey(session)) ? runAt(run, now) : run);
}
