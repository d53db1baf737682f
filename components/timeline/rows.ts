// A session as a tree: runs hold their steps and the runs of their subagents, in order of start.
import type { Run, Span } from '../../lib/model/timeline';
import type { SessionRecord } from '../../lib/storage/history/database';
import { axisOf, type Fold, type Range } from './axis';
import type { Member } from './family';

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
}

export type Row = StepRow | RunRow;

export interface Tree {
  /** The session's own runs. */
  runs: RunRow[];
  /** Every row, each after its parent. */
  rows: Row[];
  folds: Fold[];
}

/** `family` is a session followed by its subagents, each after its parent. */
export function treeOf(family: Member[]): Tree {
  const { folds, starts } = axisOf(family.flatMap(({ runs }) => runs));
  const runsOf = new Map<string | undefined, RunRow[]>();
  for (const { session, runs } of family) {
    const hosts = runsOf.get(session.parentId);
    const rows = runs.map((run, index) => {
      const parent = hosts?.findLast(({ at }) => at <= run.startedAt) ?? hosts?.[0];
      const row = runRow(session, run, index + 1, starts.get(run)!, parent);
      parent?.children.push(row);
      return row;
    });
    runsOf.set(session.id, rows);
  }

  const rows: Row[] = [];
  function visit(row: Row): void {
    rows.push(row);
    if (row.run) row.children.sort((a, b) => (a.at ?? Number.MAX_VALUE) - (b.at ?? Number.MAX_VALUE)).forEach(visit);
  }
  const runs = runsOf.get(family[0]?.session.id) ?? [];
  runs.forEach(visit);
  return { runs, rows, folds };
}

function runRow(session: SessionRecord, run: Run, number: number, x: number, parent?: RunRow): RunRow {
  const { startedAt: at, durationMs } = run;
  const [id, depth, isOpen] = [`${session.id} ${at}`, parent ? parent.depth + 1 : 0, run.outcome === 'running'];
  const row: RunRow = { id, depth, at, x, durationMs, isOpen, parent, run, session, number, children: [] };
  // A span's place in the list changes when it closes, so it is known by its start and its call.
  const twins = new Map<string, number>();
  row.children = run.spans.map((span, index) => {
    const { kind, startMs, callId } = span;
    const name = `${id} ${startMs} ${kind} ${callId}`;
    const hasTwin = run.spans[index - 1]?.startMs === startMs || run.spans[index + 1]?.startMs === startMs;
    const count = hasTwin ? (twins.get(name) ?? 0) : 0;
    if (hasTwin) twins.set(name, count + 1);
    return {
      id: `${name} ${count}`,
      depth: depth + 1,
      at: startMs === undefined ? undefined : at + startMs,
      x: startMs === undefined ? undefined : x + startMs,
      durationMs: span.durationMs,
      isOpen: isOpen && Boolean(span.open),
      parent: row,
      span,
    };
  });
  return row;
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

/** The rows to list: those outside `closed` runs. With `keep`, only the steps that it keeps, and their runs. */
export function listed(rows: Row[], closed: Set<string>, keep?: (step: StepRow) => boolean): Row[] {
  const list: Row[] = [];
  for (const row of rows) {
    if (row.run) {
      const inside = listed(row.children, closed, keep);
      if (!keep || inside.length > 0) list.push(row);
      if (!closed.has(row.id)) for (const each of inside) list.push(each);
    } else if (keep?.(row) ?? true) list.push(row);
  }
  return list;
}
