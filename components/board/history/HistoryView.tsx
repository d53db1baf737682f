import type { JSX } from 'preact';
import { ask } from '../../../lib/reports/stats/ask';
import type { Figures } from '../../../lib/reports/stats/figures';
import { t } from '../../../lib/text/i18n';
import { countText } from '../../../lib/text/number';
import { useHistory } from '../../ui/hooks';
import { changeAddress, useAddress } from '../../ui/route';
import { Notice, Unreadable } from '../Notice';
import { chosenIn, filterOf, Filters } from './Filters';
import { SeriesTable } from './SeriesTable';
import { UsageTable } from './UsageTable';
import './history.css';

export function HistoryView(): JSX.Element {
  const chosen = chosenIn(useAddress());
  const asked = JSON.stringify(chosen);
  const { value, error } = useHistory(
    async () => ({ asked, figures: await ask('figures', filterOf(chosen)) }),
    [asked],
  );
  const isReading = error === undefined && value?.asked !== asked;
  return (
    <>
      <header class="history-head">
        <h1>{t('board_history')}</h1>
        <p class="muted">{t('board_past')}</p>
      </header>
      <Filters chosen={chosen} choices={value?.figures.choices} onChange={changeAddress} />
      <div class="figures" aria-busy={isReading}>
        {error !== undefined && <Unreadable />}
        {!value && isReading && <Notice title={t('board_reading')} />}
        {value && <Tables {...value.figures} isFiltered={Object.values(chosen).some(Boolean)} />}
      </div>
    </>
  );
}

function Tables({
  periods,
  tools,
  models,
  usage,
  subagentRuns,
  leftOut,
  isFiltered,
}: Figures & { isFiltered: boolean }): JSX.Element {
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
  const { denied, unseen, bounded, untimedRuns, noFirstToken, unchecked } = leftOut;
  const modelsNote = t('board_modelsLeftOut', ...[untimedRuns, noFirstToken].map(countText));
  return (
    <>
      <SeriesTable
        of="tools"
        all={tools}
        periods={periods}
        note={t('board_toolsLeftOut', ...[denied, unseen, untimedRuns, unchecked, bounded].map(countText))}
      />
      <SeriesTable
        of="models"
        all={models}
        periods={periods}
        note={subagentRuns > 0 ? `${modelsNote} ${t('board_subagentRuns', countText(subagentRuns))}` : modelsNote}
      />
      <UsageTable models={usage} />
    </>
  );
}
