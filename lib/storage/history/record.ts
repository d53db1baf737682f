// Writes what tabs report, as it happens, so that a crash shows how far a run got.
import { enter, type Journal } from '../../model/journal/journal';
import type { Signal, Stamped } from '../../model/signal';
import { announceChange } from './changes';
import { sessionKey, write, type JournalRecord, type Writing } from './database';
import { latestOpen, readJournal, writeJournal, type Stored } from './journals';
import { deleteRuns } from './runs';
import { allowanceOf, setPooled } from './usage';

/** Past the origin's allowance nothing is added, and nothing is deleted to make room. */
export async function record(origin: string, tabId: number, signals: Stamped[], isTouched = true): Promise<void> {
  const bySession = Map.groupBy(signals, ({ session }) => sessionKey({ origin, id: session }));
  await write(async (tx) => {
    const { isPooled, ...left } = await allowanceOf(tx.objectStore('usage'), origin, isTouched);
    for (const [key, own] of bySession) {
      if (left.bytes <= 0) await cutOff(tx, key);
      else if ((await tx.objectStore('sessions').count(key)) || left.sessions-- > 0)
        await add(tx, origin, tabId, key, own);
    }
    await setPooled(tx, origin, isPooled);
  });
  announceChange([...bySession.keys()]);
}

async function add(tx: Writing, origin: string, tabId: number, session: string, signals: Stamped[]): Promise<void> {
  const ids = new Set(signals.flatMap(({ local, run }) => [local ?? [], run ?? []].flat()));
  const found = [await latestOpen(tx, session)].filter((each) => each !== undefined);
  const settled = new Set<string>();
  for (const id of ids) {
    const named = await tx.objectStore('journals').index('names').getAll([session, id]);
    found.push(...named);
    if (named.length === 0 && (await tx.objectStore('runs').index('id').count([session, id]))) settled.add(id);
  }
  const records = [...new Map(found.map((each) => [each.startedAt, each])).values()].sort(
    (a, b) => a.startedAt - b.startedAt,
  );
  const stored = new Map<Journal, Stored>();
  for (const each of await Promise.all(records.map((one) => readJournal(tx, one)))) stored.set(each.journal, each);

  const journals = [...stored.keys()];
  for (const signal of signals) enter(journals, signal, settled);
  for (const journal of journals) {
    if (journal.isChanged && !journal.isDropped) await writeJournal(tx, origin, journal, stored.get(journal), tabId);
  }
  // Last, since a session that is left with no run is deleted, and its name with it.
  for (const [
    { isDropped },
    {
      record: { startedAt },
    },
  ] of stored)
    if (isDropped) await deleteRuns(tx, session, startedAt, startedAt);
}

/** What the background can tell of a page's contact with a run. With no `at`, it dates from the run's last activity. */
export interface Amendment {
  source: string;
  signal: Signal & { type: 'lost' | 'beat' };
  at?: number;
}

/** Writes what no page could report, such as that its tab has gone. With no `startedAt`, it is about the latest run. */
export async function amend(session: string, startedAt: number | undefined, amendments: Amendment[]): Promise<void> {
  const isChanged = await write(async (tx) => {
    const found = await (startedAt === undefined
      ? latestOpen(tx, session)
      : tx.objectStore('journals').get([session, startedAt]));
    return found !== undefined && amendJournal(tx, found, amendments);
  });
  if (isChanged) announceChange([session]);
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
  if (journal.isChanged) await writeJournal(tx, found.origin, journal, stored);
  return journal.isChanged;
}
