// Summaries of history for the options page.
import { countRuns, familiesOf, type RunCount } from '../../model/family';
import type { SessionRecord } from './database';
import { listSessions, readRuns } from './read';
import { expiredRuns } from './retention';

const RECENT = { sessions: 40, runs: 10 };

export interface Holding {
  /** Not counting subagents. */
  sessions: number;
  runs: RunCount;
  bytes: number;
}

export function holdingOf(records: SessionRecord[]): Holding {
  return {
    sessions: familiesOf(records).length,
    runs: countRuns(records, ({ runs }) => runs),
    bytes: records.reduce((sum, { bytes }) => sum + bytes, 0),
  };
}

/** How many runs would go if history were kept for `days`. */
export async function countExpired(days: number, now: number): Promise<RunCount> {
  const expired = Map.groupBy(await expiredRuns(days, now), ({ session }) => session);
  return countRuns(await listSessions(), ({ key }) => expired.get(key)?.length ?? 0);
}

/** The names of the tools in recent runs, the most called first. */
export async function recentTools(): Promise<string[]> {
  const sessions = await listSessions({ limit: RECENT.sessions });
  const runs = await Promise.all(sessions.map(({ key }) => readRuns(key, RECENT.runs)));
  const calls = runs.flat().flatMap(({ spans }) => spans.filter(({ kind, tool }) => kind === 'tool' && tool));
  return [...Map.groupBy(calls, ({ tool }) => tool!)].sort(([, a], [, b]) => b.length - a.length).map(([tool]) => tool);
}
