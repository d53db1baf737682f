// The rows of a timeline: runs, and the steps and subagents' runs within them.
import type { Run, Span } from '../../lib/model/timeline';
import type { SessionRecord } from '../../lib/storage/history/database';
import type { Fold, Range } from './axis';

interface Placed {
  /** Stays the same across live updates. */
  id: string;
  depth: number;
  /** When it began, and where that is on the axis. Both are absent when its start was not seen. */
  at?: number;
  x?: number;
  durationMs: number;
  isOpen: boolean;
}

export interface StepRow extends Placed {
  parent: RunRow;
  span: Span;
  run?: undefined;
  /** For a call, its place among its run's calls, from 1. */
  number?: number;
  /** For a call, the model's short steps before it, which are drawn on its row. Their `leadsTo` is the call. */
  lead?: StepRow[];
  leadsTo?: StepRow;
  /** For a row that groups repeated calls, those calls. Their `group` is this row. */
  repeats?: StepRow[];
  group?: StepRow;
}

export interface RunRow extends Placed {
  at: number;
  x: number;
  parent?: RunRow;
  span?: undefined;
  run: Run;
  session: SessionRecord;
  /** Counts its session's runs from 1. */
  number: number;
  children: Row[];
  /** `children` as they are listed: in fewer rows. */
  outline: Row[];
}

export type Row = StepRow | RunRow;

export interface Tree {
  /** The session's own runs. */
  runs: RunRow[];
  /** Every row, each after its parent. */
  rows: Row[];
  folds: Fold[];
}

/** A row's duration at `now`: an open one goes on between signals. */
export function lengthOf({ at, durationMs, isOpen }: Row, now: number): number {
  return isOpen && at !== undefined ? Math.max(durationMs, now - at) : durationMs;
}

/** Where a row lies on the axis. One with no start is known only to lie within its run. */
export function rangeOf(row: Row, now: number): Range {
  return row.x === undefined ? rangeOf(row.parent!, now) : { from: row.x, to: row.x + lengthOf(row, now) };
}

/** The runs that hold a row, innermost first. */
export function ancestorsOf({ parent }: Row): RunRow[] {
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

/** The session's own run that a row is, or is in. */
export function topOf(row: Row): RunRow {
  return row.parent ? topOf(row.parent) : (row as RunRow);
}

/** Runs begin expanded and groups collapsed. `toggled` has the ids of those that the user has changed. */
export function isExpanded(row: Row, toggled: Set<string>): boolean | undefined {
  if (row.run) return !toggled.has(row.id);
  return row.repeats && toggled.has(row.id);
}

/** The rows to list. With `keep`, each step that it keeps has a row of its own, and only their runs are listed. */
export function listed(rows: Row[], toggled: Set<string>, keep?: (step: StepRow) => boolean): Row[] {
  return rows.flatMap((row) => {
    const inside = row.run ? listed(keep ? row.children : row.outline, toggled, keep) : (row.repeats ?? []);
    if (keep && !(row.run ? inside.length > 0 : keep(row))) return [];
    return isExpanded(row, toggled) ? [row, ...inside] : [row];
  });
}
