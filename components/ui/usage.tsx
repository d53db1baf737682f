// Speed, tokens and cost, in words.
import type { JSX } from 'preact';
import type { Usage, UsageFigures } from '../../lib/reports/stats/usage';
import { t } from '../../lib/text/i18n';
import { costText, countText, NONE, percentText } from '../../lib/text/number';
import { durationText } from '../../lib/text/time';

const FORMATS: Record<keyof UsageFigures, (value: number) => string> = {
  firstTokenMs: durationText,
  tokensPerSecond: (rate) => countText(Number(rate.toFixed(rate < 10 ? 1 : 0))),
  inputTokens: countText,
  outputTokens: countText,
  cacheHits: percentText,
  cost: costText,
};
export const USAGE_FIELDS = Object.keys(FORMATS) as (keyof UsageFigures)[];

/** One figure, which says so if it is not about all the runs. */
export function UsageFigure({ usage, field }: { usage: Usage; field: keyof UsageFigures }): JSX.Element {
  const { [field]: value, atLeast, cacheRuns } = usage;
  if (value === undefined) return <>{NONE}</>;
  const text = FORMATS[field](value);
  if (atLeast?.includes(field)) return <span title={t('usage_atLeast')}>≥ {text}</span>;
  return <>{field === 'cacheHits' && cacheRuns ? t('usage_inRuns', countText(cacheRuns), text) : text}</>;
}

/** The figures that are known, on one line. */
export function UsageList({ usage, label }: { usage: Usage; label?: string }): JSX.Element | null {
  const known = USAGE_FIELDS.filter((field) => usage[field] !== undefined);
  if (known.length === 0) return null;
  return (
    <p class="usage">
      {label && <strong>{label} </strong>}
      {known.map((field) => (
        <span key={field}>
          <span class="muted">{t(`usage_${field}`)}</span> <UsageFigure usage={usage} field={field} />{' '}
        </span>
      ))}
    </p>
  );
}
