import type { Span } from './timeline';

/** Packs spans, which come in order of start, into the fewest lanes in which none overlap. */
export function lanesOf<T extends Pick<Span, 'startMs' | 'durationMs'>>(spans: T[]): T[][] {
  const lanes: T[][] = [];
  const endOf = ({ startMs = 0, durationMs }: T): number => startMs + durationMs;
  for (const span of spans) {
    const free = lanes.find((lane) => endOf(lane.at(-1)!) <= (span.startMs ?? 0));
    if (free) free.push(span);
    else lanes.push([span]);
  }
  return lanes;
}
