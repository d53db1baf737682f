// Lists a run in fewer rows, so that one of many calls can be read.
import type { Span, SpanKind } from '../../lib/model/timeline';
import { sum } from '../../lib/reports/stats/usage';
import type { Row, RunRow, StepRow } from './rows';

const MODEL_STEPS: SpanKind[] = ['waiting', 'reasoning', 'call', 'output'];
/** A step that is shorter than this needs no row of its own. */
const SHORT_MS = 3000;
/** A call that is not short and takes this share of its run is never hidden in a group. */
const NOTABLE_SHARE = 0.1;
const LEAST_REPEATS = 3;

/** Numbers a run's calls, moves the model's short steps between two calls to the later one, and groups repeats. */
export function outlineOf({ children, durationMs }: RunRow): Row[] {
  const calls = children.filter(isCall);
  for (const [index, call] of calls.entries()) call.number = index + 1;
  const rows = withoutLeads(
    children,
    calls.filter(({ at }) => at !== undefined),
  );

  const notableMs = Math.max(SHORT_MS, NOTABLE_SHARE * durationMs);
  const canGroup = (row?: Row): row is StepRow =>
    row !== undefined && isCall(row) && !row.isOpen && row.at !== undefined && row.durationMs < notableMs;
  const stretches: Row[][] = [];
  for (const [index, row] of rows.entries()) {
    const before = rows[index - 1];
    if (canGroup(row) && canGroup(before) && areAlike(row.span, before.span)) stretches.at(-1)!.push(row);
    else stretches.push([row]);
  }
  return stretches.flatMap((stretch) => (stretch.length < LEAST_REPEATS ? stretch : groupOf(stretch as StepRow[])));
}

function isCall(row: Row): row is StepRow {
  return row.span?.kind === 'tool';
}

function areAlike(a: Span, b: Span): boolean {
  return a.tool === b.tool && a.outcome === b.outcome && a.timing === b.timing && a.batched === b.batched;
}

function withoutLeads(rows: Row[], calls: StepRow[]): Row[] {
  let next = 0;
  return rows.filter((row) => {
    if (row === calls[next]) next++;
    const call = next > 0 ? calls[next] : undefined;
    if (!call || row.run || row.isOpen || row.durationMs >= SHORT_MS || !MODEL_STEPS.includes(row.span.kind))
      return true;
    row.leadsTo = call;
    (call.lead ??= []).push(row);
    return false;
  });
}

/** The row reaches from the first call to the last. Its span has the time spent in the calls alone. */
function groupOf(repeats: StepRow[]): StepRow {
  const first = repeats[0]!;
  const endAt = repeats.reduce((end, { at, durationMs }) => Math.max(end, at! + durationMs), 0);
  const span = { ...first.span, callId: undefined, durationMs: sum(repeats.map(({ durationMs }) => durationMs)) };
  const group = { ...first, id: `${first.id} group`, durationMs: endAt - first.at!, span, repeats, lead: undefined };
  for (const call of repeats) call.group = group;
  return group;
}
