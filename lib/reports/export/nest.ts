import { sessionKey } from '../../storage/history/database';
import type { Run, Session } from '../../model/timeline';

export interface NestedRun {
  session: Session;
  run: Run;
  /** Counts its session's runs from 1. */
  number: number;
  /** For a subagent's run, the latest of its parent's that had begun by then. */
  host?: NestedRun;
}

/** Each session that has no parent among `sessions`, followed by its subagents, each after its parent. */
export function familiesOf(sessions: Session[]): Session[][] {
  const keys = new Set(sessions.map(sessionKey));
  const parentKey = ({ origin, parentId }: Session): string => (parentId ? sessionKey({ origin, id: parentId }) : '');
  const children = Map.groupBy(sessions, parentKey);
  const left = new Set(sessions);
  const families: Session[][] = [];
  // A page can claim that sessions are each other's parents. Then the first stands for the root.
  for (const root of [...sessions.filter((session) => !keys.has(parentKey(session))), ...sessions]) {
    if (!left.delete(root)) continue;
    const family = [root];
    for (const member of family) {
      for (const child of children.get(sessionKey(member)) ?? []) if (left.delete(child)) family.push(child);
    }
    families.push(family);
  }
  return families;
}

/** Every run, each after its host. */
export function nestedRuns(sessions: Session[]): NestedRun[] {
  return familiesOf(sessions).flatMap((family) => {
    const runsOf = new Map<string | undefined, NestedRun[]>();
    return family.flatMap((session) => {
      const hosts = runsOf.get(session.parentId);
      const runs = session.runs.map((run, index) => {
        const host = hosts?.findLast((each) => each.run.startedAt <= run.startedAt);
        return { session, run, number: index + 1, host };
      });
      runsOf.set(session.id, runs);
      return runs;
    });
  });
}
