// The stored journals, from which runs that may still be reported are made. See `lib/model/journal`.
import { Journal } from '../../model/journal/journal';
import { LIMITS } from '../../model/limits';
import type { Stamped } from '../../model/signal';
import type { Unfinished } from '../../model/state';
import { database, sessionKey, under, write, type JournalRecord, type Writing } from './database';
import { writePages } from './pages';
import { deleteRuns, putRun } from './runs';
import { bytesOf, charge } from './usage';

/** How long after its end a run can still be corrected. Later reports of it are known by its id, and ignored. */
const KEPT_MS = 7 * 24 * 3600_000;
const PRUNED_AT_ONCE = 200;

/** A journal as it was read. */
export interface Stored {
  record: JournalRecord;
  signals: Stamped[];
  journal: Journal;
}

export async function readJournal(tx: Writing, record: JournalRecord): Promise<Stored> {
  const pages = await tx.objectStore('signals').getAll(under(record.session, record.startedAt));
  const signals = pages.flatMap((page) => page.signals);
  return { record, signals, journal: new Journal({ id: record.id, ids: record.names.map(([, id]) => id) }, signals) };
}

/** The journal of a session's latest run, if that run may go on. */
export async function latestOpen(tx: Writing, session: string): Promise<JournalRecord | undefined> {
  const last = await tx.objectStore('runs').openKeyCursor(under(session), 'prev');
  const record = last ? await tx.objectStore('journals').get(last.key) : undefined;
  return record?.openIn && record;
}

/** Stores a journal, and the run that it now gives. `tabId` has just reported on it. */
export async function writeJournal(
  tx: Writing,
  origin: string,
  journal: Journal,
  stored?: Stored,
  tabId?: number,
): Promise<void> {
  const { signals, built, id } = journal;
  const {
    run: { spans, ...run },
    open,
    protocol,
    parentId,
    sources,
  } = built;
  const summary = { id: signals[0]!.session, origin, protocol, parentId };
  const session = sessionKey(summary);
  const former = stored?.record.startedAt;
  // A run is stored under its start, so runs that were heard in one burst are kept a millisecond apart.
  let { startedAt } = run;
  while (startedAt !== former && (await tx.objectStore('runs').count([session, startedAt]))) startedAt++;

  const record: JournalRecord = {
    session,
    origin,
    startedAt,
    id,
    names: [...journal.ids].map((name) => [session, name]),
    sources,
    tabs: open ? [...new Set([stored?.record.tabs ?? [], tabId ?? []].flat())] : [],
    openIn: open && [origin, open.activeAt],
    liveIn: run.outcome === 'running' ? origin : undefined,
    endedAt: run.outcome === 'running' || run.outcome === 'unknown' ? undefined : startedAt + run.durationMs,
    bytes: bytesOf(signals),
  };
  await putRun(tx, summary, { ...run, startedAt }, spans, record.bytes);
  await writePages(tx, 'signals', session, startedAt, signals, startedAt === former ? stored!.signals : []);
  await tx.objectStore('journals').put(record);
  if (former !== undefined && former !== startedAt) await deleteRuns(tx, session, former, former);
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
      const {
        run: { model },
        open,
        protocol,
        parentId,
      } = journal.built;
      const run = open?.paused?.outcome ? { resumable: open } : { run: open };
      const state = { id: signals[0]!.session, protocol, parentId, model, ...run };
      if (unfinished.push({ state, keys: signals.map(({ key }) => key!) }) >= LIMITS.sessionsInTab) break;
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
