// Speed, tokens and cost, in words.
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

/** The label and the text of each figure that is known. */
export function usageFacts(usage: Usage): [string, string][] {
  return USAGE_FIELDS.flatMap((field) => {
    const value = usage[field];
    return value === undefined ? [] : [[t(`usage_${field}`), USAGE_FORMATS[field](value)]];
  });
}
