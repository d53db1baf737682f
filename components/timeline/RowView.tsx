import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { t } from '../../lib/text/i18n';
import { isLowerBound } from '../../lib/text/run';
import { momentText } from '../../lib/text/time';
import { Icon } from '../ui/Icon';
import { Outcome } from '../ui/Outcome';
import { fractionOf, percent, type Range } from './axis';
import type { Browser } from './browse';
import { nameOf, outcomeOf, rowLengthText, startText } from './labels';
import { rangeOf, type Row } from './rows';
import { ROW_PX } from './scroller';
import { Strip } from './Strip';

export function RowView({ row, index, browser }: { row: Row; index: number; browser: Browser }): JSX.Element {
  const { view, now, selected, closed } = browser;
  // Panning moves only the bar.
  const labels = useMemo(() => <Labels row={row} now={now} />, [row, row.isOpen && now]);
  return (
    <div
      role="row"
      id={`row-${index}`}
      class={row.run ? 'row run' : 'row'}
      style={{ top: `${index * ROW_PX}px`, '--depth': row.depth }}
      data-index={index}
      data-kind={row.span?.outcome === 'failed' ? 'failed' : row.span?.kind}
      aria-rowindex={index + 2}
      aria-level={row.depth + 1}
      aria-expanded={row.run && !closed.has(row.id)}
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
  return (
    <>
      <div role="gridcell" class="name">
        {row.run ? (
          <span class="twisty">
            <Icon name="right" />
          </span>
        ) : (
          <i class="swatch" />
        )}
        <span class={row.span?.kind === 'tool' ? 'code' : undefined}>
          {nameOf(row)}
          {row.run && <small> {row.parent ? row.run.model : momentText(row.at)}</small>}
        </span>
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
  return (
    <>
      <i
        class="bar"
        data-end={row.isOpen ? 'open' : isLowerBound(row.run ?? row.span) ? 'unseen' : row.span?.outcome}
        style={{ left: percent(from), width: percent(to - from) }}
      />
      {row.run && <Strip rows={row.children} view={view} now={now} />}
    </>
  );
}
