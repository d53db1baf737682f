import { reduce } from '../run/reduce';
import type { Stamped } from '../run/signal';
import { openRunOf } from '../run/spans';
import type { SessionState } from '../run/state';
import type { SessionSummary, Span } from '../run/timeline';
import { announceChange } from './changes';
import { database, sessionKey, write, type StateRecord, type Writing } from './database';
import { deleteRuns, putRun } from './runs';

/** Writes what signals from one `frame` do to its origin's history, as they happen, so a crash shows how far a run got. */
export async function record(origin: string, frame: string | undefined, signals: Stamped[]): Promise<void> {
  const bySession = Map.groupBy(signals, ({ session }) => session);
  await write(async (tx) => {
    for (const [id, own] of bySession) await recordSession(tx, origin, id, frame, own);
  });
  announceChange([...bySession.keys()].map((id) => sessionKey({ origin, id })));
}

async function recordSession(
  tx: Writing,
  origin: string,
  id: string,
  frame: string | undefined,
  signals: Stamped[],
): Promise<void> {
  const key = sessionKey({ origin, id });
  const stored = await tx.objectStore('states').get(key);
  const summaryOf = ({ protocol, parentId }: SessionState): SessionSummary => ({ id, origin, protocol, parentId });
  let { state, owner } = stored ?? {};
  let closed: Span[] = [];

  for (const signal of signals) {
    // Tabs on one server all hear the same run. The first to speak of it tells all of it, unless another begins its own.
    const isOwned = frame !== undefined && owner !== undefined && owner !== frame && isLive(state);
    if (isOwned && (signal.type !== 'prompt' || signal.queued)) continue;
    const step = reduce(state, signal);
    if (step.state.applied === state?.applied) continue;
    state = step.state;
    owner = frame;
    closed.push(...step.spans);
    if (step.ended) await putRun(tx, summaryOf(state), step.ended, closed);
    if (step.withdrawn !== undefined) await deleteRuns(tx, key, step.withdrawn, step.withdrawn);
    if (step.ended || step.withdrawn !== undefined) closed = [];
  }
  if (!state || (state === stored?.state && owner === stored.owner)) return;

  const open = openRunOf(state);
  if (open) {
    const { spans, ...run } = open;
    await putRun(tx, summaryOf(state), run, closed, spans);
  }
  // A session that was only looked at leaves nothing behind.
  if (!open && !(await tx.objectStore('sessions').count(key))) return tx.objectStore('states').delete(key);
  const [openIn, liveIn] = [open && origin, isLive(state) ? origin : undefined];
  await tx.objectStore('states').put({ key, origin, state, owner, openIn, liveIn });
}

function isLive(state: SessionState | undefined): boolean {
  return state?.run !== undefined && !state.run.lost;
}

/** The sessions of an origin whose run has not been seen to end. */
export async function openStates(origin: string, count: number): Promise<SessionState[]> {
  return (await (await database()).getAllFromIndex('states', 'openIn', origin, count)).map(({ state }) => state);
}

/** Every session whose run reads as `running`. */
export async function liveStates(): Promise<StateRecord[]> {
  return (await database()).getAllFromIndex('states', 'liveIn');
}

/** Lets the next frame that speaks of a session tell its run. */
export function disown(key: string): Promise<void> {
  return write(async (tx) => {
    const stored = await tx.objectStore('states').get(key);
    if (stored) await tx.objectStore('states').put({ ...stored, owner: undefined });
  });
}
