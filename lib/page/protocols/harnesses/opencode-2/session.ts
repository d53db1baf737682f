// What opencode 2's live events and its history have in common.
import type { Loose } from '../../../../model/json';
import type { RunWriter } from '../../protocol';
import type { Info, Message } from './history';

/** A permission request, or a form with questions. */
export interface Ask {
  id: string;
  action: string;
  source: { id: string };
  metadata: { tool: { id: string } };
}

export interface Spending {
  cost: number;
  tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

export interface Outcome {
  error: { type: string };
  metadata: { exit: number; status: string };
}

/** What is remembered of a session until its run ends. */
export interface Session {
  isBusy?: boolean;
  /** A block has begun, so its deltas say nothing new. They are batched, and can trail the next block's beginning. */
  isStreaming?: boolean;
  /** Why the latest reply ended. */
  finish?: string;
  /** The latest call, for a permission request that names none. */
  call?: { id: string; name?: string };
  /** What the page has fetched, until there is enough of it to be replayed. */
  info?: Loose<Info>;
  messages?: Message[];
  asks: Loose<Ask>[];
}

export type Sessions = Map<string, Session>;

export const open = (sessions: Sessions, id: string): Session =>
  sessions.get(id) ?? sessions.set(id, { asks: [] }).get(id)!;

/** A run has no id. The time at which it began serves as one, since a session's details repeat it exactly. */
export const runId = (startedAt: number | undefined): string | undefined => startedAt?.toString();

/** A run has succeeded to opencode even if its last reply was cut short, which that reply's `finish` tells. */
export function endingOf(outcome: string | undefined, finish: string | undefined): string | undefined {
  if (outcome === 'interrupted') return 'stopped';
  // `unknown` is its word for a provider that gave no reason.
  return outcome === 'succeeded' && finish && finish !== 'unknown' ? finish : outcome;
}

export function ask(
  run: RunWriter,
  { call: latest }: Session,
  { id = '', action, source, metadata }: Loose<Ask>,
): void {
  const call = source?.id ?? metadata?.tool?.id ?? (action && action === latest?.name ? latest.id : undefined);
  run.ask(id, { call, tool: action, question: !action });
}

export function result(run: RunWriter, id: string, { error, metadata }: Loose<Outcome>): void {
  // A command that exits with an error, or runs out of time, is a success to opencode.
  const failed = Boolean(error ?? metadata?.exit) || metadata?.status === 'timeout';
  run.result(id, { failed, outcome: error?.type === 'aborted' ? 'stopped' : undefined });
}

export function spend(run: RunWriter, id: string | undefined, { tokens, cost }: Loose<Spending>): void {
  if (!tokens) return;
  const { input = 0, output = 0, reasoning = 0, cache: { read = 0, write = 0 } = {} } = tokens;
  // A model with no price list costs 0, which is not a known cost.
  run.usage({ id, input: input + read + write, output: output + reasoning, cached: read, cost: cost || undefined });
}
