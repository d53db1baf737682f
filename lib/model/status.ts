import { familyOf } from './family';
import { isWait, type RunState, type SessionState } from './state';
import type { SpanKind } from './timeline';

export type State = SpanKind | 'disconnected' | 'idle';

/** What a session is doing. It holds times, not durations, so it changes only when a signal arrives. */
export interface Status {
  state: State;
  /** Where the state's clock counts from. For the three waits, that is the start of the heat. */
  since?: number;
  tool?: string;
  /** How many more tools run beside `tool`. */
  more?: number;
  attempt?: number;
  /** The id of the approval or question that is open, and which of the two it is. */
  ask?: { id: string; question?: boolean };
  /** The latest activity. */
  activeAt?: number;
  /** When contact counts as lost, if the server's regular keepalives have not come by then. */
  lostAt?: number;
  /** It is `disconnected` only because the browser has frozen or discarded its tab. */
  isAsleep?: boolean;
  /** It shows as idle only because the page has stopped listening to its run. */
  isUnheard?: boolean;
}

/** The silence after which a label says "no activity". */
export const QUIET_MS = 45_000;
const LEAST_KEEPALIVE_GAP_MS = 30_000;

/** The status of a session. Subagents at any depth among `others` lend it their activity and their questions. */
export function statusOf(session: SessionState | undefined, others: Iterable<SessionState> = []): Status {
  if (!session) return { state: 'idle' };
  const runs = familyOf(session, [...others])
    .slice(1)
    .flatMap(({ run }) => (run && !run.lost ? [run] : []));
  const asking = [session.run, ...runs].find((run) => run && !run.lost && run.asks.length > 0);
  const run = asking ?? session.run;
  if (!run) return { state: 'idle' };
  if (run.lost && run.isUnheard) return { state: 'idle', isUnheard: true };
  if (run.lost) return { state: run.wait ? 'idle' : 'disconnected' };
  const activeAt = Math.max(run.activeAt, ...runs.map((other) => other.activeAt));
  const { at = 0, everyMs } = run.keepalive ?? {};
  const lostAt = everyMs ? Math.max(at, activeAt) + Math.max(LEAST_KEEPALIVE_GAP_MS, 3 * everyMs) : undefined;
  return { ...doing(run), activeAt, lostAt };
}

/** A status as it reads at `now`. */
export function statusAt(status: Status, now: number): Status {
  return now >= (status.lostAt ?? Infinity) ? { state: 'disconnected' } : status;
}

/** How long an agent that should be working has been silent, once that is long enough to mention. */
export function quietFor({ state, activeAt }: Status, now: number): number | undefined {
  const quietMs = now - (activeAt ?? now);
  return state !== 'approval' && quietMs >= QUIET_MS ? quietMs : undefined;
}

function doing(run: RunState): Status {
  const [ask] = run.asks;
  if (ask)
    return { state: 'approval', tool: ask.tool, since: ask.start.at, ask: { id: ask.id, question: ask.question } };
  const [call, ...rest] = run.calls.filter(({ start }) => start);
  if (call) return { state: 'tool', tool: call.tool, since: call.start?.at, more: rest.length };
  if (run.wait?.attempt) return { state: 'retry', since: run.waitingSince, attempt: run.wait.attempt };
  const { kind = 'waiting', since, tool, attempt } = run.phase ?? {};
  return { state: kind, since: isWait(kind) ? run.waitingSince : since, tool, attempt };
}
