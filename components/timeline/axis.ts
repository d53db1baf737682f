// The timeline's axis. A position on it, `x`, is milliseconds from the session's start with long gaps taken out.
import type { RunSummary } from '../../lib/model/timeline';

export interface Range {
  from: number;
  to: number;
}

/** A gap of `ms` in which nothing ran, drawn narrower than it was. */
export interface Fold extends Range {
  ms: number;
}

export interface Axis {
  folds: Fold[];
  /** Where each run begins. */
  starts: Map<RunSummary, number>;
}

export interface Tick {
  x: number;
  /** From the start of the run with this index. */
  ms: number;
  run: number;
}

const LONG_GAP_MS = 5000;
const SHORTEST_RANGE_MS = 5;

export function axisOf(runs: RunSummary[]): Axis {
  const axis: Axis = { folds: [], starts: new Map() };
  const sorted = runs.toSorted((a, b) => a.startedAt - b.startedAt);
  let shift = sorted[0]?.startedAt ?? 0;
  let busyUntil = shift;
  for (const run of sorted) {
    const ms = run.startedAt - busyUntil;
    if (ms > LONG_GAP_MS) {
      // Its width depends only on what came before it, so nothing moves as the session grows.
      const from = busyUntil - shift;
      const width = Math.round(Math.min(LONG_GAP_MS, Math.max(100, (from - (axis.folds.at(-1)?.to ?? 0)) / 8)));
      axis.folds.push({ from, to: from + width, ms });
      shift += ms - width;
    }
    axis.starts.set(run, run.startedAt - shift);
    busyUntil = Math.max(busyUntil, run.outcome === 'running' ? Infinity : run.startedAt + run.durationMs);
  }
  return axis;
}

/** `range`, moved and shrunk as little as it takes to lie within an axis that ends at `end`. */
export function within({ from, to }: Range, end: number): Range {
  const length = Math.max(SHORTEST_RANGE_MS, Math.min(end, to - from));
  const start = Math.max(0, Math.min(from, end - length));
  return { from: start, to: start + length };
}

/** Scales a range's length by `factor`, keeping the point at the fraction `anchor` of its width still. */
export function zoomed({ from, to }: Range, factor: number, anchor: number): Range {
  const length = Math.max(SHORTEST_RANGE_MS, (to - from) * factor);
  const start = from + (to - from - length) * anchor;
  return { from: start, to: start + length };
}

export function panned({ from, to }: Range, widths: number): Range {
  return { from: from + (to - from) * widths, to: to + (to - from) * widths };
}

export function fractionOf(x: number, { from, to }: Range): number {
  return (x - from) / (to - from);
}

/** The least round duration that is at least `ms`. */
export function roundStep(ms: number): number {
  const unit = [86_400_000, 3_600_000, 60_000, 1000].find((each) => ms > each / 2) ?? 1;
  const steps = unit === 1000 || unit === 60_000 ? [1, 2, 5, 10, 15, 30] : [1, 2, 5, 10, 20, 50, 100, 200, 500];
  return unit * (steps.find((step) => step * unit >= ms) ?? Math.ceil(ms / unit));
}

/** At most `count` ticks in view. Each run counts from its own start, as its steps do. */
export function ticksOf(runs: Range[], view: Range, count: number): Tick[] {
  const least = (view.to - view.from) / count;
  const step = roundStep(least);
  const ticks: Tick[] = [];
  for (const [run, { from, to }] of runs.entries()) {
    const last = Math.min(view.to, to, (runs[run + 1]?.from ?? Infinity) - least);
    const first = Math.max(0, Math.ceil((view.from - from) / step)) * step;
    for (let ms = first; from + ms <= last || (ms === 0 && from <= view.to); ms += step) {
      if (ms > 0 || from - (ticks.at(-1)?.x ?? -Infinity) >= least) ticks.push({ x: from + ms, ms, run });
    }
  }
  return ticks;
}

/** A fraction as a CSS length. */
export function percent(fraction: number): string {
  return `${(fraction * 100).toFixed(3)}%`;
}
