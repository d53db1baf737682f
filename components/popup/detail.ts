import { inOrder, runAt, type Run } from '../../lib/model/timeline';
import type { SubagentRun } from '../../lib/model/waits';
import type { RunRecord, SessionRecord } from '../../lib/storage/history/database';
import { readRunsBetween, readSubagents } from '../../lib/storage/history/read';

export interface RunDetail {
  run: Run;
  /** The runs of the subagents that began during it. */
  delegated: (SubagentRun & { session: string; name?: string })[];
}

export async function readDetail(session: SessionRecord, record: RunRecord): Promise<RunDetail | undefined> {
  const from = record.startedAt;
  const to = record.outcome === 'running' ? Infinity : from + record.durationMs;
  const [[run], subagents] = await Promise.all([readRunsBetween(session.key, from, from), readSubagents(session)]);
  const reading = subagents
    .filter(({ startedAt, updatedAt }) => startedAt <= to && updatedAt >= from)
    .map(async ({ key, id, parentId, name }) =>
      (await readRunsBetween(key, from, to)).map((run) => ({ session: key, id, parentId, name, run })),
    );
  const delegated = (await Promise.all(reading)).flat().sort((a, b) => a.run.startedAt - b.run.startedAt);
  // Calls that began together keep their places when one of them ends.
  const byCall = run?.spans.toSorted(({ callId: a = '' }, { callId: b = '' }) => Number(a > b) - Number(a < b));
  return run && { run: { ...run, spans: inOrder(byCall!) }, delegated };
}

export function detailAt({ run, delegated }: RunDetail, now: number): RunDetail {
  return { run: runAt(run, now), delegated: delegated.map((each) => ({ ...each, run: runAt(each.run, now) })) };
}
