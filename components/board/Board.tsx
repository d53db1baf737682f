import type { JSX } from 'preact';
import { goingKeys } from '../../lib/reports/in-progress';
import { writeSettings } from '../../lib/storage/settings';
import { t } from '../../lib/text/i18n';
import { labelledKey } from '../../lib/text/labels';
import { useSettings } from '../ui/hooks';
import { useLive } from '../ui/live';
import { useRoute } from '../ui/route';
import { HistoryView } from './history/HistoryView';
import { Layout } from './Layout';
import { Live } from './Live';
import { Recent } from './Recent';
import { SessionList } from './SessionList';
import { SessionView } from './SessionView';

export function Board(): JSX.Element {
  const route = useRoute();
  const { view } = route;
  const { presences, live, now } = useLive(1000);
  const settings = useSettings();
  const going = goingKeys(presences ?? [], now);
  const needy = live.filter(({ urgency }) => urgency === 'needsYou').length;

  const bar = (
    <>
      <nav>
        <a href="#sessions" aria-current={view === 'history' ? undefined : view === 'sessions' ? 'page' : true}>
          {t('board_sessions')}
        </a>
        <a href="#history" aria-current={view === 'history' ? 'page' : undefined}>
          {t('board_history')}
        </a>
      </nav>
      <span class="statuses" role="status">
        {needy > 0 && (
          <a class="needy" href="#sessions">
            {t('toolbar_needsYou', needy)}
          </a>
        )}
        {settings?.paused && (
          <span class="paused" title={t('notice_pausedText')}>
            {t('notice_paused')}
            <button onClick={() => void writeSettings({ paused: false })}>{t('notice_resume')}</button>
          </span>
        )}
      </span>
      <div class="actions">
        <a href="options.html">{t('label_options')}</a>
      </div>
    </>
  );
  return (
    <Layout view={view} place={view === 'session' ? route.key : view} bar={bar}>
      {view === 'session' && (
        <SessionView
          key={labelledKey(route.key)}
          sessionKey={route.key}
          runAt={route.runAt}
          live={live}
          isGoing={going.includes(route.key)}
          now={now}
        />
      )}
      {view === 'history' && <HistoryView />}
      {view === 'sessions' && (
        <>
          <h1 class="visually-hidden">{t('label_board')}</h1>
          {presences && <Live sessions={live} now={now} />}
          {presences && <Recent going={going} />}
          <SessionList />
        </>
      )}
    </Layout>
  );
}
