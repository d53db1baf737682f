import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { t } from '../../lib/text/i18n';
import { useLive } from '../ui/live';
import { useRoute } from '../ui/route';
import { HistoryView } from './history/HistoryView';
import { Live } from './Live';
import { SessionList } from './SessionList';
import { SessionView } from './SessionView';
import './board.css';

export function Board(): JSX.Element {
  const route = useRoute();
  const { presences, live, now } = useLive(1000);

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
              {t('toolbar_needsYou', needy)}
            </a>
          )}
        </span>
        <div class="actions">
          <a href="options.html">{t('label_options')}</a>
        </div>
      </header>
      <main ref={main} tabIndex={-1} data-view={route.view}>
        {route.view === 'session' && <SessionView key={route.key} sessionKey={route.key} live={live} now={now} />}
        {route.view === 'history' && <HistoryView />}
        {route.view === 'sessions' && (
          <>
            <h1 class="visually-hidden">{t('label_board')}</h1>
            {presences && <Live sessions={live} now={now} />}
            <SessionList live={live} />
          </>
        )}
      </main>
    </>
  );
}
