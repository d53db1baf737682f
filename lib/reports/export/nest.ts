import { familiesOf } from '../../model/family';
import type { Run, Session, Span } from '../../model/timeline';

export interface NestedRun {
  session: Session;
  run: Run;
  /** Counts its session's runs from 1. */
  number: number;
  /** For a subagent's run, the latest of its parent's that had begun by then. */
  host?: NestedRun;
}

/** A span's kind in a file that people read, where a question is not an approval. */
export function kindOf({ kind, question }: Span): string {
  return question ? 'question' : kind;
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
