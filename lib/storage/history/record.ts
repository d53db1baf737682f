// Writes what tabs report, as it happens, so that a crash shows how far a run got.
import { enter, joinedAt } from '../../model/journal/enter';
import type { Fence } from '../../model/journal/fences';
import type { Signal, Stamped } from '../../model/signal';
import { announceChange } from './changes';
import { sessionKey, write, type JournalRecord, type Writing } from './database';
import { fencesOf } from './fences';
import { latestOpen, readJournal, reopenRun, writeJournal, type Stored } from './journals';
import { deleteRuns } from './runs';
import { allowanceOf, setPooled } from './usage';

/**
 * Past the origin's allowance nothing is added, and nothing is deleted to make room. Returns true if history now has a
 * run without knowing what was open in it.
 */
export async function record(origin: string, tabId: number, signals: Stamped[], isTouched = true): Promise<boolean> {
  const bySession = Map.groupBy(signals, ({ session }) => sessionKey({ origin, id: session }));
  let needsState = false;
  await write(async (tx) => {
    const { isPooled, ...left } = await allowanceOf(tx.objectStore('usage'), origin, isTouched);
    const fences = (await Promise.all([fencesOf(tx), fencesOf(tx, origin)])).flat();
    for (const [key, own] of bySession) {
      if (left.bytes <= 0) await cutOff(tx, key);
      else if ((await tx.objectStore('sessions').count(key)) || left.sessions-- > 0)
        needsState = (await add(tx, origin, tabId, key, own, fences)) || needsState;
    }
    await setPooled(tx, origin, isPooled);
  });
  announceChange([...bySession.keys()]);
  return needsState;
}

async function add(
  tx: Writing,
  origin: string,
  tabId: number,
  session: string,
  signals: Stamped[],
  shared: Fence[],
): Promise<boolean> {
  const [{ stored, settled }, own] = await Promise.all([readNamed(tx, session, signals), fencesOf(tx, session)]);
  const fences = [...shared, ...own];
  const journals = stored.map(({ journal }) => journal);
  const needsState = signals.filter((signal) => enter(journals, signal, { settled, fences })).length > 0;
  for (const [index, journal] of journals.entries())
    if (!journal.isDropped) await writeJournal(tx, origin, journal, stored[index], tabId);
  // Last, since a session that is left with no run is deleted, and its name with it.
  for (const { journal, startedAt } of stored)
    if (journal.isDropped) await deleteRuns(tx, session, startedAt, startedAt);
  return needsState;
}

/** The journals that signals may belong in, oldest first, and the ids among theirs of runs that need nothing more. */
async function readNamed(
  tx: Writing,
  session: string,
  signals: Stamped[],
): Promise<{ stored: Stored[]; settled: Set<string> }> {
  const found = [await latestOpen(tx, session)].filter((each) => each !== undefined);
  for (const at of signals.flatMap((signal) => joinedAt(signal) ?? [])) {
    const earlier = await tx.objectStore('journals').openCursor(IDBKeyRange.bound([session], [session, at]), 'prev');
    if (earlier) found.push(earlier.value);
  }
  const [stored, settled]: [Stored[], Set<string>] = [[], new Set()];
  for (const id of new Set(signals.flatMap(({ local, run }) => [local ?? [], run ?? []].flat()))) {
    const named = await tx.objectStore('journals').index('names').getAll([session, id]);
    found.push(...named);
    const run = named.length === 0 ? await tx.objectStore('runs').index('id').get([session, id]) : undefined;
    if (run?.outcome === 'unknown') stored.push(await reopenRun(tx, run));
    else if (run) settled.add(id);
  }
  for (const each of new Map(found.map((one) => [one.startedAt, one])).values())
    stored.push(await readJournal(tx, each));
  return { stored: stored.sort((a, b) => a.startedAt - b.startedAt), settled };
}

/** What the background can tell of a page's contact with a run. With no `at`, it dates from the run's last activity. */
export interface Amendment {
  source: string;
  signal: Signal & { type: 'lost' | 'activity' };
  at?: number;
}

/** With no `startedAt`, they are about the session's latest run. */
export interface RunAmendments {
  session: string;
  startedAt?: number;
  amendments: Amendment[];
}

/** Writes what no page could report, such as that its tab has gone. Other tabs wait, so it is all one transaction. */
export async function amend(runs: RunAmendments[]): Promise<void> {
  if (runs.length === 0) return;
  const changed: string[] = [];
  await write(async (tx) => {
    for (const { session, startedAt, amendments } of runs) {
      const found = await (startedAt === undefined
        ? latestOpen(tx, session)
        : tx.objectStore('journals').get([session, startedAt]));
      if (found && (await amendJournal(tx, found, amendments))) changed.push(session);
    }
  });
  if (changed.length > 0) announceChange(changed);
}

async function cutOff(tx: Writing, session: string): Promise<void> {
  const open = await latestOpen(tx, session);
  if (open)
    await amendJournal(
      tx,
      open,
      open.sources.map((source) => ({ source, signal: { type: 'lost' } })),
    );
}

async function amendJournal(tx: Writing, found: JournalRecord, amendments: Amendment[]): Promise<boolean> {
  if (amendments.length === 0) return false;
  const stored = await readJournal(tx, found);
  const { journal, signals } = stored;
  for (const { source, signal, at } of amendments) {
    const last = signals.reduce<Stamped | undefined>(
      (latest, each) => (each.source === source && each.seq > (latest?.seq ?? -1) ? each : latest),
      undefined,
    );
    if (!last) continue;
    // It follows the page's latest signal, and takes no number that the page may yet use.
    const seq = (last.seq + Math.floor(last.seq + 1)) / 2;
    const { protocol, session } = last;
    journal.add({
      ...signal,
      protocol,
      session,
      source,
      seq,
      at: Math.max(last.at, at ?? Date.now()),
      replayed: at === undefined,
    });
  }
  const { isChanged } = journal;
  await writeJournal(tx, found.origin, journal, stored);
  return isChanged;
}
