import type { Run } from '../../lib/model/timeline';
import type { Member } from '../../lib/reports/stats/read';
import type { SessionRecord } from '../../lib/storage/history/database';
import { readRuns, readSession, readSubagents } from '../../lib/storage/history/read';

/**
 * Gives a reader of a session, first, and its subagents. It reads only the runs that can have changed, and gives the
 * same list again if none has.
 */
export function familyReader(key: string): () => Promise<Member[]> {
  let family: Member[] = [];

  async function reread(session: SessionRecord): Promise<Member> {
    const before = family.find((member) => member.session.key === session.key);
    const isSame = session.outcome !== 'running' && JSON.stringify(session) === JSON.stringify(before?.session);
    return isSame ? before! : { session, runs: await rereadRuns(session, before?.runs) };
  }

  return async () => {
    const root = await readSession(key);
    const next = await Promise.all((root ? [root, ...(await readSubagents(root))] : []).map(reread));
    if (next.length !== family.length || next.some((member, index) => member !== family[index])) family = next;
    return family;
  };
}

async function rereadRuns(session: SessionRecord, before: Run[] = []): Promise<Run[]> {
  const added = session.runs - before.length;
  // Any other change, such as a tab that reports an old run late, can be to any run.
  const isGrowing = added > 0 || (added === 0 && before.at(-1)?.outcome === 'running');
  if (isGrowing && before[0]?.startedAt === session.startedAt) {
    const latest = await readRuns(session.key, added + 1);
    if (latest[0]?.startedAt === before.at(-1)!.startedAt) return [...before.slice(0, -1), ...latest];
  }
  return readRuns(session.key);
}
