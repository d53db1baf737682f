// Speed, tokens and cost, in words.
import type { JSX } from 'preact';
import type { Usage } from '../../lib/reports/stats/usage';
import { t } from '../../lib/text/i18n';
import { costText, countText, percentText } from '../../lib/text/number';
import { durationText } from '../../lib/text/time';

export const USAGE_FORMATS: Record<keyof Usage, (value: number) => string> = {
  firstTokenMs: durationText,
  tokensPerSecond: (rate) => countText(Number(rate.toFixed(rate < 10 ? 1 : 0))),
  inputTokens: countText,
  outputTokens: countText,
  cacheHits: percentText,
  cost: costText,
};
export const USAGE_FIELDS = Object.keys(USAGE_FORMATS) as (keyof Usage)[];

/** The figures that are known, on one line. */
export function UsageList({ usage, label }: { usage: Usage; label?: string }): JSX.Element | null {
  const known = USAGE_FIELDS.filter((field) => usage[field] !== undefined);
  if (known.length === 0) return null;
  return (
    <p class="usage">
      {label && <strong>{label} </strong>}
      {known.map((field) => (
        <span key={field}>
          <span class="muted">{t(`usage_${field}`)}</span> {USAGE_FORMATS[field](usage[field]!)}{' '}
        </span>
      ))}
    </p>
  );
}
