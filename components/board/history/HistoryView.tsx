import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { askFigures } from '../../../lib/reports/stats/ask';
import type { Figures } from '../../../lib/reports/stats/figures';
import { t } from '../../../lib/text/i18n';
import { countText } from '../../../lib/text/number';
import { useHistory } from '../../ui/hooks';
import { Notice, Unreadable } from '../Notice';
import { filterOf, Filters, NOTHING_CHOSEN } from './Filters';
import { SeriesTable } from './SeriesTable';
import './history.css';

export function HistoryView(): JSX.Element {
  const [chosen, setChosen] = useState(NOTHING_CHOSEN);
  const { value, error } = useHistory(async () => ({ chosen, figures: await askFigures(filterOf(chosen)) }), [chosen]);
  const isReading = error === undefined && value?.chosen !== chosen;
  return (
    <>
      <header class="history-head">
        <h1>{t('board_history')}</h1>
        <p class="muted">{t('board_past')}</p>
      </header>
      <Filters chosen={chosen} choices={value?.figures.choices} onChange={setChosen} />
      <div class="figures" aria-busy={isReading}>
        {error !== undefined && <Unreadable />}
        {!value && isReading && <Notice title={t('board_reading')} />}
        {value && <Tables {...value.figures} isFiltered={Object.values(value.chosen).some(Boolean)} />}
      </div>
    </>
  );
}

function Tables({ periods, tools, models, leftOut, isFiltered }: Figures & { isFiltered: boolean }): JSX.Element {
  if (models.length === 0) {
    return (
      <div class="card">
        {isFiltered ? (
          <Notice title={t('board_noRuns')} />
        ) : (
          <Notice title={t('board_empty')}>{t('board_emptyHint')}</Notice>
        )}
      </div>
    );
  }
  const { denied, unseen, partial, noFirstToken } = leftOut;
  return (
    <>
      <SeriesTable
        of="tools"
        all={tools}
        periods={periods}
        note={t('board_toolsLeftOut', ...[denied, unseen, partial].map(countText))}
      />
      <SeriesTable
        of="models"
        all={models}
        periods={periods}
        note={t('board_modelsLeftOut', ...[partial, noFirstToken].map(countText))}
      />
    </>
  );
}
