import { familiesOf } from '../../model/family';
import { runAt, type Run } from '../../model/timeline';
import { database, type SessionRecord } from '../../storage/history/database';
import { readRuns } from '../../storage/history/read';

/** A stored session with its runs. */
export interface Member {
  session: SessionRecord;
  runs: Run[];
}

interface Query {
  from?: number;
  to?: number;
  /** The running runs of the sessions with these keys are read as they stand at `now`. */
  going?: string[];
  now?: number;
}

const FAMILIES_AT_ONCE = 50;

/**
 * Gives a reader of what `derive` makes of each session, with its subagents, that was active between two times. It reads
 * their spans again only if they have changed.
 */
export function cachedReader<T>(derive: (family: Member[]) => T): (query: Query) => Promise<T[]> {
  const cache = new Map<string, { stamp: string; value: T }>();

  return async ({ from = -Infinity, to = Infinity, going = [], now = 0 }) => {
    async function valueOf(family: SessionRecord[]): Promise<T> {
      const { key } = family[0]!;
      const until = family.some((session) => going.includes(session.key)) ? now : 0;
      const stamp = JSON.stringify([family, until]);
      if (cache.get(key)?.stamp !== stamp) {
        const reading = family.map(async (session) => ({
          session,
          runs: (await readRuns(session.key)).map((run) => (until ? runAt(run, until) : run)),
        }));
        cache.set(key, { stamp, value: derive(await Promise.all(reading)) });
      }
      return cache.get(key)!.value;
    }

    const isActive = ({ key, startedAt, updatedAt }: SessionRecord): boolean =>
      (updatedAt >= from || going.includes(key)) && startedAt < to;
    const families = familiesOf(await (await database()).getAll('sessions')).filter((family) => family.some(isActive));
    const values: T[] = [];
    while (families.length > 0) values.push(...(await Promise.all(families.splice(0, FAMILIES_AT_ONCE).map(valueOf))));
    return values;
  };
}
