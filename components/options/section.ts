import type { SessionRecord } from '../../lib/history/database';
import type { Settings } from '../../lib/settings';
import type { Reading } from '../shared/hooks';

/** What each section of the options is given. */
export interface SectionProps {
  settings: Settings;
  history: Reading<SessionRecord[]>;
}
