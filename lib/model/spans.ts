import type { RunEnding, ToolOutcome } from './signal';
import type { Moment, OpenAsk, OpenCall, OpenPhase, OpenRun } from './state';
import type { RunOutcome, RunSummary, Span } from './timeline';
import { largest } from './usage';

/** Leaves out undefined fields, so that a value equals its own JSON round trip. */
export function compact<T extends object>(value: T): T {
  const kept = {} as T;
  for (const key in value) if (value[key] !== undefined) kept[key] = value[key];
  return kept;
}

/** A duration is `reported` if the harness timed both of its ends, and has no timing if either was not seen. */
function between(run: OpenRun, start: Moment, end: Moment): Pick<Span, 'startMs' | 'durationMs' | 'timing'> {
  const timing = start.timing && end.timing && (start.timing === end.timing ? start.timing : 'observed');
  return { startMs: start.at - run.startedAt, durationMs: Math.max(0, end.at - start.at), timing };
}

export function phaseSpan(run: OpenRun, { kind, since, tool, attempt }: OpenPhase, endAt: number): Span {
  return compact({ kind, startMs: since - run.startedAt, durationMs: Math.max(0, endAt - since), tool, attempt });
}

export function approvalSpan(run: OpenRun, { start, tool, call, question }: OpenAsk, end: Moment): Span {
  return compact({ kind: 'approval', ...between(run, start, end), tool, callId: call, question });
}

/** What a result says of its call. */
export interface CallEnding extends Pick<Span, 'outcome' | 'batched' | 'unchecked'> {
  durationMs?: number;
}

export function toolSpan(run: OpenRun, call: OpenCall, end: Moment, ending: CallEnding): Span {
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
  // The time is the whole batch's. Without `timing`, no figure takes it for the call's own.
  return compact(ending.batched && span.timing ? { ...span, timing: undefined, batched: true } : span);
}

/** The spans that are still open, cut off at `end`. */
export function openSpans(run: OpenRun, end: Moment, outcome?: ToolOutcome): Span[] {
  return [
    ...(run.phase && (end.at > run.phase.since || !outcome) ? [phaseSpan(run, run.phase, end.at)] : []),
    ...run.asks.map((ask) => approvalSpan(run, ask, end)),
    ...run.calls.flatMap((call) => (call.start ? toolSpan(run, call, end, { outcome }) : [])),
  ];
}

/** The calls that the model did not wait for a result of, as far as they seemed to run. */
export function unansweredSpans(run: OpenRun): Span[] {
  return run.calls.flatMap((call) =>
    call.awaited && call.seemed ? toolSpan(run, call, { at: call.seemed.to }, { outcome: 'unknown' }) : [],
  );
}

/** The spans that a run's end closes. Only a stop is known to cut a tool off: otherwise the tool's end was not seen. */
export function lastSpans(run: OpenRun, outcome: RunEnding, timing: Moment['timing']): Span[] {
  const at = run.activeAt;
  const open = outcome === 'stopped' ? openSpans(run, { at, timing }, outcome) : openSpans(run, { at }, 'unknown');
  return [...unansweredSpans(run), ...open];
}

export function summaryOf(run: OpenRun, outcome: RunOutcome, model: string | undefined): RunSummary {
  const { id, startedAt, joined, inferred, rough } = run;
  const usage = largest(run.usageTotal, run.usage);
  const counts = { inputTokens: usage.input, outputTokens: usage.output, cachedTokens: usage.cached, cost: usage.cost };
  return compact({
    id,
    startedAt,
    durationMs: run.activeAt - startedAt,
    outcome,
    model,
    ...counts,
    joined,
    inferred,
    rough,
  });
}
