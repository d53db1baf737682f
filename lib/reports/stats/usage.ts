// The speed, tokens and cost of runs. What a wire did not give is left out, and nothing is estimated.
import type { Run, RunSummary, Span, SpanKind } from '../../model/timeline';

/** What one run adds to the figures. */
export interface RunUsage extends Pick<RunSummary, 'inputTokens' | 'outputTokens' | 'cachedTokens' | 'cost'> {
  firstTokenMs?: number;
  writingMs?: number;
}

/** Each figure comes from the runs that have it. */
export interface Usage {
  /** The median, of several runs. */
  firstTokenMs?: number;
  tokensPerSecond?: number;
  inputTokens?: number;
  outputTokens?: number;
  /** The fraction of input tokens that were read from the cache. */
  cacheHits?: number;
  cost?: number;
}

const STREAMED: SpanKind[] = ['reasoning', 'call', 'output'];
const AFTER_CALL: (SpanKind | undefined)[] = ['tool', 'approval'];
/** A reply that arrives faster than this came in one piece, which says nothing of the model's speed. */
const LEAST_STREAM_MS = 250;

/** Whether a run's times are exact enough for statistics. */
export function isTimed({ joined, inferred, rough }: RunSummary): boolean {
  return !joined && !inferred && !rough;
}

export function runUsageOf(run: Run): RunUsage {
  const { inputTokens, outputTokens, cachedTokens, cost } = run;
  const times = isTimed(run) && { firstTokenMs: firstTokenMs(run), writingMs: writingMs(run) };
  return { inputTokens, outputTokens, cachedTokens, cost, ...times };
}

export function usageOf(runs: RunUsage[]): Usage {
  const values = (field: keyof RunUsage): number[] => runs.flatMap((run) => run[field] ?? []);
  const total = (field: keyof RunUsage): number | undefined =>
    values(field).length > 0 ? sum(values(field)) : undefined;
  function ratio(part: keyof RunUsage, whole: keyof RunUsage): number | undefined {
    const both = runs.filter((run) => run[part] !== undefined && run[whole]);
    return both.length > 0 ? sum(both.map((run) => run[part]!)) / sum(both.map((run) => run[whole]!)) : undefined;
  }
  const perMs = ratio('outputTokens', 'writingMs');
  return {
    firstTokenMs: median(values('firstTokenMs').sort((a, b) => a - b)),
    tokensPerSecond: perMs && perMs * 1000,
    inputTokens: total('inputTokens'),
    outputTokens: total('outputTokens'),
    cacheHits: ratio('cachedTokens', 'inputTokens'),
    cost: total('cost'),
  };
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function median(sorted: ArrayLike<number>): number | undefined {
  const { length } = sorted;
  return length > 0 ? (sorted[(length - 1) >> 1]! + sorted[length >> 1]!) / 2 : undefined;
}

/** From the prompt to the first sign of a reply, if nothing but the model can have taken that time. */
function firstTokenMs({ spans }: Run): number | undefined {
  if (spans.some(({ startMs }) => startMs === undefined)) return undefined;
  const first = spans.find(({ kind }) => kind !== 'waiting');
  // A reply at 0 means that the prompt was not seen before it.
  return first?.kind === 'retry' || first?.kind === 'compaction' ? undefined : first?.startMs || undefined;
}

/** How long the model took to write `outputTokens`. A reply that is cut short reports none, so the run must be complete. */
function writingMs({ outcome, outputTokens, spans }: Run): number | undefined {
  const total = (some: Span[]): number => sum(some.map(({ durationMs }) => durationMs));
  const streamedMs = total(spans.filter(({ kind }) => STREAMED.includes(kind)));
  // A call that arrived whole was written during the wait before it.
  const unstreamed = spans.filter(
    ({ kind }, index) => kind === 'waiting' && AFTER_CALL.includes(spans[index + 1]?.kind),
  );
  return outcome === 'completed' && outputTokens && streamedMs >= LEAST_STREAM_MS
    ? streamedMs + total(unstreamed)
    : undefined;
}
