// Searching runs by words and by date.
import { startOf } from '../../lib/reports/stats/periods';
import { t } from '../../lib/text/i18n';

const DAY_FORMATS: Intl.DateTimeFormatOptions[] = [
  { month: 'short', day: 'numeric' },
  { month: 'long', day: 'numeric' },
].flatMap((format) => [format, { ...format, year: 'numeric' }] as Intl.DateTimeFormatOptions[]);
const NUMERIC_FORMATS: Intl.DateTimeFormatOptions[] = [{}, { month: 'numeric', day: 'numeric' }];
const LOOSE_FORMATS = (['short', 'long'] as const).flatMap((style): Intl.DateTimeFormatOptions[] => [
  { weekday: style },
  { month: style },
  { month: style, year: 'numeric' },
]);
const MOST_DAYS = 400;

/** Ignores case, commas and spacing. The spaces at its ends let it match whole words. */
function normal(text: string): string {
  return ` ${text
    .toLowerCase()
    .replace(/[,，\s]+/g, ' ')
    .trim()} `;
}
const withoutZeros = (text: string): string => text.replace(/\b0(?=\d\b)/g, '');

/**
 * Gives a test of whether a run, with its facts as `text`, has every word of `query`. Part of the query may instead
 * be a date from the run's first day to its last: "2026-12-28", "Dec 28", "28 December", "yesterday" or "Monday".
 */
export function searcher(
  query: string,
  now = Date.now(),
): (run: { startedAt: number; updatedAt: number }, text: string) => boolean {
  const wanted = normal(query);
  const formatters = (locales: string[], formats: Intl.DateTimeFormatOptions[]): Intl.DateTimeFormat[] =>
    locales.flatMap((locale) => formats.map((format) => new Intl.DateTimeFormat(locale, format)));
  const locales = [navigator.language, t('language'), 'en-US', 'en-GB'];
  // "Dec 2" asks for one day, and not for December and a 2.
  const hasDay = / \d\d? /.test(wanted);
  const formats = [
    ...formatters(locales, [...DAY_FORMATS, ...(hasDay ? [] : LOOSE_FORMATS)]),
    ...formatters([navigator.language], NUMERIC_FORMATS),
  ];
  const relative = new Intl.RelativeTimeFormat(t('language'), { numeric: 'auto' });

  /** For each way in which the query names `day`, what is left of the query. */
  function readings(day: number): string[] {
    // Swedish writes dates in ISO order.
    const iso = new Date(day).toLocaleDateString('sv');
    const nearby = [0, -1]
      .filter((days) => startOf('day', now, days) === day)
      .map((days) => relative.format(days, 'day'));
    const names = [iso, iso.slice(0, 7), ...nearby, ...formats.map((format) => format.format(day))];
    const words = wanted.split(' ');
    return names.flatMap((name) => {
      const [before, after] = withoutZeros(wanted).split(withoutZeros(normal(name)));
      if (after === undefined) return [];
      return words.toSpliced(before!.split(' ').length, normal(name).trim().split(' ').length).join(' ');
    });
  }
  const readingsByDay = new Map<number, string[]>();

  return ({ startedAt, updatedAt }, text) => {
    const facts = text.toLowerCase();
    const hasAll = (words: string): boolean => words.split(' ').every((word) => facts.includes(word));
    if (hasAll(wanted)) return true;
    for (let back = 0; back < MOST_DAYS; back++) {
      const day = startOf('day', updatedAt, -back);
      if (!readingsByDay.has(day)) readingsByDay.set(day, readings(day));
      if (readingsByDay.get(day)!.some(hasAll)) return true;
      if (day <= startedAt) break;
    }
    return false;
  };
}
