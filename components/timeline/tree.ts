// A session as a tree: runs hold their steps and the runs of their subagents, in order of start.
import type { Run } from '../../lib/model/timeline';
import type { Member } from '../../lib/reports/stats/read';
import type { SessionRecord } from '../../lib/storage/history/database';
import { axisOf } from './axis';
import { outlineOf } from './outline';
import type { Row, RunRow, Tree } from './rows';

/** `family` is a session followed by its subagents, each after its parent. */
export function treeOf(family: Member[]): Tree {
  const { folds, starts } = axisOf(family.flatMap(({ runs }) => runs));
  const runsOf = new Map<string | undefined, RunRow[]>();
  for (const { session, runs } of family) {
    const parents = runsOf.get(session.parentId);
    const rows = runs.map((run, index) => {
      const parent = parents?.findLast(({ at }) => at <= run.startedAt) ?? parents?.[0];
      const row = runRow(session, run, index + 1, starts.get(run)!, parent);
      parent?.children.push(row);
      return row;
    });
    runsOf.set(session.id, rows);
  }

  const rows: Row[] = [];
  function visit(row: Row): void {
    rows.push(row);
    if (!row.run) return;
    row.children.sort((a, b) => (a.at ?? Number.MAX_VALUE) - (b.at ?? Number.MAX_VALUE)).forEach(visit);
    row.outline = outlineOf(row);
    for (const each of row.outline) if (each.span && each.repeats) rows.push(each);
  }
  const runs = runsOf.get(family[0]?.session.id) ?? [];
  runs.forEach(visit);
  return { runs, rows, folds };
}

function runRow(session: SessionRecord, run: Run, number: number, x: number, parent?: RunRow): RunRow {
  const { startedAt: at, durationMs } = run;
  const [id, depth, isOpen] = [`${session.id} ${at}`, parent ? parent.depth + 1 : 0, run.outcome === 'running'];
  const row: RunRow = { id, depth, at, x, durationMs, isOpen, parent, run, session, number, children: [], outline: [] };
  // A span's place in the list changes when it closes, so it is known by its start and its call.
  const counts = new Map<string, number>();
  row.children = run.spans.map((span, index) => {
    const { kind, startMs, callId } = span;
    const name = `${id} ${startMs} ${kind} ${callId}`;
    const sharesStart = run.spans[index - 1]?.startMs === startMs || run.spans[index + 1]?.startMs === startMs;
    const count = sharesStart ? (counts.get(name) ?? 0) : 0;
    if (sharesStart) counts.set(name, count + 1);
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
