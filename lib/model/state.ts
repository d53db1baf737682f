import type { AskFields, CallFields, CallStage, Ending, Phase, RunEnding, Usage } from './signal';
import type { RunSummary } from './timeline';

/** What a tab shows of a session. Finished spans are not kept, so its size does not grow with the session's length. */
export interface SessionState {
  id: string;
  protocol: string;
  parentId?: string;
  model?: string;
  /** Its open run. Of several, the one that needs the user, or else the latest. */
  run?: RunState;
  /** The latest run that ended, and whether we learnt that from history. */
  last?: RunSummary & { replayed?: boolean };
}

/** A run that a tab left open, with the keys of the facts that history has of it. */
export interface Unfinished extends Pick<SessionState, 'id' | 'protocol' | 'parentId'> {
  run: RunState;
  keys: string[];
}

/** Where a run stands after the facts so far. */
export interface RunState {
  /** The harness's id for it. */
  id?: string;
  /** Every id that it has been called by. The first is a tab's own. */
  ids: string[];
  model?: string;
  startedAt: number;
  /** The latest activity, and the latest that the harness gave a time for. */
  activeAt: number;
  reportedAt?: number;
  /** When the model's current unbroken wait began. */
  waitingSince: number;
  phase?: OpenPhase;
  calls: OpenCall[];
  asks: OpenAsk[];
  /** How many calls have ended. */
  endedCalls: number;
  /** The sum of its requests' counts, and the harness's own total. Either may have missed some. */
  usage: Usage;
  usageTotal?: Usage;

  /** It is only a prompt, which the harness has not taken up. */
  isPrompt?: boolean;
  /** It is work that followed an end with no prompt, so its own end may never be told. */
  isUnprompted?: boolean;
  /** The user has asked for a stop, or has refused a call and the model has not written since. */
  isStopping?: boolean;
  isRefused?: boolean;
  /** The latest finish, until a step takes it back. If one was taken back, its wire `finishesEarly`. */
  finish?: Ending;
  finishesEarly?: boolean;
  /** It went on after an end. */
  isReopened?: boolean;
  /** Its latest reply has no more. */
  isClosed?: boolean;
  /** Unless it goes on within `forMs`, it has ended as `outcome`, or reads as `unknown`. `attempt` is a retry to come. */
  wait?: { forMs: number; outcome?: RunEnding; attempt?: number };
  /** An `unknown` end is taken back by any step, and any other only by a `resume`. */
  end?: { outcome: RunEnding; timing?: Moment['timing'] };

  /** The pages that are in contact with it. It is `lost` once there is none. */
  sources: string[];
  lost?: boolean;
  /** It was at work when the page stopped listening to it. */
  isUnheard?: boolean;
  /** The page that is told none of its steps, if none has been heard since it said so. */
  summarisedIn?: string;
  /** When contact was lost, if no step has been heard since. */
  lostAt?: number;
  keepalive?: { at: number; everyMs?: number };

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

export interface OpenCall extends Pick<CallFields, 'runBy' | 'resultOptional'> {
  id: string;
  tool: string;
  /** A call is `held` from an ask or a pause until it is said to run. */
  stage: CallStage;
  /** How often it has been held. */
  holds: number;
  /** Set while it executes. */
  start?: Moment;
  /** How long it ran before a pause. */
  ranMs?: number;
  /** More calls may yet be written with it, which would put its start off. */
  tentative?: boolean;
  /** It seemed to run `from` one moment `to` another, when the model wrote again. A result may yet show that it went on. */
  seemed?: { from: Moment; to: number };
  isParallel?: boolean;
  /** When the result of an earlier call last came. */
  behindAt?: number;
  /** Its time may include a wait for the user. */
  isBound?: boolean;
}

export interface OpenAsk extends AskFields {
  id: string;
  /** The wire's ids for it that have had no answer. */
  ids: string[];
  start: Moment;
}

export function isWait(kind: string | undefined): boolean {
  return kind === 'waiting' || kind === 'reasoning' || kind === 'retry';
}

/** Whether the model has written on past a call whose result need not come. It is kept in case that does. */
export const isPassed = ({ resultOptional, seemed, tentative }: OpenCall): boolean =>
  Boolean(resultOptional && seemed && !tentative);

/** A run is `joined` until its beginning is told. */
export function newRun(at: number, ids: string[] = []): RunState {
  const times = { startedAt: at, activeAt: at, waitingSince: at };
  const phase = { kind: 'waiting', since: at } as const;
  return { ...times, ids, phase, calls: [], asks: [], endedCalls: 0, usage: {}, sources: [], joined: true };
}
