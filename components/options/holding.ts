import type { Holding } from '../../lib/storage/history/survey';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { runCountText } from '../../lib/text/run';

/** "3 sessions · 12 runs · 48 kB". */
export function holdingText({ sessions, runs, bytes }: Holding): string {
  const [unit, size] = bytes < 1e6 ? ['kilobyte', Math.ceil(bytes / 1e3)] : ['megabyte', bytes / 1e6];
  const space = size.toLocaleString(t('language'), { style: 'unit', unit, maximumFractionDigits: 1 });
  return [t('options_sessions', countText(sessions)), runCountText(runs), space].join(' · ');
}
