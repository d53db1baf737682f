import type { JSX } from 'preact';
import type { SpanKind } from '../../lib/model/timeline';
import { fractionOf, type Range } from './axis';
import { colourOf } from './labels';
import { lengthOf, type Row } from './rows';

const WIDTH = 1000;
/** Each kind's lane. Later kinds are painted over earlier ones, so that a failure or an approval is never covered. */
const LANES = {
  waiting: 0,
  reasoning: 0,
  output: 0,
  call: 0,
  tool: 1,
  retry: 0,
  compaction: 0,
  approval: 2,
  failed: 1,
};

interface Props {
  rows: Row[];
  view: Range;
  now: number;
  /** The model, the tools and the person each get a lane. */
  hasLanes?: boolean;
}

/** Any number of steps in one small picture. Those that fall on the same pixels are merged. */
export function Strip({ rows, view, now, hasLanes }: Props): JSX.Element {
  const pieces = new Map(Object.keys(LANES).map((kind) => [kind as SpanKind | 'failed', [] as Range[]]));
  for (const row of rows) {
    if (!row.span || row.repeats || row.x === undefined) continue;
    const [start, end] = [fractionOf(row.x, view), fractionOf(row.x + lengthOf(row, now), view)];
    if (end < 0 || start > 1) continue;
    const from = Math.max(0, start * WIDTH);
    const to = Math.min(WIDTH, Math.max(end * WIDTH, from + 0.5));
    const peers = pieces.get(colourOf(row.span))!;
    const last = peers.at(-1);
    if (last && from >= last.from && from <= last.to + 0.5) last.to = Math.max(last.to, to);
    else peers.push({ from, to });
  }
  return (
    <svg class="strip" viewBox={`0 0 ${WIDTH} ${hasLanes ? 14 : 4}`} preserveAspectRatio="none" aria-hidden="true">
      {[...pieces].map(([kind, ranges]) => {
        const y = hasLanes ? 5 * LANES[kind] : 0;
        const outline = ranges.map(({ from, to }) => `M${from.toFixed(1)} ${y}v4H${to.toFixed(1)}v-4z`).join('');
        return outline && <path key={kind} data-kind={kind} d={outline} />;
      })}
    </svg>
  );
}
