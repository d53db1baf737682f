// When a run waited for its subagents. Most wires do not say which call waits for one, so names and times decide.
import type { Run, Span } from './timeline';

/** A run of the subagent session `id`. */
export interface SubagentRun {
  id: string;
  parentId?: string;
  run: Run;
}

/** In epoch milliseconds. */
export interface Interval {
  from: number;
  to: number;
}

/** A time in which a subagent's `run` held up the run that it works for. */
export interface Wait extends Interval {
  run: Run;
}

/** Names of tools that start a subagent, that collect a background one's result, and that do neither. */
const STARTS = /agent|task|spawn|delegat|workflow/i;
const COLLECTS = /wait|yield|(agent|task|job).?(output|result)/i;
const SHELL = /bash|shell|exec|command|terminal/i;

/** How far apart two events can be and still count as one moment. */
const SLACK_MS = 2000;
/** A call can be reported a little after the subagent that it started. */
const LATE_MS = 500;

/** The waits of `run` for `subagents`, which may be of any depth. A background subagent has none. */
export function waitsOf(run: Run, subagents: SubagentRun[]): Wait[] {
  const ids = new Set<string | undefined>(subagents.map(({ id }) => id));
  const byParent = Map.groupBy(subagents, ({ parentId }) => (ids.has(parentId) ? parentId : undefined));

  function within(parent: Run, parentId: string | undefined, bounds: Interval): Wait[] {
    return (byParent.get(parentId) ?? []).flatMap(({ id, run: child }) =>
      callsWaitingFor(child, parent).flatMap((call) => {
        const shared = overlap(call, bounds);
        return shared ? [{ ...shared, run: child }, ...within(child, id, shared)] : [];
      }),
    );
  }
  return within(run, undefined, intervalOf(run));
}

/** The parts of subagents' spans that passed while `run` waited for them, as spans of `run`. */
export function awaitedSpans(run: Run, subagents: SubagentRun[]): Span[] {
  return waitsOf(run, subagents).flatMap((wait) =>
    wait.run.spans.flatMap((span) => {
      const part = span.startMs !== undefined && overlap(intervalOf(wait.run, span), wait);
      return part ? [{ ...span, startMs: part.from - run.startedAt, durationMs: part.to - part.from }] : [];
    }),
  );
}

/** When a run, or one of its spans, took place. */
export function intervalOf(run: Run, span?: Span): Interval {
  const from = run.startedAt + (span?.startMs ?? 0);
  return { from, to: from + (span ?? run).durationMs };
}

export function overlap(a: Interval, b: Interval): Interval | undefined {
  const [from, to] = [Math.max(a.from, b.from), Math.min(a.to, b.to)];
  return from < to ? { from, to } : undefined;
}

/** The same time, in order and with no overlaps. */
export function union(intervals: Interval[]): Interval[] {
  const merged: Interval[] = [];
  for (const { from, to } of intervals.toSorted((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else merged.push({ from, to });
  }
  return merged;
}

export function mayStartSubagent({ kind, tool = '' }: Span): boolean {
  return kind === 'tool' && STARTS.test(tool);
}

/** The call that started `child`, which returns at once if that is in the background, and any that collected it. */
function callsWaitingFor(child: Run, parent: Run): Interval[] {
  const { from, to } = intervalOf(child);
  if (from > intervalOf(parent).to || to < parent.startedAt) return [];
  const calls = parent.spans
    .filter(({ kind, startMs }) => kind === 'tool' && startMs !== undefined)
    .map((span) => {
      const call = intervalOf(parent, span);
      const endsWith =
        child.outcome === 'running' ? Boolean(span.open) : !span.open && Math.abs(call.to - to) <= SLACK_MS;
      return { ...call, tool: span.tool ?? '', endsWith };
    });

  const underWay = calls.filter((call) => call.from <= from + LATE_MS && call.to >= from - SLACK_MS).reverse();
  const named = underWay.filter(({ tool }) => STARTS.test(tool));
  // Some frameworks name the tool after the subagent. Such a call begins and ends with it.
  const starter =
    named.find(({ endsWith }) => endsWith) ??
    named[0] ??
    underWay.find((call) => call.endsWith && call.from >= from - SLACK_MS && !SHELL.test(call.tool));
  return calls.filter((call) => call === starter || (call.endsWith && COLLECTS.test(call.tool)));
}
