import { breakdown } from '../../lib/model/breakdown';
import { runAt, SPAN_KINDS, type Run } from '../../lib/model/timeline';
import { lengthOf, type Row, type RunRow, type StepRow } from './rows';

const KINDS = [...SPAN_KINDS, 'unseen'] as const;
const LONGEST_STEPS = 5;

export interface Causes {
  totalMs: number;
  /** Every kind, in a fixed order. They add up to `totalMs`. */
  kinds: { kind: (typeof KINDS)[number]; ms: number }[];
  /** The tools' share, by tool, largest first. */
  tools: { tool: string; ms: number }[];
  longest: StepRow[];
}

/** Where the time of some runs went. */
export function causesOf(runs: RunRow[], now: number): Causes {
  const shares = runs.flatMap((row) => breakdown(runAt(row.run, now), subagentRunsOf(row, now)));
  const sum = (parts: { ms: number }[]): number => parts.reduce((total, { ms }) => total + ms, 0);
  const byTool = Map.groupBy(
    shares.filter(({ kind }) => kind === 'tool'),
    ({ tool = '' }) => tool,
  );
  return {
    totalMs: sum(shares),
    kinds: KINDS.map((kind) => ({ kind, ms: sum(shares.filter((share) => share.kind === kind)) })),
    tools: [...byTool].map(([tool, parts]) => ({ tool, ms: sum(parts) })).sort((a, b) => b.ms - a.ms),
    longest: longestIn(runs, now),
  };
}

/** The runs of subagents within a run, at any depth. */
export function subagentRunsOf({ children }: RunRow, now: number): Run[] {
  return children
    .filter((row) => row.run !== undefined)
    .flatMap((row) => [runAt(row.run, now), ...subagentRunsOf(row, now)]);
}

function longestIn(rows: Row[], now: number, longest: StepRow[] = []): StepRow[] {
  for (const row of rows) {
    const least = longest[LONGEST_STEPS - 1];
    if (row.run) longestIn(row.children, now, longest);
    else if (lengthOf(row, now) > (least ? lengthOf(least, now) : 0)) {
      longest.push(row);
      longest.sort((a, b) => lengthOf(b, now) - lengthOf(a, now)).splice(LONGEST_STEPS);
    }
  }
  return longest;
}
