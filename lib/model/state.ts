import type { RunEnding } from './signal';
import type { RunSummary } from './timeline';

/**
 * All that the reducer remembers of a session. Finished spans are handed out, not kept, so its size and the cost of a
 * signal do not grow with a session's length.
 */
export interface SessionState {
  id: string;
  protocol: string;
  parentId?: string;
  model?: string;
  run?: OpenRun;
  /** The latest run that ended, and whether we learnt that from history. */
  last?: RunSummary & { replayed?: boolean };
  /** Ids of recent prompts and runs. */
  known: string[];
  /** The latest time on the harness's clock. History from before it was seen already. */
  reportedAt?: number;
  /** The latest signal that was applied. */
  applied?: { source: string; seq: number };
}

export interface OpenRun {
  id?: string;
  startedAt: number;
  /** The latest activity. */
  activeAt: number;
  /** The latest end of a span. A reported duration can reach a little past `activeAt`. */
  reachedAt: number;
  /** When the model's current unbroken wait began. */
  waitingSince: number;
  /** When the latest approval or question ended. */
  answeredAt?: number;
  /** The least delay seen from the harness's clock to ours, which places its times on our clock. */
  skew?: number;
  phase?: OpenPhase;
  calls: OpenCall[];
  asks: OpenAsk[];
  /** How many calls have ended. */
  endedCalls: number;
  /** Recent calls, questions and token counts that are settled. */
  settled: string[];
  keepalive?: { at: number; everyMs?: number };
  lost?: boolean;
  /** The latest fact was this `pause`. */
  paused?: { forMs: number; outcome?: RunEnding; attempt?: number };
  joined?: boolean;
  inputTokens?: number;
  outputTokens?: number;
}

/** A moment on our clock, and on the harness's if it said. `unseen` moments are only a lower bound. */
export interface Moment {
  at: number;
  reportedAt?: number;
  unseen?: boolean;
}

export interface OpenPhase {
  kind: 'waiting' | 'reasoning' | 'retry' | 'call' | 'output';
  since: number;
  tool?: string;
  attempt?: number;
}

export interface OpenCall {
  id: string;
  tool: string;
  /** Set while it executes. */
  start?: Moment;
}

export interface OpenAsk {
  id: string;
  call?: string;
  tool?: string;
  /** It asks a question, not for an approval. */
  question?: boolean;
  start: Moment;
}

export function isWait(kind: string | undefined): boolean {
  return kind === 'waiting' || kind === 'reasoning' || kind === 'retry';
}
