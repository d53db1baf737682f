import type { JSX } from 'preact';
import type { Figures } from '../../../lib/reports/stats/figures';
import { t } from '../../../lib/text/i18n';
import { countText } from '../../../lib/text/number';
import { USAGE_FIELDS, UsageFigure } from '../../ui/usage';

/** Each model's speed, tokens and cost. A figure that no harness gave has no column. */
export function UsageTable({ models }: { models: Figures['usage'] }): JSX.Element | null {
  const fields = USAGE_FIELDS.filter(
    (field) => field !== 'firstTokenMs' && models.some((model) => model[field] !== undefined),
  );
  if (fields.length === 0) return null;
  return (
    <section aria-labelledby="usage">
      <h2 id="usage" class="section-head">
        {t('board_usageTitle')}
      </h2>
      <div class="card">
        <div class="usage-table" role="group" aria-labelledby="usage" tabIndex={0}>
          <table>
            <thead>
              <tr>
                <th>{t('label_model')}</th>
                <th class="number">{t('board_runs')}</th>
                {fields.map((field) => (
                  <th key={field} class="number">
                    {t(`usage_${field}`)}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {models
                .toSorted((a, b) => b.runs - a.runs)
                .map((model) => (
                  <tr key={model.name}>
                    <th scope="row" class="code">
                      {model.name || t('board_unnamed')}
                    </th>
                    <td class="number">{countText(model.runs)}</td>
                    {fields.map((field) => (
                      <td key={field} class="number">
                        <UsageFigure usage={model} field={field} />
                      </td>
                    ))}
                  </tr>
                ))}
            </tbody>
          </table>
        </div>
        <p class="left-out muted">{t('board_usageNote')}</p>
      </div>
    </section>
  );
}
