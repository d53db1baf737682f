// Where things go on a run's timeline.
import { lanesOf } from '../../lib/model/lanes';
import type { Span } from '../../lib/model/timeline';
import type { RunDetail } from './detail';

export interface Track {
  name: 'model' | 'you' | 'tools' | 'subagents';
  lanes: Span[][];
}

/** About how many pixels wide a lane is. */
const RESOLUTION = 300;

/** The tracks that have something to draw. A span whose start was not seen has no place on any. */
export function tracksOf({ run, delegated }: RunDetail): Track[] {
  const placed = (spans: Span[]): Span[] => spans.filter(({ startMs }) => startMs !== undefined);
  const own = Object.groupBy(placed(run.spans), ({ kind }) =>
    kind === 'tool' ? 'tools' : kind === 'approval' ? 'you' : 'model',
  );
  // Subagents that do not overlap share a lane. Each is packed as one span, and drawn as its own.
  const spansOf = new Map<Span, Span[]>(
    delegated.map(({ run: { startedAt, durationMs, spans } }) => {
      const startMs = startedAt - run.startedAt;
      const moved = placed(spans).map((span) => ({ ...span, startMs: startMs + span.startMs! }));
      return [{ kind: 'tool', startMs, durationMs }, moved];
    }),
  );
  const tracks: Track[] = [
    { name: 'model', lanes: own.model ? [own.model] : [] },
    { name: 'you', lanes: own.you ? [own.you] : [] },
    { name: 'tools', lanes: lanesOf(own.tools ?? []) },
    { name: 'subagents', lanes: lanesOf([...spansOf.keys()]).map((lane) => lane.flatMap((one) => spansOf.get(one)!)) },
  ];
  return tracks
    .filter(({ lanes }) => lanes.length > 0)
    .map(({ name, lanes }) => ({ name, lanes: lanes.map((lane) => visibleOf(lane, run.durationMs)) }));
}

/** Of the spans that begin in one pixel, the longest is drawn, and one that failed. So a lane's cost has a bound. */
function visibleOf(lane: Span[], totalMs: number): Span[] {
  if (lane.length <= RESOLUTION) return lane;
  const pixels = Map.groupBy(lane, ({ startMs = 0 }) => Math.floor((RESOLUTION * startMs) / totalMs));
  return [...pixels.values()].flatMap((spans) => {
    const longest = spans.reduce((a, b) => (b.durationMs > a.durationMs ? b : a));
    return [...new Set([longest, spans.find(({ outcome }) => outcome === 'failed') ?? longest])];
  });
}
