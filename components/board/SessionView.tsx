import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { goToTab } from '../../lib/background/live/tabs';
import { sessionKey as keyOf } from '../../lib/storage/history/database';
import { t } from '../../lib/text/i18n';
import { placeText, sessionName } from '../../lib/text/session';
import { statusText } from '../../lib/text/status';
import { familyReader } from '../timeline/family';
import { treeOf } from '../timeline/rows';
import { Timeline } from '../timeline/Timeline';
import { ExportMenu } from '../transfer/ExportMenu';
import { useHistory } from '../ui/hooks';
import { useMarkSeen, type TitledSession } from '../ui/live';
import { sessionHref } from '../ui/route';
import { SessionEdits } from '../ui/SessionEdits';
import { Notice, Unreadable } from './Notice';

interface Props {
  sessionKey: string;
  live: TitledSession[];
  now: number;
}

export function SessionView({ sessionKey, live, now }: Props): JSX.Element | null {
  useMarkSeen(sessionKey);
  const read = useMemo(() => familyReader(sessionKey), []);
  // A new subagent's key is not known in advance, but it shares the origin.
  const site = sessionKey.slice(0, sessionKey.indexOf(' ') + 1);
  const { value: family, error } = useHistory(read, [], (key) => key.startsWith(site));
  const tree = useMemo(() => family && treeOf(family), [family]);
  const session = family?.[0]?.session;

  if (error !== undefined) return <Unreadable />;
  if (!tree) return null;
  if (!session || tree.runs.length === 0) {
    return (
      <>
        <h1 class="visually-hidden">{t('label_session')}</h1>
        <Notice title={t('board_gone')}>
          <a href="#sessions">{t('board_allSessions')}</a>
        </Notice>
      </>
    );
  }

  const { origin, id, parentId } = session;
  const own = live.find(({ key }) => key === sessionKey);
  const host = own ?? live.find((each) => each.origin === origin && each.subagents.some((other) => other.id === id));
  const name = sessionName(session, own?.tabTitle);
  return (
    <>
      <header class="session-head">
        <div>
          <h1>{name}</h1>
          <p class="muted">
            {placeText(session, name)}
            {parentId !== undefined && ' · '}
            {parentId !== undefined && <a href={sessionHref(keyOf({ origin, id: parentId }))}>{t('board_parent')}</a>}
          </p>
        </div>
        <div class="actions">
          {own && own.status.state !== 'idle' && (
            <span class="status" data-kind={own.status.state}>
              {statusText(own.status, now)}
            </span>
          )}
          {host && <button onClick={() => void goToTab(host.tabId)}>{t('label_goToTab')}</button>}
          <ExportMenu session={session} />
          <SessionEdits session={session} name={name} onDeleted={() => location.replace('#sessions')} />
        </div>
      </header>
      {/* Only while a tab is in contact with it is a run known to be going on. */}
      <Timeline tree={tree} now={host?.status.since === undefined ? 0 : now} />
    </>
  );
}
