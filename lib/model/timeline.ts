import type { RunEnding, ToolOutcome } from './signal';

/** The public format of `replay`, exports and imports. Fields may be added, never changed. */
export interface Timeline {
  format: 'waitlight-timeline';
  version: 1;
  sessions: Session[];
}

export interface SessionSummary {
  id: string;
  origin: string;
  protocol: string;
  /** For a subagent, the id of the session that started it. */
  parentId?: string;
  /** What the user renamed it to. */
  name?: string;
  /** The tab's title, only if the user chose to remember titles. */
  title?: string;
}

export interface Session extends SessionSummary {
  runs: Run[];
}

export type RunOutcome = RunEnding | 'running';

export interface RunSummary {
  /** The harness's own id for it, if it gave one. It is unique within the session. */
  id?: string;
  startedAt: number;
  durationMs: number;
  outcome: RunOutcome;
  model?: string;
  inputTokens?: number;
  outputTokens?: number;
  /** How many of `inputTokens` were read from the provider's cache. */
  cachedTokens?: number;
  /** How many of `outputTokens` were reasoning, if the wire says. */
  reasoningTokens?: number;
  /** In US dollars, as the harness reported it. */
  cost?: number;
  /** It was already under way at `startedAt`. */
  joined?: boolean;
  /** It was read from the page's DOM, not from its network. */
  inferred?: boolean;
  /** The page is known to have heard some of it late, on a wire with no timestamps. */
  rough?: boolean;
}

export interface Run extends RunSummary {
  spans: Span[];
}

export const SPAN_KINDS = [
  'waiting',
  'reasoning',
  'retry',
  'call',
  'approval',
  'tool',
  'output',
  'compaction',
] as const;
export type SpanKind = (typeof SPAN_KINDS)[number];

export interface Span {
  kind: SpanKind;
  /** From the run's start. Absent when a duration was reported and its start was not seen. */
  startMs?: number;
  durationMs: number;
  tool?: string;
  callId?: string;
  outcome?: ToolOutcome;
  /** How a tool's or an approval's duration was obtained. Absent when one of its ends was not seen. */
  timing?: 'reported' | 'observed';
  /** The duration is an upper bound: it may include other calls, the harness's checks or a wait for the user. */
  batched?: boolean;
  /** The call ended, on a wire that cannot report a failure. Its `ok` is in no failure rate. */
  unchecked?: boolean;
  /** The user was asked a question, not for an approval. */
  question?: boolean;
  attempt?: number;
  /** Still going, in a run that is `running`. */
  open?: boolean;
}

export function timelineOf(sessions: Session[]): Timeline {
  return { format: 'waitlight-timeline', version: 1, sessions };
}

/** Spans in order of start. Those without one come last, as reported. */
export function inOrder(spans: Span[]): Span[] {
  return spans.toSorted((a, b) => (a.startMs ?? Number.MAX_VALUE) - (b.startMs ?? Number.MAX_VALUE));
}

/** A running run as it stands at `now`: it and its open spans go on between signals. */
export function runAt(run: Run, now: number): Run {
  if (run.outcome !== 'running') return run;
  const durationMs = Math.max(run.durationMs, now - run.startedAt);
  const spans = run.spans.map((span) => (span.open ? { ...span, durationMs: durationMs - (span.startMs ?? 0) } : span));
  return { ...run, durationMs, spans };
}
