import { familiesOf } from '../../model/family';
import type { Run, SessionSummary, Span } from '../../model/timeline';
import type { Source } from './source';

/** What identifies a run, and the runs that it is inside. */
export interface Place {
  session: SessionSummary;
  startedAt: number;
  /** For a subagent's run, the latest of its parent's that had begun by then. */
  host?: Place;
}

export interface NestedRun extends Place {
  run: Run;
  /** Counts its session's runs from 1. */
  number: number;
}

/** A span's kind in a file that people read, where a question is not an approval. */
export function kindOf({ kind, question }: Span): string {
  return question ? 'question' : kind;
}

/** Every run, each after its host. */
export async function* nestedRuns({ sessions, runsOf }: Source): AsyncGenerator<NestedRun> {
  for (const family of familiesOf(sessions)) {
    const placesOf = new Map<string | undefined, Place[]>();
    for (const session of family) {
      const [hosts, places] = [placesOf.get(session.parentId), [] as Place[]];
      for await (const run of runsOf(session)) {
        const { startedAt } = run;
        const place = { session, startedAt, host: hosts?.findLast((each) => each.startedAt <= startedAt) };
        yield { ...place, run, number: places.push(place) };
      }
      placesOf.set(session.id, places);
    }
  }
}
