/**
 * The closed set of facts that may leave a page. No field is for a prompt, an argument, a result or an error
 * text, so nothing downstream needs scrubbing.
 */
export type Fact = Beginning | Step | Ended | Contact | Detail;
export type Signal = Fact & Evidence;

export type ToolOutcome = 'ok' | 'failed' | 'denied' | 'stopped' | 'unknown';
export type RunEnding = 'completed' | 'failed' | 'stopped' | 'unknown';
/**
 * Why a wire says that the model stopped. `aborted` does not say by whom. The run goes on after the last three: its
 * `calls` are to be run, the reply `continues` in another response, or the agent `yields` to work in the background.
 */
export type Ending = RunEnding | 'aborted' | 'calls' | 'continues' | 'yields';
export type Phase = 'waiting' | 'reasoning' | 'output' | 'compaction';
/** `granted` starts the call's execution, `denied` ends the call, and `answered` does neither. */
export type Decision = 'granted' | 'denied' | 'answered';
/**
 * The server `ended` a connection, the page `aborted` it, the network `failed`, or the page's own time limit ran out
 * (`timeout`). `unfollowed` means that the page handed the body to something whose reads cannot be seen.
 */
export type Closing = 'ended' | 'aborted' | 'failed' | 'timeout' | 'unfollowed';

export interface Usage {
  /** All the tokens that the model read, `cached` ones included. */
  input?: number;
  cached?: number;
  /** All the tokens that it wrote, `reasoning` included. */
  output?: number;
  reasoning?: number;
  /** In US dollars. */
  cost?: number;
}

type Beginning =
  /** The user sent a prompt. While a run is open it is pending, unless it has a `reply` of its own. */
  | { type: 'prompt' }
  /** The page sent a request that carries on the latest run: results, an answer, or "continue". */
  | { type: 'resume' }
  /** The server says that a run is under way. `joined` means that this is not its beginning. */
  | { type: 'start'; joined?: boolean }
  /** The open run is also known by this fact's `run`. */
  | { type: 'name' }
  /** A new chat has got its id, so its prompt moves `to` that session. */
  | { type: 'rename'; to: string }
  /** What looked like a run was not one. It leaves no history. */
  | { type: 'withdraw' };

export type CallStage = 'writing' | 'written' | 'held' | 'running';

export interface CallFields {
  /** With no id, calls pair by `tool`, oldest first. */
  call?: string;
  tool?: string;
  /** The page runs it between two requests, or the model's provider within one. Otherwise the harness does. */
  runBy?: 'page' | 'provider';
  /** No result need come. It is then over, at the latest, when the model writes again. */
  resultOptional?: boolean;
}

export interface AskFields {
  call?: string;
  tool?: string;
  /** It asks a question, not for an approval. If this is not said, the tool's name decides. */
  question?: boolean;
  /** The wire knows only that the user is needed. It is the same wait as any other that is open. */
  vague?: boolean;
  /** It holds up every call that is open, or that is heard of before the answer. */
  all?: boolean;
  /** Its decoder did not know it, so its answer may go unheard too. It ends once the agent is seen to go on. */
  guessed?: boolean;
}

export type Step =
  | { type: 'phase'; phase: Phase }
  /** A back-off began. It lasts until the next `phase`. */
  | { type: 'retry'; attempt?: number }
  /** The model began to write a call. */
  | ({ type: 'call' } & CallFields)
  /**
   * A call began to execute, or `all` that were open did. If an `ask` for it follows, it had not. A `tentative` call was
   * only written in full: it starts once the calls made with it are written too. A `paused` one stands still until its
   * next `tool`. A `title` is the page's free wording, which may hold the user's words. It never leaves the tab.
   */
  | ({ type: 'tool'; tentative?: boolean; paused?: boolean; all?: boolean; title?: string } & CallFields)
  /**
   * A call ended. `durationMs` is the harness's own figure. `unchecked` means that its wire cannot report a failure.
   * `bound` says why its time may be too long: results are told as one `batch`, or in the `order` of their calls, or
   * the time `always` may hold more than the call.
   */
  | {
      type: 'result';
      call?: string;
      tool?: string;
      outcome: ToolOutcome;
      durationMs?: number;
      bound?: 'batch' | 'order' | 'always';
      unchecked?: boolean;
    }
  /** The agent waits for the user. With no `call`, a question, or an ask `fromTool`, is the latest running call's. */
  | ({ type: 'ask'; id?: string; fromTool?: boolean } & AskFields)
  /** Ends the ask with this `id`, or else those of this `call`, or else the `vague` one, or else all of them. */
  | { type: 'answer'; id?: string; call?: string; vague?: boolean; guessed?: boolean; decision: Decision };

export type Ended =
  /** The user asked for a stop. */
  | { type: 'stop' }
  /**
   * The model stopped. Any further step takes that back. With `waitMs`, the run has ended so unless it goes on within
   * that time, and `attempt` is the retry that is expected.
   */
  | { type: 'finish'; ending: Ending; waitMs?: number; attempt?: number }
  /** The run's reply has no more. `ending` stands for a finish that was not told. The reply may have `rejoined` it. */
  | { type: 'close'; how: Closing; ending?: Ending; rejoined?: boolean }
  /** The harness says that the run is over. */
  | { type: 'end'; ending: Ending };

type Contact =
  /** Work that changes no state, such as a tool's growing output. */
  | { type: 'activity' }
  /** The server's heartbeat, which shows contact and not work. */
  | { type: 'keepalive' }
  /** The wire said something that its decoder does not know. */
  | { type: 'unknown' }
  /**
   * This page lost contact, or `left` of its own accord. The run reads as `unknown` until it is heard of again. If it
   * goes on `unheard`, the user is told that no alert will come.
   */
  | { type: 'lost'; left?: boolean; unheard?: boolean }
  /** This page is told only of the run's asks and its end. So until the next step, silence is not a wait for the model. */
  | { type: 'summarised' }
  /** Contact is back. Unless the wire says that the run `goesOn`, only an open ask is known to stand. */
  | { type: 'back'; goesOn?: boolean }
  /** Recording was paused from here to the next step, and this `call` ended meanwhile. Only history says this. */
  | { type: 'gap'; call?: string }
  /** What is open now in a run that began `ageMs` ago, for a listener that missed some of it. */
  | {
      type: 'state';
      ageMs: number;
      /** It may have begun earlier than that. */
      joined?: boolean;
      /** The listener may have heard an end, and missed what took it back. */
      reopened?: boolean;
      phase?: Phase;
      calls: ({ id: string; stage?: CallStage; isRunning?: boolean; tentative?: boolean } & CallFields)[];
      asks: ({ id: string; ids: string[] } & AskFields)[];
    };

type Detail =
  /** The counts of one `request`, once for each `id`; or of the `run` or the `session` so far. */
  | ({ type: 'usage'; scope: 'request' | 'run' | 'session'; id?: string } & Usage)
  /** The session's model, or the session that it is a subagent of. */
  | { type: 'info'; model?: string; parent?: string }
  /** This session is the one on screen. */
  | { type: 'view' };

/** Which run a fact is about, and when it happened. With no `run` or `reply`, it is about the session's open run. */
export interface Evidence {
  /** The harness's id for the run. */
  run?: string;
  /** Names the response that told it, if that response carries one run. */
  reply?: string;
  /** When it happened by the harness's clock, in epoch ms. */
  reportedAt?: number;
  /** It happened this long before it was told. */
  agoMs?: number;
  /** It comes from the harness's history, so its arrival time means nothing. The first such fact `rewinds`. */
  replayed?: boolean;
  rewinds?: boolean;
  /** It comes from a picture of the present, which may tell of the same thing again. So its id is never a new use. */
  snapshot?: boolean;
  /** It is about the latest prompt, and not about a run that the harness has taken up. */
  ofPrompt?: boolean;
  /** It was read from the page's DOM. */
  inferred?: boolean;
}

/** A signal as it leaves the page. With no `session`, it is about all the sessions of its protocol. */
export type Addressed = Signal & { protocol: string; session?: string };

/** What a tab adds to a signal. */
export interface Stamp {
  session: string;
  /** When it arrived, by our clock. */
  at: number;
  /** Names the page load that heard it. `seq` counts that page's signals. */
  source: string;
  seq: number;
  /** The tab's own id for the run, which it has before the harness gives one. */
  local?: string;
  /** Names the fact within its run. Every page that hears the fact gives it the same key. */
  key?: string;
  /** What to add to `reportedAt` for a time on our clock, as far as the page could tell. */
  offset?: number;
  /** The page was frozen or blocked just before, so the fact may be much older than `at`. */
  late?: boolean;
  /** `at` was worked out afterwards, so it is no sign that the tab was recording then. */
  backdated?: boolean;
  /** The session that this one is a subagent of. */
  parent?: string;
}

export type Stamped = Addressed & Stamp;

/** The protocol of runs that were read from the DOM, not from the network. */
export const INFERRED = 'dom';
/** The protocol of runs that were read from the common words of a format with no decoder. */
export const COMMON = 'common';
/** The protocol of runs that a page announces itself. */
export const ANNOUNCED = 'announce';

const STEPS = new Set(['phase', 'retry', 'call', 'tool', 'result', 'ask', 'answer']);

/** Whether a fact is something that the model, a tool or the user did within a run. */
export const isStep = <T extends Fact>(fact: T): fact is T & Step => STEPS.has(fact.type);

/** Whether a signal shows, live, what a run does. A prompt, a start or a wait says only that there is one. */
export const showsWork = (signal: Signal): boolean =>
  !signal.replayed && isStep(signal) && !(signal.type === 'phase' && signal.phase === 'waiting');

/** When a signal's fact happened, by our clock. Its arrival is the latest that it can have been. */
export function timeOf({ at, reportedAt, offset = 0 }: Stamped): number {
  return reportedAt === undefined ? at : Math.min(at, reportedAt + offset);
}
