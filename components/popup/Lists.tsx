import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Ranked } from '../../lib/background/alerts/rank';
import { listSessions } from '../../lib/storage/history/read';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { placeText } from '../../lib/text/session';
import { useHistory } from '../ui/hooks';
import { IconButton } from '../ui/Icon';
import { useLiveList, useSessionName } from '../ui/live';
import { Outcome } from '../ui/Outcome';
import { ShowMore } from '../ui/ShowMore';
import { readTopLevel } from '../ui/top-level';
import { Empty } from './Empty';
import { goToSession } from './leave';
import { Light, liveText } from './State';

interface Props {
  live: Ranked[];
  current?: string;
  now: number;
  /** Each session gets three lines, and its row is the only control. */
  isRoomy?: boolean;
  onPick(key: string): void;
}

/** The sessions of every open tab, most urgent first. */
export function LiveList({ live, current, now, isRoomy, onPick }: Props): VNode {
  const sessions = useLiveList(live);
  return (
    <section class={isRoomy ? 'live roomy' : 'live'} aria-labelledby="live">
      <h2 id="live" class="caption">
        {t('popup_live')} · {live.length}
      </h2>
      <ul>
        {sessions.map((session) => {
          const { name, alert, stored } = session;
          const urgency = alert ?? session.urgency;
          return (
            <li key={session.key} data-urgency={urgency}>
              <button class="row" aria-current={session.key === current} onClick={() => onPick(session.key)}>
                <Light session={{ ...session, urgency }} />
                <span class="name clip" title={name}>
                  {name}
                </span>
                {session.isUnseen && <span class="unseen-mark">{t('status_unseen')}</span>}
                <span class="doing clip">{liveText(session, now)}</span>
                {isRoomy && <span class="facts clip">{placeText(stored ?? session, name)}</span>}
              </button>
              {!isRoomy && (
                <IconButton icon="go" label={t('popup_goTo', name)} onClick={() => goToSession(session.key)} />
              )}
            </li>
          );
        })}
      </ul>
    </section>
  );
}

const PAGE = 30;

/** Stored sessions, the most recently active first. */
export function HistoryList({ onPick }: Pick<Props, 'onPick'>): VNode | null {
  const nameOf = useSessionName();
  const [count, setCount] = useState(PAGE);
  const { value: sessions } = useHistory(
    async () => listSessions({ limit: count + 1, keep: await readTopLevel() }),
    [count],
  );
  if (!sessions) return null;
  if (sessions.length === 0) return <Empty hasNextStep={false} />;
  return (
    <>
      <ul class="history card" aria-label={t('popup_history')}>
        {sessions.slice(0, count).map((session) => {
          const name = nameOf(session);
          return (
            <li key={session.key}>
              <button class="row" onClick={() => onPick(session.key)}>
                <span class="name clip">{name}</span>
                <Outcome outcome={session.outcome} />
                <span class="facts clip">{placeText(session, name)}</span>
                <span class="facts">{t('count_runs', countText(session.runs))}</span>
              </button>
            </li>
          );
        })}
      </ul>
      <ShowMore
        class="more"
        hasMore={sessions.length > count}
        label={t('popup_earlierSessions')}
        onClick={() => setCount(count + PAGE)}
      />
    </>
  );
}
