import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { hostText, sessionFacts, sessionName } from '../../lib/text/session';
import { listSessions, readSession } from '../../lib/storage/history/read';
import { t } from '../../lib/text/i18n';
import type { LiveSession } from '../../lib/background/live/sessions';
import { goToTab } from '../../lib/background/live/tabs';
import { useHistory } from '../shared/hooks';
import { useUnseen } from '../shared/unseen';
import { isRoot } from './choose';
import { Empty } from './Empty';
import { IconButton } from './Icon';
import { leave } from './leave';
import { Outcome } from './Outcome';
import { Light, liveText } from './State';

interface Props {
  live: LiveSession[];
  titleOf(session: LiveSession | undefined): string | undefined;
  onPick(key: string): void;
}

/** The sessions of every open tab, most urgent first. */
export function LiveList({ live, current, now, titleOf, onPick }: Props & { current?: string; now: number }): VNode {
  const sessions = useUnseen(live);
  const keys = live.map(({ key }) => key);
  const { value: stored } = useHistory(
    () => Promise.all(keys.map(readSession)),
    [JSON.stringify(keys.toSorted())],
    (key) => keys.includes(key),
  );
  return (
    <section class="live" aria-labelledby="live">
      <h2 id="live" class="caption">
        {t('popup_live')} · {live.length}
      </h2>
      <ul>
        {sessions.map((session) => {
          const name = sessionName(stored?.find((each) => each?.key === session.key) ?? session, titleOf(session));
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
              <IconButton name="go" label={t('popup_goTo', name)} onClick={() => leave(goToTab(session.tabId))} />
            </li>
          );
        })}
      </ul>
    </section>
  );
}

const PAGE = 30;

/** Stored sessions, the most recently active first. */
export function HistoryList({ live, titleOf, onPick }: Props): VNode | null {
  const [count, setCount] = useState(PAGE);
  const { value: sessions } = useHistory(() => listSessions({ limit: count + 1, keep: isRoot }), [count]);
  if (!sessions) return null;
  if (sessions.length === 0) return <Empty hasNextStep={false} />;
  return (
    <>
      <ul class="history card" aria-label={t('popup_history')}>
        {sessions.slice(0, count).map((session) => {
          const [name, facts] = [
            sessionName(session, titleOf(live.find(({ key }) => key === session.key))),
            sessionFacts(session),
          ];
          const runs = t(session.runs === 1 ? 'popup_oneRun' : 'popup_runs', session.runs);
          return (
            <li key={session.key}>
              <button class="row" onClick={() => onPick(session.key)}>
                <span class="name clip">{name}</span>
                <Outcome outcome={session.outcome} />
                <span class="facts clip">{name === facts ? hostText(session.origin) : facts}</span>
                <span class="facts">{runs}</span>
              </button>
            </li>
          );
        })}
      </ul>
      {sessions.length > count && (
        <button class="more" onClick={() => setCount(count + PAGE)}>
          {t('popup_earlierSessions')}
        </button>
      )}
    </>
  );
}
