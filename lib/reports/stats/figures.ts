import type { ToolOutcome } from '../../model/signal';
import type { RunOutcome } from '../../model/timeline';
import type { RunFact } from './facts';
import { periodsOf, type Periods } from './periods';
import { median, sum, usageOf, type Usage } from './usage';

export interface Filter {
  origin?: string;
  model?: string;
  runOutcome?: RunOutcome;
  /** These two keep the calls that match, and the runs that made one. */
  tool?: string;
  callOutcome?: ToolOutcome;
  /** Keeps runs that started at `from` or later, and before `to`. */
  from?: number;
  to?: number;
}

/** A tool's calls and their durations, or a model's runs and their times to first token. */
export interface Figure {
  count: number;
  failed: number;
  denied: number;
  /** How many of `count` are known to have worked or failed, and the fraction of those that failed. */
  checked: number;
  failureRate?: number;
  /** How many of `count` were measured. The times below come from these alone. */
  timed: number;
  median?: number;
  p95?: number;
  total?: number;
}

export interface Series extends Figure {
  name: string;
  /** One for each period. */
  points: Figure[];
}

export interface Figures {
  periods: Periods;
  tools: Series[];
  models: Series[];
  /** The speed, tokens and cost of each model. */
  usage: (Usage & { name: string; runs: number })[];
  /** How many of the models' runs are subagents', which other counts of runs leave out. */
  subagentRuns: number;
  /** The calls and runs that gave no time, by reason, and the calls that are in no failure rate. */
  leftOut: Record<'denied' | 'unseen' | 'bounded' | 'untimedRuns' | 'noFirstToken' | 'unchecked', number>;
  /** What the filters can choose from. */
  choices: { origins: string[]; models: string[]; tools: string[] };
}

type Count = 'count' | 'failed' | 'denied' | 'checked';

interface Tally extends Pick<Figure, Count> {
  times: number[];
}

export function figuresOf(facts: RunFact[], filter: Filter): Figures {
  const { from = -Infinity, to = Infinity } = filter;
  const dated = facts.filter(({ startedAt }) => startedAt >= from && startedAt < to);
  const runs = dated.flatMap((run) => narrow(run, filter) ?? []).sort((a, b) => a.startedAt - b.startedAt);
  const periods = periodsOf(runs[0]?.startedAt ?? NaN, runs.at(-1)?.startedAt ?? NaN);

  const [tools, models] = [new Map<string, Tally[]>(), new Map<string, Tally[]>()];
  const leftOut = { denied: 0, unseen: 0, bounded: 0, untimedRuns: 0, noFirstToken: 0, unchecked: 0 };
  let period = 0;
  function add(tallies: Map<string, Tally[]>, name: string, outcome: string, ms?: number, unchecked = false): void {
    if (!tallies.has(name)) tallies.set(name, Array.from(periods.starts, emptyTally));
    const tally = tallies.get(name)![period]!;
    tally.count++;
    // Only some failures show on an unchecked wire, and to count those alone would make the rate 100%.
    if (outcome === 'denied' || (outcome === 'failed' && !unchecked)) tally[outcome]++;
    if (!unchecked && (outcome === 'ok' || outcome === 'completed' || outcome === 'failed')) tally.checked++;
    if (ms !== undefined) tally.times.push(ms);
  }
  for (const run of runs) {
    while (run.startedAt >= (periods.starts[period + 1] ?? Infinity)) period++;
    add(models, run.model, run.outcome, run.firstTokenMs);
    if (run.firstTokenMs === undefined) leftOut[run.isUntimed ? 'untimedRuns' : 'noFirstToken']++;
    for (const { tool, outcome, ms, unchecked, batched } of run.calls) {
      add(tools, tool, outcome, ms, unchecked);
      if (unchecked) leftOut.unchecked++;
      if (ms === undefined && !run.isUntimed)
        leftOut[outcome === 'denied' ? 'denied' : batched ? 'bounded' : 'unseen']++;
    }
  }

  const choices = {
    origins: distinct(dated.map(({ origin }) => origin)),
    models: distinct(dated.map(({ model }) => model)),
    tools: distinct(dated.flatMap(({ calls }) => calls.map(({ tool }) => tool))),
  };
  const usage = [...Map.groupBy(runs, ({ model }) => model)].map(([name, own]) => ({
    name,
    runs: own.length,
    ...usageOf(own),
  }));
  const subagentRuns = runs.filter(({ isSubagent }) => isSubagent).length;
  return { periods, tools: seriesOf(tools), models: seriesOf(models), usage, subagentRuns, leftOut, choices };
}

function narrow(run: RunFact, { origin, model, runOutcome, tool, callOutcome }: Filter): RunFact | undefined {
  const is = (value: string, wanted = value): boolean => value === wanted;
  if (!is(run.origin, origin) || !is(run.model, model) || !is(run.outcome, runOutcome)) return undefined;
  if (tool === undefined && callOutcome === undefined) return run;
  const calls = run.calls.filter((call) => is(call.tool, tool) && is(call.outcome, callOutcome));
  return calls.length > 0 ? { ...run, calls } : undefined;
}

const emptyTally = (): Tally => ({ count: 0, failed: 0, denied: 0, checked: 0, times: [] });
const distinct = (names: string[]): string[] => [...new Set(names)].filter(Boolean).sort((a, b) => a.localeCompare(b));

function seriesOf(tallies: Map<string, Tally[]>): Series[] {
  return [...tallies].map(([name, all]) => ({ name, ...figureOf(all), points: all.map((one) => figureOf([one])) }));
}

function figureOf(tallies: Tally[]): Figure {
  const total = (field: Count): number => sum(tallies.map((tally) => tally[field]));
  const times = new Float64Array(tallies.flatMap((tally) => tally.times)).sort();
  const timed = times.length;
  const [failed, checked] = [total('failed'), total('checked')];
  const failureRate = checked > 0 ? failed / checked : undefined;
  const counts = { count: total('count'), denied: total('denied'), failed, checked, failureRate, timed };
  if (timed === 0) return counts;
  return {
    ...counts,
    median: median(times),
    // By nearest rank, so it is a time that really occurred.
    p95: times[Math.ceil((timed * 95) / 100) - 1],
    total: times.reduce((all, ms) => all + ms),
  };
}
