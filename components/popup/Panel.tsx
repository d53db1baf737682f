import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { command } from '../../lib/messaging/command';
import { readSession } from '../../lib/storage/history/read';
import { t } from '../../lib/text/i18n';
import { labelledKey } from '../../lib/text/labels';
import { useKeptFocus } from '../ui/focus';
import { useHistory, useSettings } from '../ui/hooks';
import { useLive } from '../ui/live';
import { LiveList } from './Lists';
import { SessionView } from './SessionView';
import { TopBar } from './TopBar';
import './popup.css';

/**
 * The side panel: every live session, beside any page. A click goes to one, and shows its runs under the list. It stays
 * open while the user looks elsewhere, so only that click counts as seeing the session.
 */
export function Panel(): VNode {
  const { presences, live, now } = useLive(1000);
  // For the labels of tools.
  useSettings();
  useKeptFocus();
  const [picked, setPicked] = useState<string>();
  const { value: record } = useHistory(
    async () => (picked ? readSession(picked) : undefined),
    [picked],
    (key) => key === picked,
  );
  const stored = record?.key === picked ? record : undefined;
  const session = stored ?? live.find(({ key }) => key === picked);

  function visit(key: string): void {
    setPicked(key);
    void command('visit', key);
  }

  return (
    <>
      <TopBar sessionKey={stored?.key} />
      <main tabIndex={-1}>
        {live.length > 0 && <LiveList live={live} current={picked} now={now} onPick={visit} isRoomy />}
        {presences && live.length === 0 && (
          <div class="empty">
            <h2>{t('panel_empty')}</h2>
            <p class="muted">{t('panel_emptyHint')}</p>
          </div>
        )}
        {session && (
          <SessionView
            key={labelledKey(session.key)}
            session={session}
            stored={stored}
            live={live}
            now={now}
            onPick={setPicked}
          />
        )}
      </main>
    </>
  );
}
