import { keyOf } from '../../model/identity';
import { keptSessionId } from '../../model/names';
import type { Signal, Stamped } from '../../model/signal';
import type { OpenRun } from '../../model/state';
import type { Span } from '../../model/timeline';
import type { Database, SessionRecord, Upgrading } from './database';

/** Step `n` takes the database from version `n` to the next. A released step never changes: add one. */
export const MIGRATIONS: ((db: Database, tx: Upgrading) => void | Promise<void>)[] = [
  (db) => {
    const sessions = db.createObjectStore('sessions', { keyPath: 'key' });
    sessions.createIndex('updatedAt', 'updatedAt');
    sessions.createIndex('origin', ['origin', 'updatedAt']);
    sessions.createIndex('parent', ['origin', 'parentId']);
    db.createObjectStore('runs', { keyPath: ['session', 'startedAt'] }).createIndex('startedAt', 'startedAt');
    db.createObjectStore('spans', { keyPath: ['session', 'startedAt', 'page'] });
    db.createObjectStore(STATES, { keyPath: 'key' });
    db.createObjectStore('usage', { keyPath: 'origin' });
  },
  async (db, tx) => {
    tx.objectStore('runs').createIndex('id', ['session', 'id']);
    const journals = db.createObjectStore('journals', { keyPath: ['session', 'startedAt'] });
    journals.createIndex('names', 'names', { multiEntry: true });
    for (const name of ['openIn', 'liveIn', 'endedAt'] as const) journals.createIndex(name, name);
    db.createObjectStore('signals', { keyPath: ['session', 'startedAt', 'page'] });
    db.createObjectStore('undo', { autoIncrement: true });

    for (const session of await tx.objectStore('sessions').getAll()) await hashSecretId(tx, session);
    for (const state of (await tx.objectStore(STATES).getAll()) as unknown as StateRecord[])
      await replaceState(tx, state);
    db.deleteObjectStore(STATES);
  },
];

/** Version 1 kept a state for each session where version 2 has a journal for each run. */
const STATES = 'states' as 'usage';

interface StateRecord {
  origin: string;
  state: { id: string; protocol: string; model?: string; parentId?: string; run?: OpenRun };
}

/** Version 1 stored a home-made agent's session under an id that may be a credential. */
async function hashSecretId(tx: Upgrading, session: SessionRecord): Promise<void> {
  const id = keptSessionId(session.protocol, session.id);
  if (id === session.id) return;
  const key = `${session.origin} ${id}`;
  await tx.objectStore('sessions').delete(session.key);
  await tx.objectStore('sessions').put({ ...session, id, key });
  for (const name of ['runs', 'spans'] as const) {
    const range = IDBKeyRange.bound([session.key], [session.key, []]);
    for (const record of await tx.objectStore(name).getAll(range))
      await tx.objectStore(name).put({ ...record, session: key });
    await tx.objectStore(name).delete(range);
  }
}

/** Gives a run that was open a journal, so that it can go on. */
async function replaceState(tx: Upgrading, { origin, state }: StateRecord): Promise<void> {
  const usage = tx.objectStore('usage');
  const own = await usage.get(origin);
  for (const counted of [own, own?.isPooled && (await usage.get('*'))]) {
    if (counted) await usage.put({ ...counted, bytes: counted.bytes - JSON.stringify(state).length });
  }

  const { protocol, run: open } = state;
  const id = keptSessionId(protocol, state.id);
  const session = `${origin} ${id}`;
  const run = open && (await tx.objectStore('runs').get([session, open.startedAt]));
  if (!open || !run) return;
  const { startedAt } = run;
  const pages = await tx.objectStore('spans').getAll(IDBKeyRange.bound([session, startedAt], [session, startedAt, []]));
  const facts: [number, Signal][] = [
    [0, run.joined ? { type: 'start', joined: true } : { type: 'prompt' }],
    [0, { type: 'info', model: run.model, parent: state.parentId }],
    [0, { type: 'usage', input: run.inputTokens, output: run.outputTokens }],
    ...pages.flatMap(({ spans }) => spans).flatMap((span, index) => factsOf(span, `${index}`)),
    ...run.openSpans.flatMap((span, index) =>
      factsOf(span, open.asks.find(({ call }) => call === span.callId)?.id ?? `open ${index}`).slice(0, 1),
    ),
    [run.durationMs, { type: open.lost ? 'lost' : 'beat' }],
  ];
  const source = 'version-1';
  const signals = facts
    .sort(([a], [b]) => a - b)
    .map(([ms, fact], seq): Stamped => ({
      ...fact,
      protocol,
      session: id,
      at: startedAt + ms,
      source,
      seq,
      key: keyOf(fact) ?? `${source} ${seq}`,
    }));
  for (let page = 0; page * 100 < signals.length; page++) {
    await tx
      .objectStore('signals')
      .put({ session, startedAt, page, signals: signals.slice(page * 100, (page + 1) * 100) });
  }
  await tx.objectStore('journals').put({
    session,
    origin,
    startedAt,
    id: open.id,
    names: [[session, open.id ?? source]],
    sources: open.lost ? [] : [source],
    tabs: [],
    openIn: [origin, open.activeAt],
    liveIn: open.lost ? undefined : origin,
    bytes: 0,
  });
}

/** The facts that give a span, each with its time in the run. `id` serves where the span has none. */
function factsOf(
  { kind, startMs = 0, durationMs, tool, callId, outcome = 'unknown', attempt, batched }: Span,
  id: string,
): [number, Signal][] {
  const [endMs, call] = [startMs + durationMs, callId ?? id];
  switch (kind) {
    case 'tool':
      return [
        [startMs, { type: 'tool', call, tool }],
        [endMs, { type: 'result', call, outcome, batched }],
      ];
    case 'approval':
      return [
        [startMs, { type: 'ask', id, call: callId, tool }],
        [endMs, { type: 'answer', id, decision: 'answered' }],
      ];
    case 'call':
      return [[startMs, { type: 'call', call, tool }]];
    case 'retry':
      return [[startMs, { type: 'retry', attempt }]];
    default:
      return [[startMs, { type: 'phase', phase: kind }]];
  }
}
