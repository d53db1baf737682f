import { isPassed, type Moment, type OpenAsk, type OpenCall, type OpenPhase, type RunState } from './state';
import type { RunOutcome, RunSummary, Span } from './timeline';
import { largest } from './usage';

/** Leaves out undefined fields, so that a value equals its own JSON round trip. */
export function compact<T extends object>(value: T): T {
  const kept = {} as T;
  for (const key in value) if (value[key] !== undefined) kept[key] = value[key];
  return kept;
}

/** A duration is `reported` if the harness timed both of its ends, and has no timing if either was not seen. */
function between(run: RunState, start: Moment, end: Moment): Pick<Span, 'startMs' | 'durationMs' | 'timing'> {
  const timing = start.timing && end.timing && (start.timing === end.timing ? start.timing : 'observed');
  return { startMs: start.at - run.startedAt, durationMs: Math.max(0, end.at - start.at), timing };
}

/** There is none for a silence in which tools may have run untold. */
export function phaseSpans(run: RunState, { kind, since, tool, attempt }: OpenPhase, endAt: number): Span[] {
  if (kind === 'waiting' && run.summarisedIn) return [];
  return [compact({ kind, startMs: since - run.startedAt, durationMs: Math.max(0, endAt - since), tool, attempt })];
}

export function approvalSpan(run: RunState, { start, tool, call, question }: OpenAsk, end: Moment): Span {
  return compact({ kind: 'approval', ...between(run, start, end), tool, callId: call, question });
}

/** What a result says of its call. */
export interface CallEnding extends Pick<Span, 'outcome' | 'batched' | 'unchecked'> {
  durationMs?: number;
}

export function toolSpan(run: RunState, call: OpenCall, end: Moment, ending: CallEnding): Span {
  const { outcome, durationMs, unchecked } = ending;
  const start = outcome === 'denied' ? undefined : (call.start ?? call.seemed?.from);
  const span: Span = {
    kind: 'tool',
    ...between(run, start ?? { at: end.at }, end),
    tool: call.tool,
    callId: call.id,
    outcome,
    unchecked,
  };
  if (durationMs !== undefined && outcome !== 'denied') {
    return compact({ ...span, startMs: start && span.startMs, durationMs, timing: 'reported' });
  }
  return compact(ending.batched ? asBound(span) : span);
}

/** Marks a time as an upper bound. Without `timing`, no figure takes it for the step's own. */
export function asBound({ timing, ...span }: Span): Span {
  return timing ? { ...span, batched: true } : span;
}

/** The spans that a run has not closed: `open` while it is running, and otherwise cut off at its end. */
export function restOf(run: RunState, outcome: RunOutcome): Span[] {
  // Only a stop is known to cut a tool off. Otherwise the tool's end was not seen.
  const isStopped = outcome === 'stopped';
  const end: Moment = { at: run.activeAt, timing: isStopped ? (run.end ? run.end.timing : 'observed') : undefined };
  const ending: CallEnding = { outcome: outcome === 'running' ? undefined : isStopped ? outcome : 'unknown' };
  const unanswered = run.calls
    .filter(isPassed)
    .map((call) => toolSpan(run, call, { at: call.seemed!.to }, { outcome: 'unknown' }));
  const open = [
    ...(run.phase && (end.at > run.phase.since || outcome === 'running') ? phaseSpans(run, run.phase, end.at) : []),
    ...run.asks.map((ask) => approvalSpan(run, ask, end)),
    ...run.calls.flatMap((call) => (call.start ? toolSpan(run, call, end, ending) : [])),
  ];
  return [...unanswered, ...(outcome === 'running' ? open.map((span) => ({ ...span, open: true })) : open)];
}

export function summaryOf(run: RunState, outcome: RunOutcome): RunSummary {
  const { id, startedAt, model, joined, inferred, rough } = run;
  const { input, output, cached, reasoning, cost } = largest(run.usageTotal, run.usage);
  const counts = { inputTokens: input, outputTokens: output, cachedTokens: cached, reasoningTokens: reasoning, cost };
  const durationMs = run.activeAt - startedAt;
  return compact({ id, startedAt, durationMs, outcome, model, ...counts, joined, inferred, rough });
}
