import { breakdown, keyOf, toolsOf, type Share } from '../../lib/model/breakdown';
import { runAt, SPAN_KINDS } from '../../lib/model/timeline';
import { intervalOf, overlap, union, waitsOf, type Interval, type SubagentRun } from '../../lib/model/waits';
import { sum } from '../../lib/reports/stats/usage';
import { lengthOf, type RunRow, type StepRow } from './rows';

const KINDS = [...SPAN_KINDS, 'unseen'] as const;
const LONGEST_STEPS = 5;

export interface Causes {
  totalMs: number;
  /** The kinds that took time, in a fixed order. They add up to `totalMs`. */
  kinds: { kind: (typeof KINDS)[number]; ms: number }[];
  /** The tools' share, by tool, largest first. */
  tools: Share[];
  longest: StepRow[];
}

/** Where the time of some runs went. */
export function causesOf(runs: RunRow[], now: number): Causes {
  const shares = runs.flatMap((row) => breakdown(runAt(row.run, now), subagentsIn(row, now)));
  const total = (parts: Share[]): number => sum(parts.map(({ ms }) => ms));
  const byTool = Map.groupBy(
    shares.filter(({ kind }) => kind === 'tool'),
    keyOf,
  );
  return {
    totalMs: total(shares),
    kinds: KINDS.map((kind) => ({ kind, ms: total(shares.filter((share) => share.kind === kind)) })).filter(
      ({ ms }) => ms > 0,
    ),
    tools: [...byTool.values()]
      .map((parts) => ({ ...parts[0]!, ...(parts[0]!.among && { among: toolsOf(parts) }), ms: total(parts) }))
      .sort((a, b) => b.ms - a.ms),
    longest: runs
      .flatMap((row) => stepsWaitedFor(row, now))
      .filter((step) => lengthOf(step, now) > 0)
      .sort((a, b) => lengthOf(b, now) - lengthOf(a, now))
      .slice(0, LONGEST_STEPS),
  };
}

/** The runs of subagents within a run, at any depth, as they stand at `now`. */
export function subagentsIn({ children }: RunRow, now: number): (SubagentRun & { row: RunRow })[] {
  return children
    .filter((row) => row.run !== undefined)
    .flatMap((row) => [
      { id: row.session.id, parentId: row.session.parentId, run: runAt(row.run, now), row },
      ...subagentsIn(row, now),
    ]);
}

/** A run's own steps, and those of its subagents that passed while it waited for them. */
function stepsWaitedFor(row: RunRow, now: number): StepRow[] {
  const subagents = subagentsIn(row, now);
  const awaited = waitsOf(runAt(row.run, now), subagents).flatMap((wait) =>
    stepsOf(subagents.find(({ run }) => run === wait.run)!.row, now).filter(
      (step) => step.at !== undefined && overlap({ from: step.at, to: step.at + lengthOf(step, now) }, wait),
    ),
  );
  return [...stepsOf(row, now), ...new Set(awaited)];
}

/** A run's steps, but for calls whose time is an upper bound that calls with a known time mostly account for. */
function stepsOf(row: RunRow, now: number): StepRow[] {
  const steps = row.children.filter((child) => child.span !== undefined);
  if (!steps.some(({ span }) => span.batched)) return steps;
  const run = runAt(row.run, now);
  const calls = run.spans.filter(({ kind, batched, startMs }) => kind === 'tool' && !batched && startMs !== undefined);
  const known = union(calls.map((span) => intervalOf(run, span)));
  const coveredMs = ({ from, to }: Interval): number =>
    known.reduce((ms, each) => ms + Math.max(0, Math.min(to, each.to) - Math.max(from, each.from)), 0);
  return steps.filter(({ span }) => !span.batched || coveredMs(intervalOf(run, span)) <= span.durationMs / 2);
}
