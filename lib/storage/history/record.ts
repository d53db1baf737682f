import { reduce } from '../../model/reduce';
import type { Signal, Stamped } from '../../model/signal';
import { openRunOf } from '../../model/spans';
import type { SessionState } from '../../model/state';
import type { SessionSummary, Span } from '../../model/timeline';
import { announceChange } from './changes';
import { sessionKey, write, type StateRecord, type Writing } from './database';
import { deleteRuns, putRun } from './runs';
import { allowanceOf, bytesOf, charge, setPooled } from './usage';

/** Ends a run at its last activity, since what follows is not recorded. */
export const CUT_OFF = { type: 'end', outcome: 'unknown', replayed: true } satisfies Signal;

/**
 * Writes what signals from one `frame` do to its origin's history, as they happen, so a crash shows how far a run got.
 * Past the origin's allowance nothing is added, and nothing is deleted to make room.
 */
export async function record(origin: string, frame: string, signals: Stamped[], isTouched = true): Promise<void> {
  const bySession = Map.groupBy(signals, ({ session }) => session);
  await write(async (tx) => {
    const { isPooled, ...left } = await allowanceOf(tx.objectStore('usage'), origin, isTouched);
    for (const [id, own] of bySession) {
      const stored = await tx.objectStore('states').get(sessionKey({ origin, id }));
      if (left.bytes <= 0) await (stored && apply(tx, stored, undefined, [stampFor(stored.state, CUT_OFF)]));
      else if (stored || left.sessions-- > 0) await apply(tx, stored ?? unseen(origin, id), frame, own);
    }
    await setPooled(tx, origin, isPooled);
  });
  announceChange([...bySession.keys()].map((id) => sessionKey({ origin, id })));
}

/** Writes a fact about a session that no frame could tell, such as that its tab has gone. */
export async function amend(key: string, signal: Signal, at?: number): Promise<void> {
  await write(async (tx) => {
    const stored = await tx.objectStore('states').get(key);
    if (stored) await apply(tx, stored, undefined, [stampFor(stored.state, signal, at)]);
  });
  announceChange([key]);
}

type Before = Omit<StateRecord, 'state'> & { state?: SessionState };

function unseen(origin: string, id: string): Before {
  return { key: sessionKey({ origin, id }), origin };
}

function stampFor({ id, protocol }: SessionState, signal: Signal, at = Date.now()): Stamped {
  return { ...signal, protocol, session: id, at, source: '', seq: 0 };
}

async function apply(tx: Writing, before: Before, frame: string | undefined, signals: Stamped[]): Promise<void> {
  const { key, origin } = before;
  const summaryOf = ({ id, protocol, parentId }: SessionState): SessionSummary => ({ id, origin, protocol, parentId });
  let { state, teller, isOwned } = before;
  let closed: Span[] = [];

  for (const signal of signals) {
    // Tabs on one server all hear the same run. The first to speak of it tells all of it, unless another begins its own.
    const isAnothers = frame !== undefined && isOwned && teller !== frame && isLive(state);
    if (isAnothers && (signal.type !== 'prompt' || signal.queued)) continue;
    const step = reduce(state, signal);
    if (step.state.applied === state?.applied) continue;
    // A frame may send its signals again after an amendment, and they must still be known for repeats.
    state = frame === undefined ? { ...step.state, applied: state?.applied } : step.state;
    [teller, isOwned] = [frame ?? teller, frame !== undefined];
    closed.push(...step.spans);
    if (step.ended) await putRun(tx, summaryOf(state), step.ended, closed);
    if (step.withdrawn !== undefined) await deleteRuns(tx, key, step.withdrawn, step.withdrawn);
    if (step.ended || step.withdrawn !== undefined) closed = [];
  }
  if (!state || state === before.state) return;

  const open = openRunOf(state);
  if (open) {
    const { spans, ...run } = open;
    await putRun(tx, summaryOf(state), run, closed, spans);
  }
  // A session that was only looked at leaves nothing behind.
  const isKept = open !== undefined || (await tx.objectStore('sessions').count(key)) > 0;
  await charge(tx, origin, 0, (isKept ? bytesOf(state) : 0) - bytesOf(before.state));
  if (!isKept) return tx.objectStore('states').delete(key);
  const openIn: StateRecord['openIn'] = state.run && [origin, state.run.activeAt];
  const liveIn = isLive(state) ? origin : undefined;
  await tx.objectStore('states').put({ key, origin, state, teller, isOwned, openIn, liveIn });
}

function isLive(state: SessionState | undefined): boolean {
  return state?.run !== undefined && !state.run.lost;
}
