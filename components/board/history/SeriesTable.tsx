import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Figure, Series } from '../../../lib/reports/stats/figures';
import type { Periods } from '../../../lib/reports/stats/periods';
import { t } from '../../../lib/text/i18n';
import { labelOf } from '../../../lib/text/labels';
import { countText, NONE, percentText } from '../../../lib/text/number';
import { durationText } from '../../../lib/text/time';
import { changeAddress, useAddress } from '../../ui/route';
import { ShowMore } from '../../ui/ShowMore';
import { Notice } from '../Notice';
import { Chart, FIGURE_NAMES, Sparkline } from './Chart';

const PAGE = 12;
const COLUMNS = {
  tools: ['count', 'failureRate', 'denied', 'timed', 'median', 'p95', 'total'],
  models: ['count', 'failureRate', 'timed', 'median', 'p95'],
} as const;

interface Props {
  of: 'tools' | 'models';
  all: Series[];
  periods: Periods;
  note: string;
}

/** The figures of each tool or model, and the chosen one's over time. */
export function SeriesTable({ of, all, periods, note }: Props): JSX.Element {
  const address = useAddress();
  const order = COLUMNS[of].find((column) => column === address.get(of)) ?? (of === 'tools' ? 'total' : 'count');
  const [limit, setLimit] = useState(PAGE);
  const [plottedName, setPlottedName] = useState<string>();
  const sorted = all.toSorted(
    (a, b) => (b[order] ?? -1) - (a[order] ?? -1) || b.count - a.count || a.name.localeCompare(b.name),
  );
  const plotted = all.find(({ name }) => name === plottedName) ?? sorted[0];
  const nameOf = ({ name }: Series): string => (of === 'tools' ? labelOf(name) : name) || t('board_unnamed');
  const countName = t(of === 'tools' ? 'board_calls' : 'board_runs');
  const look = (column: keyof Figure): string =>
    column === 'denied' || column === 'total' ? 'number wide-only' : 'number';

  return (
    <section aria-labelledby={of} data-kind={of === 'tools' ? 'tool' : 'reasoning'}>
      <header class="section-head">
        <h2 id={of}>{t(`board_${of}Title`)}</h2>
      </header>
      <div class="card">
        {!plotted && <Notice title={t('board_noCalls')} />}
        {plotted && (
          <div class="series">
            <div>
              <table>
                <thead>
                  <tr>
                    <th>{t(of === 'tools' ? 'label_tool' : 'label_model')}</th>
                    {COLUMNS[of].map((column) => (
                      <th key={column} class={look(column)} aria-sort={column === order ? 'descending' : undefined}>
                        <button onClick={() => changeAddress({ [of]: column })}>
                          {column === 'count' ? countName : t(FIGURE_NAMES[column])}
                        </button>
                      </th>
                    ))}
                    <td class="wide-only trend" />
                  </tr>
                </thead>
                <tbody>
                  {sorted.slice(0, limit).map((series) => (
                    <tr
                      key={series.name}
                      class={series === plotted ? 'plotted' : undefined}
                      onClick={() => setPlottedName(series.name)}
                    >
                      <th scope="row">
                        <button class="code" aria-pressed={series === plotted} title={t('board_plot', nameOf(series))}>
                          {nameOf(series)}
                        </button>
                      </th>
                      {COLUMNS[of].map((column) => (
                        <td
                          key={column}
                          class={look(column)}
                          data-figure={column}
                          data-nil={!series[column] || undefined}
                        >
                          <Cell figure={series} column={column} />
                        </td>
                      ))}
                      <td class="wide-only">
                        <Sparkline points={series.points} />
                      </td>
                    </tr>
                  ))}
                </tbody>
              </table>
              <ShowMore
                class="quiet more"
                hasMore={all.length > limit}
                label={t('board_more')}
                onClick={() => setLimit(limit * 4)}
              />
            </div>
            <Chart id={of} name={nameOf(plotted)} countName={countName} points={plotted.points} periods={periods} />
          </div>
        )}
        <p class="left-out muted">{note}</p>
      </div>
    </section>
  );
}

function Cell({ figure, column }: { figure: Figure; column: keyof Figure }): JSX.Element {
  const value = figure[column];
  if (value === undefined) return <>{NONE}</>;
  if (column === 'median' || column === 'p95' || column === 'total') return <>{durationText(value)}</>;
  if (column !== 'failureRate') return <>{countText(value)}</>;
  return (
    <>
      {percentText(value)}{' '}
      <small>
        {countText(figure.failed)}/{countText(figure.checked)}
      </small>
    </>
  );
}
