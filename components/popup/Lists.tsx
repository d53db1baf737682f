import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { goToTab } from '../../lib/background/live/tabs';
import { listSessions } from '../../lib/storage/history/read';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { hostText, sessionFacts, sessionName } from '../../lib/text/session';
import { useHistory } from '../ui/hooks';
import { IconButton } from '../ui/Icon';
import { useLiveList, type TitledSession } from '../ui/live';
import { Outcome } from '../ui/Outcome';
import { ShowMore } from '../ui/ShowMore';
import { readTopLevel } from '../ui/top-level';
import { Empty } from './Empty';
import { leave } from './leave';
import { Light, liveText } from './State';

interface Props {
  live: TitledSession[];
  onPick(key: string): void;
}

/** The sessions of every open tab, most urgent first. */
export function LiveList({ live, current, now, onPick }: Props & { current?: string; now: number }): VNode {
  const sessions = useLiveList(live);
  return (
    <section class="live" aria-labelledby="live">
      <h2 id="live" class="caption">
        {t('popup_live')} · {live.length}
      </h2>
      <ul>
        {sessions.map((session) => {
          const { name } = session;
          return (
            <li key={session.key} data-urgency={session.urgency}>
              <button class="row" aria-current={session.key === current} onClick={() => onPick(session.key)}>
                <Light session={session} />
                <span class="name clip" title={name}>
                  {name}
                </span>
                {session.isUnseen && <span class="unseen-mark">{t('status_unseen')}</span>}
                <span class="doing clip">{liveText(session, now)}</span>
              </button>
              <IconButton icon="go" label={t('popup_goTo', name)} onClick={() => leave(goToTab(session.tabId))} />
            </li>
          );
        })}
      </ul>
    </section>
  );
}

const PAGE = 30;

/** Stored sessions, the most recently active first. */
export function HistoryList({ live, onPick }: Props): VNode | null {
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
          const name = sessionName(session, live.find(({ key }) => key === session.key)?.tabTitle);
          const facts = sessionFacts(session);
          return (
            <li key={session.key}>
              <button class="row" onClick={() => onPick(session.key)}>
                <span class="name clip">{name}</span>
                <Outcome outcome={session.outcome} />
                <span class="facts clip">{name === facts ? hostText(session.origin) : facts}</span>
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
