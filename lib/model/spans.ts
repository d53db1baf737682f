import { LIMITS } from './limits';
import { INFERRED, type ToolOutcome } from './signal';
import type { Moment, OpenAsk, OpenCall, OpenPhase, OpenRun, SessionState } from './state';
import type { Run, RunOutcome, RunSummary, Span } from './timeline';

/** Leaves out undefined fields, so that a value equals its own JSON round trip. */
export function compact<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== undefined)) as T;
}

/** A duration comes from one clock alone: the harness's if it timed both ends, or else ours. */
function between(run: OpenRun, start: Moment, end: Moment): Pick<Span, 'startMs' | 'durationMs' | 'timing'> {
  const reported = (end.reportedAt ?? NaN) - (start.reportedAt ?? NaN);
  const startMs = start.at - run.startedAt;
  if (reported >= 0 && reported <= LIMITS.durationMs) {
    // A start that reached us late would push the span over the next one, so a prompt end moves it back,
    // though never into the user's time.
    const latestMs = Math.max(run.answeredAt ?? run.startedAt, end.at - reported) - run.startedAt;
    return { startMs: Math.min(startMs, latestMs), durationMs: reported, timing: 'reported' };
  }
  const timing = start.unseen || end.unseen ? undefined : 'observed';
  return { startMs, durationMs: Math.max(0, end.at - start.at), timing };
}

export function phaseSpan(run: OpenRun, { kind, since, tool, attempt }: OpenPhase, endAt: number): Span {
  return compact({ kind, startMs: since - run.startedAt, durationMs: Math.max(0, endAt - since), tool, attempt });
}

export function approvalSpan(run: OpenRun, ask: OpenAsk, end: Moment): Span {
  return compact({ kind: 'approval', ...between(run, ask.start, end), tool: ask.tool, callId: ask.call });
}

export function toolSpan(run: OpenRun, call: OpenCall, end: Moment, outcome?: ToolOutcome, reportedMs?: number): Span {
  const time = (): Pick<Span, 'startMs' | 'durationMs' | 'timing'> => {
    if (outcome !== 'denied' && reportedMs !== undefined) {
      const startMs = call.start && call.start.at - run.startedAt;
      return { startMs, durationMs: reportedMs, timing: 'reported' };
    }
    if (outcome !== 'denied' && call.start) return between(run, call.start, end);
    return { startMs: end.at - run.startedAt, durationMs: 0 };
  };
  return compact({ kind: 'tool', ...time(), tool: call.tool, callId: call.id, outcome });
}

/** What was observed is the batch's time. Without `timing`, no figure takes it for the call's own. */
export function batchedSpan(span: Span): Span {
  return span.timing === 'observed' ? compact({ ...span, timing: undefined, batched: true }) : span;
}

/** The spans that are still open, cut off at `end`. */
export function openSpans(run: OpenRun, end: Moment, outcome?: ToolOutcome): Span[] {
  return [
    ...(run.phase && end.at > run.phase.since ? [phaseSpan(run, run.phase, end.at)] : []),
    ...run.asks.map((ask) => approvalSpan(run, ask, end)),
    ...run.calls.filter((call) => call.start).map((call) => toolSpan(run, call, end, outcome)),
  ];
}

export function summaryOf(state: SessionState, run: OpenRun, outcome: RunOutcome): RunSummary {
  return compact({
    startedAt: run.startedAt,
    durationMs: Math.max(run.activeAt, run.reachedAt) - run.startedAt,
    outcome,
    model: state.model,
    inputTokens: run.inputTokens,
    outputTokens: run.outputTokens,
    joined: run.joined,
    inferred: state.protocol === INFERRED || undefined,
  });
}

/** The open run as far as it got, with its open spans alone. */
export function openRunOf(state: SessionState): Run | undefined {
  const { run } = state;
  if (!run) return undefined;
  const end = { at: run.activeAt, unseen: true };
  if (run.lost) return { ...summaryOf(state, run, 'unknown'), spans: openSpans(run, end, 'unknown') };
  const spans = [
    ...(run.phase ? [phaseSpan(run, run.phase, end.at)] : []),
    ...openSpans({ ...run, phase: undefined }, end),
  ];
  return { ...summaryOf(state, run, 'running'), spans: spans.map((span) => ({ ...span, open: true })) };
}
