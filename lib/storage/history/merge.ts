// Adds the sessions of an imported file to history.
import { compact } from '../../model/spans';
import type { Run, RunSummary, Session } from '../../model/timeline';
import { announceChange } from './changes';
import { sessionKey, under, write, type Writing } from './database';
import { latestOpen } from './journals';
import { deleteRuns, putRun } from './runs';

/** Counts of runs. */
export interface Merged {
  added: number;
  /** History had only their beginning. */
  updated: number;
  known: number;
}

/**
 * One transaction, so a failure changes nothing. A run is known by its origin, its session and its start. The limits
 * on what a page may record do not apply: the user asked for all of this.
 */
export async function mergeSessions(sessions: Session[]): Promise<Merged> {
  const merged = { added: 0, updated: 0, known: 0 };
  await write(async (tx) => {
    for (const session of sessions) await mergeSession(tx, session, merged);
  });
  announceChange();
  return merged;
}

async function mergeSession(tx: Writing, { runs, ...summary }: Session, merged: Merged): Promise<void> {
  const key = sessionKey(summary);
  const [before, open, storedRuns] = await Promise.all([
    tx.objectStore('sessions').get(key),
    latestOpen(tx, key),
    tx.objectStore('runs').getAll(under(key)),
  ]);
  const storedAt = new Map(storedRuns.map((run) => [run.startedAt, run]));

  for (const { spans, ...run } of runs.map(ended)) {
    const { startedAt } = run;
    const stored = storedAt.get(startedAt);
    // A run that this browser is still recording, or may resume, is left to it.
    const isKept = stored && (open?.startedAt === startedAt || !goesFurther(run, stored));
    merged[isKept ? 'known' : stored ? 'updated' : 'added']++;
    if (isKept) continue;
    if (stored) await deleteRuns(tx, key, startedAt, startedAt);
    await putRun(tx, summary, run, spans);
  }

  const after = await tx.objectStore('sessions').get(key);
  if (!after) return;
  // What history says of a session outranks the file, which fills the gaps.
  const { protocol, parentId, name, title } = { ...summary, ...before };
  const isTitleImported = before?.title === undefined ? title !== undefined || undefined : before.isTitleImported;
  await tx.objectStore('sessions').put(compact({ ...after, protocol, parentId, name, title, isTitleImported }));
}

/** Nothing here will hear the rest of a run that was going when it was exported. */
function ended(run: Run): Run {
  const spans = run.spans.map(({ open, ...span }) =>
    open && span.kind === 'tool' ? { outcome: 'unknown' as const, ...span } : span,
  );
  return { ...run, outcome: run.outcome === 'running' ? 'unknown' : run.outcome, spans };
}

function goesFurther(run: RunSummary, stored: RunSummary): boolean {
  return stored.outcome === 'unknown' && (run.outcome !== 'unknown' || run.durationMs > stored.durationMs);
}
