import type { SessionRecord } from '../../lib/storage/history/database';
import type { Settings } from '../../lib/storage/settings';
import type { Reading } from '../ui/hooks';

/** What each section of the options is given. */
export interface SectionProps {
  settings: Settings;
  history: Reading<SessionRecord[]>;
}
