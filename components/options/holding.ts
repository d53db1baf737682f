import type { Holding } from '../../lib/storage/history/survey';
import { t } from '../../lib/text/i18n';

/** "3 sessions · 12 runs · 48 kB". */
export function holdingText({ sessions, runs, bytes }: Holding): string {
  const [unit, size] = bytes < 1e6 ? ['kilobyte', Math.ceil(bytes / 1e3)] : ['megabyte', bytes / 1e6];
  const space = size.toLocaleString(t('language'), { style: 'unit', unit, maximumFractionDigits: 1 });
  return [countText('sessions', sessions), countText('runs', runs), space].join(' · ');
}

export function countText(what: 'sessions' | 'runs', count: number): string {
  return t(what === 'runs' ? 'count_runs' : 'options_sessions', count.toLocaleString(t('language')));
}
