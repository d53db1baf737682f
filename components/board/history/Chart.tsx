import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Figure } from '../../../lib/reports/stats/figures';
import type { Periods, Unit } from '../../../lib/reports/stats/periods';
import { t } from '../../../lib/text/i18n';
import { countText, NONE } from '../../../lib/text/number';
import { durationText, tickText } from '../../../lib/text/time';
import { percent, roundStep } from '../../timeline/axis';

const DATES: Record<Unit, Intl.DateTimeFormatOptions> = {
  hour: { month: 'short', day: 'numeric', hour: 'numeric' },
  day: { month: 'short', day: 'numeric' },
  week: { month: 'short', day: 'numeric' },
  month: { year: 'numeric', month: 'short' },
  year: { year: 'numeric' },
};
export const FIGURE_NAMES = {
  failed: 'outcome_failed',
  failureRate: 'board_failureRate',
  denied: 'outcome_denied',
  timed: 'board_timed',
  median: 'board_median',
  p95: 'board_p95',
  total: 'board_total',
} as const;
const GRID_LINES = 4;
const DATE_LABELS = 4;

interface Props {
  id: string;
  name: string;
  countName: string;
  points: Figure[];
  periods: Periods;
}

/** The median and p95 of each period, above how many there were. The pointer and the arrow keys read one out. */
export function Chart({ id, name, countName, points, periods }: Props): JSX.Element {
  const [pointed, setPointed] = useState(-1);
  const active = points[pointed] ? pointed : points.findLastIndex(({ count }) => count > 0);
  const highest = Math.max(1, ...points.map(({ p95 = 0 }) => p95));
  const step = roundStep(highest / GRID_LINES);
  const lines = Math.ceil(highest / step);
  const most = Math.max(...points.map(({ count }) => count));
  const dates = new Intl.DateTimeFormat(navigator.language, DATES[periods.unit]);
  const title = t(`board_by_${periods.unit}`, name);

  function reading(index: number): string {
    const { count, failed, timed, median, p95 } = points[index]!;
    const figures = [
      [countName, countText(count)],
      [t(FIGURE_NAMES.failed), countText(failed)],
      [t(FIGURE_NAMES.timed), countText(timed)],
      [t(FIGURE_NAMES.median), timeText(median)],
      [t(FIGURE_NAMES.p95), timeText(p95)],
    ];
    return [dates.format(periods.starts[index]), ...figures.map((pair) => pair.join('\u00a0'))].join(' · ');
  }

  function onKeyDown(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    setPointed(Math.max(0, Math.min(points.length - 1, active + by)));
  }

  const every = Math.ceil(points.length / DATE_LABELS);
  return (
    <figure class="chart">
      <figcaption>
        <strong>{title}</strong>
        {(['median', 'p95', 'failed'] as const).map((figure) => (
          <span key={figure} class="muted">
            <i class={`swatch ${figure}`} /> {t(FIGURE_NAMES[figure])}
          </span>
        ))}
      </figcaption>
      <div class="plot">
        <div class="scale muted" aria-hidden="true">
          {Array.from({ length: lines + 1 }, (_, line) => (
            <span key={line} style={{ bottom: percent(line / lines) }}>
              {tickText(line * step)}
            </span>
          ))}
        </div>
        <span class="count-name muted" aria-hidden="true">
          {countName}
        </span>
        <div
          class="periods"
          role="listbox"
          tabIndex={0}
          aria-label={title}
          aria-orientation="horizontal"
          aria-activedescendant={`${id}-${active}`}
          onKeyDown={onKeyDown}
        >
          {points.map(({ count, failed, median, p95 }, index) => (
            <div
              key={index}
              id={`${id}-${index}`}
              role="option"
              aria-label={reading(index)}
              aria-selected={index === active}
              data-date={index % every === every >> 1 ? dates.format(periods.starts[index]) : undefined}
              onPointerEnter={() => setPointed(index)}
            >
              <div class="times">
                {p95 !== undefined && <i class="p95" style={{ height: percent(p95 / (lines * step)) }} />}
                {median !== undefined && <i class="median" style={{ height: percent(median / (lines * step)) }} />}
              </div>
              <div class="counts">
                {count > 0 && <i class="count" style={{ height: percent(count / most) }} />}
                {failed > 0 && <i class="failed" style={{ height: percent(failed / most) }} />}
              </div>
            </div>
          ))}
        </div>
      </div>
      <p class="reading">{reading(active)}</p>
    </figure>
  );
}

/** The median of each period, small enough for a table's row. */
export function Sparkline({ points }: { points: Figure[] }): JSX.Element {
  const highest = Math.max(1, ...points.map(({ median = 0 }) => median));
  const bars = points.map(({ median }, index) =>
    median === undefined ? '' : `M${index} 1v${-Math.max(0.06, median / highest)}h.7V1z`,
  );
  return (
    <svg
      class="sparkline"
      viewBox={`0 0 ${Math.max(12, points.length)} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path d={bars.join('')} />
    </svg>
  );
}

function timeText(ms: number | undefined): string {
  return ms === undefined ? NONE : durationText(ms);
}
