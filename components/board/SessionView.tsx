import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Ranked } from '../../lib/background/alerts/rank';
import { command } from '../../lib/messaging/command';
import { t } from '../../lib/text/i18n';
import { statusText } from '../../lib/text/status';
import { familyReader } from '../timeline/family';
import { SessionPage } from '../timeline/SessionPage';
import { ExportMenu } from '../transfer/ExportMenu';
import { useHistory, useParent } from '../ui/hooks';
import { useMarkSeen, useSessionName } from '../ui/live';
import { SessionEdits } from '../ui/SessionEdits';
import { Notice, Unreadable } from './Notice';

interface Props {
  sessionKey: string;
  runAt?: number;
  live: Ranked[];
  /** A tab is in contact with it. Only then is a stored run known to be going on. */
  isGoing: boolean;
  now: number;
}

export function SessionView({ sessionKey, runAt, live, isGoing, now }: Props): JSX.Element | null {
  useMarkSeen(sessionKey);
  const nameOf = useSessionName();
  const read = useMemo(() => familyReader(sessionKey), []);
  // A new subagent's key is not known in advance, but it shares the origin.
  const site = sessionKey.slice(0, sessionKey.indexOf(' ') + 1);
  const { value: family, error } = useHistory(read, [], (key) => key.startsWith(site));
  const session = family?.[0]?.session;
  const parent = useParent(session);

  if (error !== undefined) return <Unreadable />;
  if (!family) return null;
  if (!session || family[0]!.runs.length === 0) {
    return (
      <>
        <h1 class="visually-hidden">{t('label_session')}</h1>
        <Notice title={t('board_gone')}>
          <a href="#sessions">{t('board_allSessions')}</a>
        </Notice>
      </>
    );
  }

  const { origin, id } = session;
  const own = live.find(({ key }) => key === sessionKey);
  const host = own ?? live.find((each) => each.origin === origin && each.subagents.some((other) => other.id === id));
  const name = nameOf(session);
  return (
    <SessionPage family={family} name={name} parentKey={parent?.key} now={isGoing ? now : 0} runAt={runAt}>
      {own && own.status.state !== 'idle' && (
        <span class="status" data-kind={own.status.state}>
          {statusText(own.status, now)}
        </span>
      )}
      {host && <button onClick={() => void command('visit', host.key)}>{t('label_goToSession')}</button>}
      <ExportMenu session={session} />
      <SessionEdits session={session} name={name} onDeleted={() => location.replace('#sessions')} />
    </SessionPage>
  );
}
