import { database, type SessionRecord } from '../../storage/history/database';
import { readRuns } from '../../storage/history/read';
import { factOf, type RunFact } from './facts';
import type { Filter } from './figures';

const SESSIONS_AT_ONCE = 50;

/** Differs whenever a session's runs or closed spans do. */
function stampOf({ startedAt, updatedAt, runs, bytes, outcome }: SessionRecord): string {
  return [startedAt, updatedAt, runs, bytes, outcome].join();
}

/** Gives a reader of the sessions between two dates, which reads a session's spans again only if it has changed. */
export function factReader(): (dates: Pick<Filter, 'from' | 'to'>) => Promise<RunFact[]> {
  const known = new Map<string, { stamp: string; facts: RunFact[] }>();

  async function learn(session: SessionRecord): Promise<void> {
    const facts = (await readRuns(session.key)).map((run) => factOf(session.origin, run));
    known.set(session.key, { stamp: stampOf(session), facts });
  }

  return async ({ from = -Infinity, to = Infinity }) => {
    const all = await (await database()).getAll('sessions');
    const sessions = all.filter(({ startedAt, updatedAt }) => updatedAt >= from && startedAt < to);
    const changed = sessions.filter((session) => known.get(session.key)?.stamp !== stampOf(session));
    while (changed.length > 0) await Promise.all(changed.splice(0, SESSIONS_AT_ONCE).map(learn));
    return sessions.flatMap(({ key }) => known.get(key)!.facts);
  };
}
