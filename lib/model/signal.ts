/**
 * The closed set of facts that a decoder may state. No field has room for a prompt, an argument, a result or an error
 * text, so nothing downstream needs scrubbing.
 */
export type Signal = Fact & Evidence;

export type ToolOutcome = 'ok' | 'failed' | 'denied' | 'stopped' | 'unknown';
export type RunEnding = 'completed' | 'failed' | 'stopped' | 'unknown';

export type Fact =
  /**
   * The user sent a prompt `agoMs` ago. It begins a run, and ends an open one as `unknown` unless it is `queued`
   * behind it. A prompt whose `id` was seen before changes nothing.
   */
  | { type: 'prompt'; id?: string; agoMs?: number; queued?: boolean }
  /**
   * The harness says that a run is under way. It names the open run, or begins one if none is open or `run` is new.
   * `joined` means that its true beginning was missed. A `backdated` run began at `reportedAt`, and the harness's
   * clock is read as ours: for a wire that says only "since when".
   */
  | { type: 'start'; joined?: boolean; backdated?: boolean }
  /** What the model is doing. Send one for every delta: repeats collapse into a slow heartbeat. */
  | { type: 'phase'; phase: 'waiting' | 'reasoning' | 'output' }
  /** A back-off began. It lasts until the next `phase`. */
  | { type: 'retry'; attempt?: number }
  /** The model began to write a call. Only this lets a finished call's id be used again. */
  | { type: 'call'; call: string; tool: string }
  /** A call began to execute. If an `ask` for it follows, it had not, and that time is dropped. */
  | { type: 'tool'; call: string; tool?: string }
  /**
   * A call ended. `durationMs` is the harness's own figure. `batched` means that it was reported only when the calls
   * made with it had ended too, so its own time is not known.
   */
  | { type: 'result'; call: string; outcome: ToolOutcome; tool?: string; durationMs?: number; batched?: boolean }
  /** The agent needs an approval or an answer. */
  | { type: 'ask'; id: string; call?: string; tool?: string }
  /** `granted` starts the call's execution, `denied` ends the call, and `answered` does neither. */
  | { type: 'answer'; id: string; decision: 'granted' | 'denied' | 'answered' }
  /** The run ended. `completed` with an `ask` still open is only a pause. */
  | { type: 'end'; outcome: RunEnding }
  /**
   * No request is open, and the run goes on only if the page makes another: with a tool's result, or as a retry, which
   * then dates from here. After `forMs` with no other fact, the run ended here as `outcome`. With no `outcome` it reads
   * as `unknown` and shows as idle, until a late fact resumes it. `attempt` shows a retry that is expected.
   */
  | { type: 'pause'; forMs: number; outcome?: RunEnding; attempt?: number }
  /** What looked like a run was not one. It leaves no history. */
  | { type: 'withdraw' }
  /** Contact was lost. The run reads as `unknown` until any other fact resumes it. */
  | { type: 'lost' }
  /** Activity that changes no state, such as a tool's growing output. A `keepalive` shows contact, not activity. */
  | { type: 'beat'; keepalive?: boolean }
  /** Tokens to add to the run, once for each `id`; or its `total` so far. */
  | { type: 'usage'; id?: string; input?: number; output?: number; total?: boolean }
  /** The session's model, or the session that it is a subagent of. */
  | { type: 'info'; model?: string; parent?: string }
  /** This session is the one on screen. */
  | { type: 'view' };

export interface Evidence {
  /** The harness's id for the run. A fact about any run but the open one is ignored. */
  run?: string;
  /** When it happened by the harness's clock, in epoch ms. */
  reportedAt?: number;
  /**
   * It comes from history, so its arrival time means nothing. Leave out the `start` of a run that history shows to
   * be over: its facts then complete a run that we saw begin, and never bring back one that we did not.
   */
  replayed?: boolean;
}

/** A signal as it leaves the page. */
export type Addressed = Signal & { protocol: string; session: string };

/** A signal as the reducer takes it. `source` names one page load, and `seq` counts its signals. */
export type Stamped = Addressed & { at: number; source: string; seq: number };

/** The protocol of runs that were read from the DOM, not from the network. */
export const INFERRED = 'dom';
