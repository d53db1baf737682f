// The stored journals, from which runs that may still be reported are made. See `lib/model/journal`.
import { signalsOf } from '../../model/journal/from-run';
import { Journal } from '../../model/journal/journal';
import { LIMITS } from '../../model/limits';
import type { Stamped } from '../../model/signal';
import type { Unfinished } from '../../model/state';
import type { Span } from '../../model/timeline';
import { database, sessionKey, under, write, type JournalRecord, type RunRecord, type Writing } from './database';
import { readSpans, writePages } from './pages';
import { deleteRuns, putRun } from './runs';
import { charge } from './usage';

/** How long after its end a run can still be corrected. Later reports of it are known by its id, and ignored. */
const KEPT_MS = 7 * 24 * 3600_000;
const PRUNED_AT_ONCE = 200;

/** Folding a journal from its stored facts costs more the longer its run is, so the latest few are kept in memory. */
const MOST_CACHED = 32;
const cache = new Map<number, Stored>();

/** A journal, and what is stored of it. */
export interface Stored {
  journal: Journal;
  startedAt: number;
  record?: JournalRecord;
  signals: Stamped[];
  closedSpans?: Span[];
}

/** The journal is the caller's to change. It is kept in memory again only by `writeJournal`. */
export async function readJournal(tx: Writing, record: JournalRecord): Promise<Stored> {
  const { session, startedAt, revision } = record;
  const cached = cache.get(revision);
  if (cached && cache.delete(revision)) return { ...cached, record };
  const signals = (await tx.objectStore('signals').getAll(under(session, startedAt))).flatMap((page) => page.signals);
  const journal = new Journal({ ...record, ids: record.names.map(([, id]) => id) }, signals);
  return { journal, startedAt, record, signals: [...journal.signals] };
}

/** A journal for a stored run that has none, and whose end was not seen. */
export async function reopenRun(tx: Writing, { session, startedAt, ...run }: RunRecord): Promise<Stored> {
  const [summary, spans] = await Promise.all([
    tx.objectStore('sessions').get(session),
    readSpans(tx, session, startedAt),
  ]);
  const names = { id: run.id, ids: [run.id!], parentId: summary!.parentId };
  return { journal: new Journal(names, signalsOf(summary!, { ...run, startedAt, spans })), startedAt, signals: [] };
}

/** The journal of a session's latest run, if that run may go on. */
export async function latestOpen(tx: Writing, session: string): Promise<JournalRecord | undefined> {
  const last = await tx.objectStore('runs').openKeyCursor(under(session), 'prev');
  const record = last ? await tx.objectStore('journals').get(last.key) : undefined;
  return record?.openIn && record;
}

/** Stores a journal if it has changed, and the run that it now gives. `tabId` has just reported on it. */
export async function writeJournal(
  tx: Writing,
  origin: string,
  journal: Journal,
  stored?: Stored,
  tabId?: number,
): Promise<void> {
  if (!journal.isChanged) return stored && remember(stored);
  const { built, id, parentId } = journal;
  const { run, spans, state } = built;
  const signals = [...journal.signals];
  const summary = { id: signals[0]!.session, origin, protocol: signals[0]!.protocol, parentId };
  const session = sessionKey(summary);
  const former = stored?.startedAt;
  // A run is stored under its start, so runs that were heard in one burst are kept a millisecond apart.
  let { startedAt } = run;
  while (startedAt !== former && (await tx.objectStore('runs').count([session, startedAt]))) startedAt++;
  const inPlace = startedAt === former ? stored : undefined;

  const journalBytes = await writePages(tx, 'signals', session, startedAt, signals, inPlace?.signals ?? []);
  const closedBefore = inPlace?.closedSpans;
  const closedSpans = await putRun(tx, summary, { ...run, startedAt }, spans, { closedBefore, journalBytes });
  const record: JournalRecord = {
    session,
    origin,
    startedAt,
    id,
    parentId,
    revision: Math.random(),
    names: state.ids.map((name) => [session, name]),
    sources: run.outcome === 'running' ? state.sources : [],
    tabs: state.end ? [] : [...new Set([stored?.record?.tabs ?? [], tabId ?? []].flat())],
    openIn: state.end ? undefined : [origin, state.activeAt],
    liveIn: run.outcome === 'running' ? origin : undefined,
    endedAt: run.outcome === 'running' || run.outcome === 'unknown' ? undefined : startedAt + run.durationMs,
    bytes: (inPlace?.record?.bytes ?? 0) + journalBytes,
  };
  await tx.objectStore('journals').put(record);
  if (former !== undefined && !inPlace) await deleteRuns(tx, session, former, former);
  journal.isChanged = false;
  remember({ journal, startedAt, record, signals, closedSpans });
}

function remember(stored: Stored): void {
  if (stored.record) cache.set(stored.record.revision, stored);
  if (cache.size > MOST_CACHED) cache.delete(cache.keys().next().value!);
}

/** The journal of every run that reads as `running`. */
export async function liveJournals(): Promise<JournalRecord[]> {
  return (await database()).getAllFromIndex('journals', 'liveIn');
}

/** The runs of an origin that a tab reported and that may go on, the most recently active first. */
export function unfinishedIn(origin: string, tabId: number): Promise<Unfinished[]> {
  return write(async (tx) => {
    const unfinished: Unfinished[] = [];
    for await (const { value } of tx.objectStore('journals').index('openIn').iterate(under(origin), 'prev')) {
      if (!value.tabs.includes(tabId) || (await latestOpen(tx, value.session))?.startedAt !== value.startedAt) continue;
      const { signals, journal } = await readJournal(tx, value);
      const [{ session: id, protocol }] = signals as [Stamped];
      const keys = signals.map(({ key }) => key!);
      const count = unfinished.push({ id, protocol, parentId: value.parentId, run: journal.built.state, keys });
      if (count >= LIMITS.sessionsInTab) break;
    }
    return unfinished;
  });
}

/** After a restart, a browser may give the old tabs' ids to other tabs. */
export function forgetTabs(): Promise<void> {
  return write(async (tx) => {
    for await (const cursor of tx.objectStore('journals').index('openIn')) {
      if (cursor.value.tabs.length > 0) await cursor.update({ ...cursor.value, tabs: [] });
    }
  });
}

/** Deletes the journals of runs that ended long ago. The runs stay. */
export function pruneJournals(now = Date.now()): Promise<void> {
  return write(async (tx) => {
    const [journals, runs, sessions] = [tx.objectStore('journals'), tx.objectStore('runs'), tx.objectStore('sessions')];
    const old = await journals.index('endedAt').getAll(IDBKeyRange.upperBound(now - KEPT_MS), PRUNED_AT_ONCE);
    for (const { session: key, origin, startedAt, bytes } of old) {
      const [run, session] = await Promise.all([runs.get([key, startedAt]), sessions.get(key)]);
      await Promise.all([
        journals.delete([key, startedAt]),
        tx.objectStore('signals').delete(under(key, startedAt)),
        runs.put({ ...run!, bytes: run!.bytes - bytes }),
        sessions.put({ ...session!, bytes: session!.bytes - bytes }),
        charge(tx, origin, 0, -bytes),
      ]);
    }
  });
}
