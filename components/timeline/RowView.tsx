import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { isLowerBound } from '../../lib/text/run';
import { momentText } from '../../lib/text/time';
import { Icon } from '../ui/Icon';
import { Outcome } from '../ui/Outcome';
import { fractionOf, percent, type Range } from './axis';
import { colourOf, nameOf, numberOf, outcomeOf, rowLengthText, startText } from './labels';
import { isExpanded, rangeOf, type Row } from './rows';
import { ROW_PX } from './scroller';
import type { TimelineState } from './state';
import { Strip } from './Strip';

export function RowView({ row, index, timeline }: { row: Row; index: number; timeline: TimelineState }): JSX.Element {
  const { view, now, selected, toggled, isFiltered } = timeline;
  const depth = row.depth + (row.span && row.group && !isFiltered ? 1 : 0);
  // Panning moves only the bar.
  const labels = useMemo(() => <Labels row={row} now={now} />, [row, row.isOpen && now]);
  return (
    <div
      role="row"
      id={`row-${index}`}
      class={row.run ? 'row run' : 'row'}
      style={{ top: `${index * ROW_PX}px`, '--depth': depth }}
      data-index={index}
      data-kind={row.span && colourOf(row.span)}
      aria-rowindex={index + 2}
      aria-level={depth + 1}
      aria-expanded={isExpanded(row, toggled)}
      aria-selected={row === selected}
    >
      {labels}
      <div role="gridcell" class="track">
        <Bar row={row} view={view} now={now} />
      </div>
    </div>
  );
}

function Labels({ row, now }: { row: Row; now: number }): JSX.Element {
  const outcome = outcomeOf(row);
  const failures = row.run?.spans.filter((span) => span.outcome === 'failed').length ?? 0;
  return (
    <>
      <div role="gridcell" class="name">
        {row.run || row.repeats ? (
          <span class="toggle">
            <Icon name="right" />
          </span>
        ) : (
          <i class="swatch" />
        )}
        {row.run ? (
          <span class="heading">
            <span class="clip">
              {nameOf(row)}
              {failures > 0 && <small class="failures"> · {t('count_failed', countText(failures))}</small>}
            </span>
            <small class="clip"> {row.parent ? row.run.model : momentText(row.at)}</small>
          </span>
        ) : (
          <span class={row.span.kind === 'tool' ? 'code' : undefined} data-number={numberOf(row)}>
            {nameOf(row)}
          </span>
        )}
      </div>
      <div role="gridcell" class="optional">
        {outcome && <Outcome outcome={outcome} />}
      </div>
      <div role="gridcell" class="number muted optional">
        {row.parent && startText(row)}
      </div>
      <div role="gridcell" class="number">
        {rowLengthText(row, now)}
      </div>
    </>
  );
}

function Bar({ row, view, now }: { row: Row; view: Range; now: number }): JSX.Element {
  if (row.x === undefined) return <span class="unplaced">{t('board_unplaced')}</span>;
  const range = rangeOf(row, now);
  const [start, end] = [fractionOf(range.from, view), fractionOf(range.to, view)];
  if (end < 0 || start > 1) return <i class="beyond" data-side={end < 0 ? 'left' : 'right'} />;
  const [from, to] = [Math.max(-0.01, start), Math.min(1.01, end)];
  const isHolder = row.run || row.repeats;
  const inside = row.run ? row.children : (row.repeats?.flatMap((call) => [...(call.lead ?? []), call]) ?? row.lead);
  return (
    <>
      <i
        class={isHolder ? 'bar holder' : 'bar'}
        data-end={row.isOpen ? 'open' : isLowerBound(row.run ?? row.span) ? 'unseen' : row.span?.outcome}
        data-bound={row.span?.batched || undefined}
        style={{ left: percent(from), width: percent(to - from) }}
      />
      {inside && <Strip rows={inside} view={view} now={now} />}
    </>
  );
}
