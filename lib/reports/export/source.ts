import type { Run, SessionSummary } from '../../model/timeline';

/** What to export. History can be larger than memory, so runs are read as they are written out. */
export interface Source {
  sessions: SessionSummary[];
  /** When the earliest run began. */
  startedAt: number;
  /** Oldest first. */
  runsOf(session: SessionSummary): AsyncIterable<Run> | Iterable<Run>;
}

/** A file's text, piece by piece. */
export type Pieces = AsyncGenerator<string>;

/** For writing a list: gives nothing when first called, and a comma after that. */
export function commas(): () => string {
  let count = 0;
  return () => (count++ > 0 ? ',' : '');
}
