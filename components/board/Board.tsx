import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { t } from '../../lib/text/i18n';
import { liveSessions } from '../../lib/background/live/sessions';
import { useNow, usePresences } from '../shared/hooks';
import { useTabTitles } from '../shared/tab-titles';
import './board.css';
import { HistoryView } from './history/HistoryView';
import { Live, type Titled } from './Live';
import { useRoute } from './route';
import { SessionView } from './SessionView';
import { SessionList } from './SessionList';

export function Board(): JSX.Element {
  const route = useRoute();
  const presences = usePresences();
  const titleOf = useTabTitles();
  const isBusy = presences?.some(({ sessions }) => sessions.some(({ status }) => status.state !== 'idle'));
  const now = useNow(Boolean(isBusy) && route.view !== 'history');
  const live: Titled[] = liveSessions(presences ?? [], now).map((each) => ({ ...each, tabTitle: titleOf(each) }));

  // The link that led here has gone with its view, so the keyboard starts again from the top of the new one.
  const main = useRef<HTMLElement>(null);
  const place = route.view === 'session' ? route.key : route.view;
  const first = useRef(place);
  useEffect(() => {
    if (place !== first.current && document.activeElement === document.body)
      main.current!.focus({ preventScroll: true });
    first.current = '';
    scrollTo(0, 0);
  }, [place]);

  const needy = live.filter(({ urgency }) => urgency === 'needsYou').length;
  return (
    <>
      <header class="top-bar">
        <span class="brand">
          <img src="/icons/icon-48.png" alt="" width={20} height={20} />
          Waitlight
        </span>
        <nav>
          <a
            href="#sessions"
            aria-current={route.view === 'history' ? undefined : route.view === 'sessions' ? 'page' : true}
          >
            {t('board_sessions')}
          </a>
          <a href="#history" aria-current={route.view === 'history' ? 'page' : undefined}>
            {t('board_history')}
          </a>
        </nav>
        <span role="status">
          {needy > 0 && (
            <a class="needy" href="#sessions">
              {t('board_needy', needy)}
            </a>
          )}
        </span>
        <div class="actions">
          <a href="options.html">{t('board_options')}</a>
        </div>
      </header>
      <main ref={main} tabIndex={-1} data-view={route.view}>
        {route.view === 'session' && <SessionView key={route.key} sessionKey={route.key} live={live} now={now} />}
        {route.view === 'history' && <HistoryView />}
        {route.view === 'sessions' && (
          <>
            <h1 class="visually-hidden">{t('board_title')}</h1>
            {presences && <Live sessions={live} now={now} />}
            <SessionList live={live} />
          </>
        )}
      </main>
    </>
  );
}
