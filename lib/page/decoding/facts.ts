// The words that a decoder speaks. Each gives plain data, which the decoder returns. `lib/model/signal.ts` says what each
// fact means, and `lib/model/fold` what it does to a run.
import type { CallFields, Decision, Evidence, Fact, Signal, ToolOutcome, Usage } from '../../model/signal';
import { endingOf } from './endings';

/** One or more facts, in any nesting of arrays and generators. A falsy value says nothing. */
export type Facts = Told | Iterable<Facts> | undefined | null | false | 0 | void;

/** What a decoder may return beside the facts that leave the page. */
export type Told =
  | Signal
  | { type: 'about'; subject: Subject; facts: Facts }
  | { type: 'text'; delta: unknown }
  | { type: 'returned'; call?: string; result: Result }
  | { type: 'unread'; name: string }
  | { type: 'role'; role: Role; session?: string }
  | { type: 'claim' | 'release' | 'catchUp' };

/** A `reply` carries one run, from its request or `rejoined`. A `feed` outlives runs. The `other` kind does neither. */
export type Role = 'reply' | 'rejoined' | 'feed' | 'other';

export interface Subject extends Evidence {
  session?: string;
}

type Of<Type> = Omit<Extract<Fact, { type: Type }>, 'type'>;

// The connection. After a role that names a session, facts are that session's unless they say otherwise.

/** This response carries the session's run, so its status, its abort and its end are the run's too. */
export const reply = (session: string): Told => ({ type: 'role', role: 'reply', session });
/** As `reply`, for a response that takes up a run which is under way. */
export const rejoin = (session: string): Told => ({ type: 'role', role: 'rejoined', session });
/** This connection tells of a session's runs, or of every session's. When it closes, contact is lost. */
export const feed = (session?: string): Told => ({ type: 'role', role: 'feed', session });
/** This connection speaks of a session and carries no run. If it sends a prompt, its failure is that prompt's. */
export const speaksOf = (session: string): Told => ({ type: 'role', role: 'other', session });
/** Takes the connection from all other decoders, as any other fact does too. One that nobody claims is let go. */
export const CLAIM: Told = { type: 'claim' };
/** Stops listening. Do it early: once nobody listens, the connection costs nothing. */
export const RELEASE: Told = { type: 'release' };
/** What comes next on this connection, in one burst with no mark at its end, is the run so far. */
export const CATCH_UP: Told = { type: 'catchUp' };

/** Says which session or run some facts are about, when they happened, or that they are history. The innermost wins. */
export const about = (subject: Subject, ...facts: Facts[]): Told => ({ type: 'about', subject, facts });
/** The harness's time for some facts, in epoch ms, if it gives one. */
export const at = (reportedAt: number | undefined, ...facts: Facts[]): Told =>
  about({ reportedAt: reportedAt || undefined }, facts);

// Beginning

export const PROMPT: Told = { type: 'prompt' };
export const RESUME: Told = { type: 'resume' };
export const START: Told = { type: 'start' };
/** A run is under way, and this is not its beginning. */
export const JOIN: Told = { type: 'start', joined: true };
export const WITHDRAW: Told = { type: 'withdraw' };
export const name = (run: string | undefined): Facts => !!run && { type: 'name', run };
export const rename = (to: string): Told => ({ type: 'rename', to });

// The model

export const WAITING: Told = { type: 'phase', phase: 'waiting' };
export const REASONING: Told = { type: 'phase', phase: 'reasoning' };
export const OUTPUT: Told = { type: 'phase', phase: 'output' };
export const COMPACTION: Told = { type: 'phase', phase: 'compaction' };
/** A piece of the reply's text, which may be reasoning between tags. It does not leave the page. */
export const text = (delta: unknown): Told => ({ type: 'text', delta });
export const retry = (attempt?: number): Told => ({ type: 'retry', attempt });

// Calls

type Call = Omit<CallFields, 'call' | 'tool'>;

/** The model began to write a call. */
export const writing = (call?: string, tool?: string, more?: Call): Told => ({ type: 'call', call, tool, ...more });
/** The model has written all of a call, on a wire that does not say when execution starts. */
export const written = (call?: string, tool?: string, more?: Call): Told =>
  running(call, tool, { ...more, tentative: true });
export const running = (call?: string, tool?: string, more?: Of<'tool'>): Told => ({
  type: 'tool',
  call,
  tool,
  ...more,
});
/** Every call that is being written, or is held with no ask open, now executes. */
export const RUN_ALL: Told = { type: 'tool', all: true };

export interface Result extends Pick<Of<'result'>, 'tool' | 'durationMs' | 'bound'> {
  /** The wire's own mark. Leave it out if this wire has none. */
  failed?: boolean;
  /** What the tool returned, to look for an error in. It does not leave the page. */
  output?: unknown;
  /** For a call that neither succeeded nor failed. */
  outcome?: ToolOutcome;
}

export const result = (call: string | undefined, result: Result = {}): Told => ({ type: 'returned', call, result });

// The user

export const ask = (id?: string, more?: Of<'ask'>): Told => ({ type: 'ask', id, ...more });
export const answer = (id: string | undefined, decision: Decision, more?: Partial<Of<'answer'>>): Told => ({
  type: 'answer',
  id,
  decision,
  ...more,
});
export const STOP: Told = { type: 'stop' };

// Ending. Each takes the wire's own word for why.

export const finish = (word: unknown, more?: Partial<Of<'finish'>>): Told => ({
  type: 'finish',
  ending: endingOf(word),
  ...more,
});
/** The reply says that it has no more. `word` stands for the finish, if it gave none. */
export const close = (word?: unknown): Told => ({
  type: 'close',
  how: 'ended',
  ending: word === undefined ? word : endingOf(word),
});
export const end = (word?: unknown): Told => ({ type: 'end', ending: endingOf(word) });
/** The harness refused the latest prompt. */
export const REFUSED: Told = { type: 'end', ending: 'failed', ofPrompt: true };

// Contact. With no session, these are about all that the connection tells of.

export const ACTIVITY: Told = { type: 'activity' };
export const KEEPALIVE: Told = { type: 'keepalive' };
export const LOST: Told = { type: 'lost' };
/** The page has stopped listening to a run that goes on, and the user is told so. */
export const LEFT: Told = { type: 'lost', left: true, unheard: true };
/** As `LEFT`, where the user misses no alert by it. */
export const SET_ASIDE: Told = { type: 'lost', left: true };
/** The run is off screen, and its steps are not told. */
export const SUMMARISED: Told = { type: 'summarised' };
export const BACK: Told = { type: 'back' };
export const GOES_ON: Told = { type: 'back', goesOn: true };
/** An event, or a part of one, that the decoder does not know. That is how a new release of a harness shows. */
export const unknown = (name: unknown): Told => ({ type: 'unread', name: String(name) });

// Details

export const VIEW: Told = { type: 'view' };
export const model = (model: unknown): Facts => typeof model === 'string' && !!model && { type: 'info', model };
export const parent = (parent: string | undefined): Facts => !!parent && { type: 'info', parent };

export interface Counts extends Usage {
  id?: string;
  /** Tokens that were written to the cache, where `input` may leave them out. */
  cacheWrite?: number;
  /** The wire's own sum of all tokens. */
  total?: number;
}

/**
 * Give the counts as the wire has them. Whether `input` holds the cache, and `output` the reasoning, is seen from the
 * `total`, or else from a part that is larger than its whole. Add them yourself where the wire is known to keep them apart.
 */
export function usage(scope: Of<'usage'>['scope'], { id, cacheWrite, total, ...counts }: Counts): Facts {
  const { input, output, cached, reasoning, cost } = counts;
  if ((input ?? output ?? cost) == null) return undefined;
  const [cache, thought] = [(cached ?? 0) + (cacheWrite ?? 0), reasoning ?? 0];
  const spare = (total ?? 0) - (input ?? 0) - (output ?? 0);
  const isApart = (part: number, whole: number): boolean =>
    part > whole || (spare > 0 && (spare === part || spare === cache + thought));
  if (input != null && isApart(cache, input)) counts.input = input + cache;
  if (output != null && isApart(thought, output)) counts.output = output + thought;
  return { type: 'usage', scope, id, ...counts };
}
