// Adds the sessions of an imported file to history. The limits on what a page may record do not apply: the user asked
// for all of this.
import type { RunCount } from '../../model/family';
import { compact } from '../../model/spans';
import type { Run, RunSummary, Session } from '../../model/timeline';
import { announceChange } from './changes';
import { sessionKey, under, write, type Change, type RunRecord, type SessionRecord, type Writing } from './database';
import { writePages } from './pages';
import { ownBytes, removeRuns, runRecordOf, sumOfBytes } from './runs';
import { copyOfRun, IMPORT_LOCK, undoChanges } from './undo';
import { bytesOf, charge } from './usage';

export interface Merged {
  added: RunCount;
  /** Of these, history had only a part. */
  updated: RunCount;
  known: RunCount;
  /** Sessions of history that got a name, a title or a parent from the file. */
  labelled: number;
}

export const isChanged = ({ added, updated, labelled }: Merged): boolean =>
  added.own + added.bySubagents + updated.own + updated.bySubagents + labelled > 0;

/** An import failed, and so did taking it back. The background tries that again when it next starts. */
export class NotUndone extends Error {}

type Merge = (sessions: Session[]) => Promise<void>;

/**
 * Runs one import. Each call of `merge` is a short transaction, so recording goes on between them. If `work` fails, all
 * that it merged is taken back. `subagents` has the keys of those among the sessions.
 */
export function merging(
  work: (merge: Merge) => Promise<void>,
  signal?: AbortSignal,
  subagents = new Set<string>(),
): Promise<Merged> {
  return navigator.locks.request(IMPORT_LOCK, { signal }, async () => {
    const none = { own: 0, bySubagents: 0 };
    const merged = { added: { ...none }, updated: { ...none }, known: none, labelled: 0 };
    let storing = Promise.resolve();
    try {
      await undoChanges();
      // The next sessions are parsed while these are stored.
      await work(async (sessions) => {
        await storing;
        storing = write((tx) => mergeAll(tx, sessions, merged, subagents));
        storing.catch(() => {});
      });
      await storing;
      signal?.throwIfAborted();
      await write((tx) => tx.objectStore('undo').clear());
      return merged;
    } catch (error) {
      await undoChanges().catch((cause: unknown) => {
        throw isChanged(merged) ? new NotUndone('', { cause }) : error;
      });
      throw error;
    } finally {
      announceChange();
    }
  });
}

async function mergeAll(tx: Writing, sessions: Session[], merged: Merged, subagents: Set<string>): Promise<void> {
  const results = await Promise.all(sessions.map((session) => mergeSession(tx, session, merged, subagents)));
  const changes = results.filter((change) => change !== undefined);
  for (const [origin, own] of Map.groupBy(changes, ({ after }) => after.origin)) {
    const bytes = own.reduce((sum, { before, after }) => sum + after.bytes - (before?.bytes ?? 0), 0);
    await charge(tx, origin, own.filter(({ before }) => !before).length, bytes);
  }
  if (changes.length > 0) await tx.objectStore('undo').add(changes);
}

async function mergeSession(
  tx: Writing,
  { runs, ...summary }: Session,
  merged: Merged,
  subagents: Set<string>,
): Promise<Change | undefined> {
  const key = sessionKey(summary);
  const before = await tx.objectStore('sessions').get(key);
  const sorted = runs.map(ended).sort((a, b) => a.startedAt - b.startedAt);
  const { taken, replaced } = before ? await choose(tx, key, sorted) : { taken: sorted, replaced: [] };
  const whose = subagents.has(key) ? 'bySubagents' : 'own';
  merged.known[whose] += runs.length - taken.length;
  merged.updated[whose] += replaced.length;
  merged.added[whose] += taken.length - replaced.length;

  // What history says of a session outranks the file, which fills the gaps.
  const labels = { ...summary, ...before };
  const isLabelled = before !== undefined && Object.keys(labels).length > Object.keys(before).length;
  if (isLabelled) merged.labelled++;
  if (taken.length === 0 && !isLabelled) return undefined;

  const copies = [];
  for (const { by, stored } of replaced) {
    copies.push({ by, records: await copyOfRun(tx, stored) });
    await removeRuns(tx, key, stored.startedAt, stored.startedAt);
  }
  const records = taken.map(({ spans, ...run }) => {
    const record = runRecordOf(key, run, spans);
    return { ...record, bytes: ownBytes(record) + bytesOf(spans) };
  });
  const last = taken.at(-1);
  const later = before && last && IDBKeyRange.bound([key, last.startedAt], [key, []]);
  const isLatest = last !== undefined && !(later && (await tx.objectStore('runs').getKey(later)));
  const endedAt = last ? last.startedAt + last.durationMs : 0;
  const after: SessionRecord = compact({
    ...labels,
    key,
    isTitleImported: before?.title === undefined ? summary.title !== undefined || undefined : before.isTitleImported,
    model: (isLatest ? taken.findLast(({ model }) => model)?.model : undefined) ?? before?.model,
    outcome: isLatest ? last.outcome : before!.outcome,
    startedAt: Math.min(taken[0]?.startedAt ?? Infinity, before?.startedAt ?? Infinity),
    updatedAt: Math.max(endedAt, before?.updatedAt ?? 0),
    runs: (before?.runs ?? 0) + taken.length - replaced.length,
    bytes: (before?.bytes ?? 0) + sumOfBytes(records) - sumOfBytes(replaced.map(({ stored }) => stored)),
  });
  await Promise.all([
    ...records.map((record) => tx.objectStore('runs').put(record)),
    ...taken.map(({ startedAt, spans }) => writePages(tx, 'spans', key, startedAt, spans, [])),
    tx.objectStore('sessions').put(after),
  ]);
  return { before, after, written: records.map(({ startedAt, bytes }) => [startedAt, bytes]), replaced: copies };
}

interface Choice {
  taken: Run[];
  /** The stored runs that give way, each to the taken one that starts at `by`. */
  replaced: { stored: RunRecord; by: number }[];
}

/** A run is known by the harness's id for it, since two browsers time it differently, or else by its start. */
async function choose(tx: Writing, key: string, sorted: Run[]): Promise<Choice> {
  const choice: Choice = { taken: [], replaced: [] };
  if (sorted.length === 0) return choice;
  const store = tx.objectStore('runs');
  const [near, withId, latest] = await Promise.all([
    store.getAll(IDBKeyRange.bound([key, sorted[0]!.startedAt], [key, sorted.at(-1)!.startedAt])),
    Promise.all(sorted.map(({ id }) => (id === undefined ? undefined : store.index('id').get([key, id])))),
    tx.objectStore('journals').openCursor(under(key), 'prev'),
  ]);
  const storedAt = new Map(near.map((run) => [run.startedAt, run]));
  const resumableAt = latest?.value.openIn && latest.value.startedAt;

  for (const [index, run] of sorted.entries()) {
    const sameStart = storedAt.get(run.startedAt);
    const stored = withId[index] ?? sameStart;
    if (stored) {
      const isInTheWay = sameStart !== undefined && sameStart.startedAt !== stored.startedAt;
      // If a tab came back to the run, only an id could tell that the file had finished it.
      const mayResume = stored.startedAt === resumableAt && (!withId[index] || run.outcome === 'unknown');
      const isReplaced = choice.replaced.some((each) => each.stored.startedAt === stored.startedAt);
      if (isInTheWay || mayResume || isReplaced || !isFuller(run, stored)) continue;
      choice.replaced.push({ stored, by: run.startedAt });
    }
    choice.taken.push(run);
  }
  return choice;
}

/** Nothing here will hear the rest of a run that was going when it was exported. */
function ended(run: Run): Run {
  const spans = run.spans.map((span) => {
    if (span.open === undefined) return span;
    const { open, ...rest } = span;
    return open && rest.kind === 'tool' ? { outcome: 'unknown' as const, ...rest } : rest;
  });
  return { ...run, outcome: run.outcome === 'running' ? 'unknown' : run.outcome, spans };
}

/** Whether a file's copy of a run saw more of it than history's did: first its end, and then its beginning. */
function isFuller(run: RunSummary, stored: RunSummary): boolean {
  if (stored.outcome === 'running') return false;
  if (stored.outcome === 'unknown') return run.outcome !== 'unknown' || run.durationMs > stored.durationMs;
  return run.outcome !== 'unknown' && stored.joined === true && !run.joined;
}
