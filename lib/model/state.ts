import type { Phase, RunEnding, Usage } from './signal';
import type { RunSummary } from './timeline';

/** What a tab keeps of a session. Finished spans are not kept, so its size does not grow with the session's length. */
export interface SessionState {
  id: string;
  protocol: string;
  parentId?: string;
  model?: string;
  run?: OpenRun;
  /** The latest run that ended, and whether we learnt that from history. */
  last?: RunSummary & { replayed?: boolean };
  /** The latest run, if its ending may still be taken back. */
  resumable?: OpenRun;
}

/** A session whose run a tab left open, with the keys of the facts that history has of that run. */
export interface Unfinished {
  state: SessionState;
  keys: string[];
}

export interface OpenRun {
  /** The harness's id for it. */
  id?: string;
  /** Every id that it has been called by, the pages' own included. */
  ids: string[];
  startedAt: number;
  /** The latest activity. */
  activeAt: number;
  /** When the model's current unbroken wait began. */
  waitingSince: number;
  phase?: OpenPhase;
  calls: OpenCall[];
  asks: OpenAsk[];
  /** How many calls have ended. */
  endedCalls: number;
  /** The sum of its steps' counts, and the harness's own total. Either may have missed some steps. */
  usage: Usage;
  usageTotal?: Usage;
  keepalive?: { at: number; everyMs?: number };
  lost?: boolean;
  /** When contact was lost, if no step has been heard since. */
  lostAt?: number;
  /** The latest `pause`, if no step has been heard since. */
  paused?: { forMs: number; outcome?: RunEnding; attempt?: number };
  joined?: boolean;
  rough?: boolean;
  inferred?: boolean;
}

/** A moment on our clock. Its `timing` says how it is known; without one, it is only a bound. */
export interface Moment {
  at: number;
  timing?: 'reported' | 'observed';
}

export interface OpenPhase {
  kind: Phase | 'retry' | 'call';
  since: number;
  tool?: string;
  attempt?: number;
}

export interface OpenCall {
  id: string;
  tool: string;
  /** Set while it executes. */
  start?: Moment;
  /** See the `tool` signal. */
  tentative?: boolean;
  awaited?: boolean;
  /** It seemed to run `from` one moment `to` another, when the model wrote again. A result may yet show that it went on. */
  seemed?: { from: Moment; to: number };
}

export interface OpenAsk {
  id: string;
  call?: string;
  tool?: string;
  /** It asks a question, not for an approval. */
  question?: boolean;
  vague?: boolean;
  start: Moment;
}

export function isWait(kind: string | undefined): boolean {
  return kind === 'waiting' || kind === 'reasoning' || kind === 'retry';
}

export function newRun(at: number, joined?: boolean): OpenRun {
  const times = { startedAt: at, activeAt: at, waitingSince: at };
  return {
    ...times,
    ids: [],
    phase: { kind: 'waiting', since: at },
    calls: [],
    asks: [],
    endedCalls: 0,
    usage: {},
    joined,
  };
}
