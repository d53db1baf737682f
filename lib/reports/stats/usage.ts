// The speed, tokens and cost of runs. What a wire did not give is left out, and nothing is estimated.
import type { Run, RunSummary } from '../../model/timeline';
import { firstTokenMs, writingOf, type Writing } from './speed';

type Counts = Pick<RunSummary, 'inputTokens' | 'outputTokens' | 'cachedTokens' | 'cost'>;

/** What one run adds to the figures. */
export interface RunUsage extends Counts, Partial<Writing> {
  firstTokenMs?: number;
  /** Some of its requests may have gone unreported. */
  isCut?: boolean;
}

/** Each figure comes from the runs that have it. */
export interface UsageFigures {
  /** The median, of several runs. */
  firstTokenMs?: number;
  tokensPerSecond?: number;
  inputTokens?: number;
  outputTokens?: number;
  /** The fraction of input tokens that were read from the cache. */
  cacheHits?: number;
  cost?: number;
}

export interface Usage extends UsageFigures {
  /** The sums that lack some run or request, and so are lower bounds. */
  atLeast?: (keyof UsageFigures)[];
  /** How many runs `cacheHits` comes from, if `inputTokens` comes from more. */
  cacheRuns?: number;
}

const SUMS = ['inputTokens', 'outputTokens', 'cost'] as const;

/** Whether a run's times are exact enough for statistics. */
export function isTimed({ joined, inferred, rough }: RunSummary): boolean {
  return !joined && !inferred && !rough;
}

export function runUsageOf(run: Run): RunUsage {
  const { inputTokens = 0, outputTokens = 0, cachedTokens = 0, reasoningTokens = 0, cost, joined, outcome } = run;
  return {
    // Older history and other programs' files can have a part that is larger than its whole, which then lacks it.
    ...(cachedTokens <= inputTokens && { inputTokens: run.inputTokens, cachedTokens: run.cachedTokens }),
    ...(reasoningTokens <= outputTokens && { outputTokens: run.outputTokens }),
    ...(isTimed(run) && { firstTokenMs: firstTokenMs(run), ...writingOf(run) }),
    cost,
    isCut: joined || (outcome !== 'completed' && outcome !== 'running'),
  };
}

export function usageOf(runs: RunUsage[]): Usage {
  type Field = Exclude<keyof RunUsage, 'isCut'>;
  const values = (field: Field, some = runs): number[] => some.flatMap((run) => run[field] ?? []);
  const total = (field: Field): number | undefined => (values(field).length > 0 ? sum(values(field)) : undefined);
  const having = (part: Field, whole: Field): RunUsage[] => runs.filter((run) => run[part] !== undefined && run[whole]);
  function ratio(part: Field, whole: Field): number | undefined {
    const both = having(part, whole);
    return both.length > 0 ? sum(values(part, both)) / sum(values(whole, both)) : undefined;
  }
  const perMs = ratio('writtenTokens', 'writingMs');
  const atLeast = SUMS.filter(
    (field) => total(field) !== undefined && runs.some((run) => run.isCut || run[field] === undefined),
  );
  const cacheRuns = having('cachedTokens', 'inputTokens').length;
  return {
    firstTokenMs: median(values('firstTokenMs').sort((a, b) => a - b)),
    tokensPerSecond: perMs && perMs * 1000,
    inputTokens: total('inputTokens'),
    outputTokens: total('outputTokens'),
    cacheHits: ratio('cachedTokens', 'inputTokens'),
    cost: total('cost'),
    ...(atLeast.length > 0 && { atLeast }),
    ...(cacheRuns > 0 && cacheRuns < values('inputTokens').filter(Boolean).length && { cacheRuns }),
  };
}

/** The tokens and cost alone. */
export function countsOf(usage: Usage): Usage {
  return { ...usage, firstTokenMs: undefined, tokensPerSecond: undefined };
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function median(sorted: ArrayLike<number>): number | undefined {
  const { length } = sorted;
  return length > 0 ? (sorted[(length - 1) >> 1]! + sorted[length >> 1]!) / 2 : undefined;
}
