// Summaries of history for the options page.
import type { SessionRecord } from './database';
import { listSessions, readRuns } from './read';

const RECENT = { sessions: 40, runs: 10 };

export interface Holding {
  /** Not counting subagents. */
  sessions: number;
  runs: number;
  bytes: number;
}

export function holdingOf(records: SessionRecord[]): Holding {
  const sum = (field: 'runs' | 'bytes'): number => records.reduce((total, record) => total + record[field], 0);
  return { sessions: records.filter(({ parentId }) => !parentId).length, runs: sum('runs'), bytes: sum('bytes') };
}

/** The names of the tools in recent runs, the most called first. */
export async function recentTools(): Promise<string[]> {
  const sessions = await listSessions({ limit: RECENT.sessions });
  const runs = await Promise.all(sessions.map(({ key }) => readRuns(key, RECENT.runs)));
  const calls = runs.flat().flatMap(({ spans }) => spans.filter(({ kind, tool }) => kind === 'tool' && tool));
  return [...Map.groupBy(calls, ({ tool }) => tool!)].sort(([, a], [, b]) => b.length - a.length).map(([tool]) => tool);
}
