/**
 * The closed set of facts that may leave a page. No field is for a prompt, an argument, a result or an error
 * text, so nothing downstream needs scrubbing.
 */
export type Signal = Fact & Evidence;

export type ToolOutcome = 'ok' | 'failed' | 'denied' | 'stopped' | 'unknown';
export type RunEnding = 'completed' | 'failed' | 'stopped' | 'unknown';
export type Phase = 'waiting' | 'reasoning' | 'output' | 'compaction';
/** `granted` starts the call's execution, `denied` ends the call, and `answered` does neither. */
export type Decision = 'granted' | 'denied' | 'answered';

export interface Usage {
  /** All the tokens that the model read, `cached` ones included. */
  input?: number;
  output?: number;
  cached?: number;
  /** In US dollars. */
  cost?: number;
}

export type Fact =
  /** The user sent a prompt, which begins a run. */
  | { type: 'prompt' }
  /**
   * A run is under way. `joined` means that its beginning was missed. After a time in which nothing was recorded,
   * `open` lists the calls and questions that are still open.
   */
  | { type: 'start'; joined?: boolean; open?: string[] }
  | { type: 'phase'; phase: Phase }
  /** A back-off began. It lasts until the next `phase`. */
  | { type: 'retry'; attempt?: number }
  /** The model began to write a call. */
  | { type: 'call'; call: string; tool?: string }
  /**
   * A call began to execute. If an `ask` for it follows, it had not, and that time is dropped; it may then begin again
   * `after` that ask. A `tentative` call was only written in full: it starts once the calls made with it are written
   * too. A call that is `awaited` by the model is over, at the latest, when the model writes again. A
   * `title` is the page's free wording for the call, which may hold the user's words. It never leaves the tab.
   */
  | {
      type: 'tool';
      call: string;
      tool?: string;
      title?: string;
      after?: string;
      tentative?: boolean;
      awaited?: boolean;
    }
  /**
   * A call ended. `durationMs` is the harness's own figure. `batched` means that it was reported only when the calls
   * made with it had ended too. `unchecked` means that its wire cannot report a failure.
   */
  | {
      type: 'result';
      call: string;
      outcome: ToolOutcome;
      tool?: string;
      durationMs?: number;
      batched?: boolean;
      unchecked?: boolean;
    }
  /**
   * The agent needs an approval, or the answer to a `question`. A `vague` ask is from a page that knows no more than
   * that. It is the same wait as any other that is open at the time.
   */
  | { type: 'ask'; id: string; call?: string; tool?: string; question?: boolean; vague?: boolean }
  | { type: 'answer'; id: string; decision: Decision }
  | { type: 'end'; outcome: RunEnding }
  /**
   * The run may be over. After `forMs` with no further step, it ended here as `outcome`, or reads as `unknown` if there
   * is none. A later step still takes that back. `attempt` shows a retry that is expected.
   */
  | { type: 'pause'; forMs: number; outcome?: RunEnding; attempt?: number }
  /** What looked like a run was not one. It leaves no history. */
  | { type: 'withdraw' }
  /** This page lost contact. The run reads as `unknown` until it is heard of again. */
  | { type: 'lost' }
  /** Activity that changes no state, such as a tool's growing output. A `keepalive` shows contact, not activity. */
  | { type: 'beat'; keepalive?: boolean }
  /** Counts to add to the run, once for each `id`; or its `total` so far. */
  | ({ type: 'usage'; id?: string; total?: boolean } & Usage)
  /** The session's model, or the session that it is a subagent of. */
  | { type: 'info'; model?: string; parent?: string }
  /** This session is the one on screen. */
  | { type: 'view' };

/** Which run a fact is about, and when it happened. With neither id, it is about the session's open run. */
export interface Evidence {
  /** The harness's id for the run. */
  run?: string;
  /** The page's own id for the run, which it has before the harness gives one. */
  local?: string;
  /** When it happened by the harness's clock, in epoch ms. */
  reportedAt?: number;
  /** It happened this long before it was told. */
  agoMs?: number;
  /** It comes from the harness's history, so its arrival time means nothing. */
  replayed?: boolean;
  /** It was read from the page's DOM, in a run that a decoder began. */
  inferred?: boolean;
}

/** A signal as it leaves the page. */
export type Addressed = Signal & { protocol: string; session: string };

/** What a tab adds to a signal. */
export interface Stamp {
  /** When it arrived, by our clock. */
  at: number;
  /** Names the page load that heard it. `seq` counts that page's signals. */
  source: string;
  seq: number;
  /** Names the fact within its run. Every page that hears the fact gives it the same key. */
  key?: string;
  /** What to add to `reportedAt` for a time on our clock, as far as the page could tell. */
  offset?: number;
  /** The page was frozen or blocked just before, so the fact may be much older than `at`. */
  late?: boolean;
}

export type Stamped = Addressed & Stamp;

/** The protocol of runs that were read from the DOM, not from the network. */
export const INFERRED = 'dom';

const STEPS = new Set(['phase', 'retry', 'call', 'tool', 'result', 'ask', 'answer']);

/** Whether a fact is something that the model, a tool or the user did within a run. */
export const isStep = ({ type }: Fact): boolean => STEPS.has(type);
