// What opencode 2's live events and its history have in common.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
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
  call?: { id?: string; name?: string };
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
export function endOf(outcome: string | undefined, finish: string | undefined, reason = 'user'): Facts {
  if (outcome === 'interrupted') return say.end({ user: 'stopped', inactivity: 'timeout' }[reason] ?? 'aborted');
  // `unknown` is its word for a provider that gave no reason.
  return say.end(outcome === 'succeeded' && finish && finish !== 'unknown' ? finish : outcome);
}

export function askOf({ id, action, source, metadata }: Loose<Ask>, { call: latest }: Session): Facts {
  const call = source?.id ?? metadata?.tool?.id ?? (action && action === latest?.name ? latest.id : undefined);
  return say.ask(id, { call, tool: action, question: !action });
}

export function resultOf({ id, error, metadata }: Loose<Outcome & { id: string }>): Facts {
  // A command that exits with an error, or runs out of time, is a success to opencode.
  const failed = Boolean(error ?? metadata?.exit) || metadata?.status === 'timeout';
  return say.result(id, { failed, outcome: error?.type === 'aborted' ? 'stopped' : undefined });
}
