import type { JSX } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import icon from '../../assets/icons/icon-48.png';
import { hostText, momentText, sessionName } from '../../lib/describe';
import { familiesOf } from '../../lib/export/nest';
import { save } from '../../lib/export/save';
import { sessionKey } from '../../lib/history/database';
import { t } from '../../lib/i18n';
import type { Session, Timeline as Data } from '../../lib/run/timeline';
import '../board/board.css';
import { countText, NONE, placeText } from '../board/format';
import { Notice } from '../board/Notice';
import { Outcome } from '../board/Outcome';
import { sessionHref, useRoute } from '../board/route';
import { treeOf } from '../board/timeline/rows';
import { Timeline } from '../board/timeline/Timeline';

type Summarised = ReturnType<typeof summarise>;

function summarise(session: Session): Session & { key: string; model?: string; startedAt: number } {
  const { runs } = session;
  return { ...session, key: sessionKey(session), model: runs.at(-1)!.model, startedAt: runs[0]!.startedAt };
}

/** A shared timeline: the board's own view of it, with nothing that needs the extension. */
export function Viewer({ timeline, exportedAt }: { timeline: Data; exportedAt: number }): JSX.Element {
  const families = useMemo(() => familiesOf(timeline.sessions).map((family) => family.map(summarise)), []);
  const roots = families.map(([root]) => root!);
  const route = useRoute();
  const key = route.view === 'session' ? route.key : undefined;
  const shown = families.flat().find((each) => each.key === key) ?? (roots.length === 1 ? roots[0] : undefined);

  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.title = `${shown ? sessionName(shown) : t('board_allSessions')} · Waitlight`;
    if (location.hash) main.current!.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [shown]);

  const saveJson = (): void =>
    save(new File([JSON.stringify(timeline)], 'waitlight.json', { type: 'application/json' }));
  return (
    <>
      <header class="top-bar">
        <span class="brand">
          <img src={icon} alt="" width={20} height={20} />
          Waitlight
        </span>
        {roots.length > 1 && (
          <nav>
            <a href="#sessions" aria-current={shown ? true : 'page'}>
              {t('board_sessions')}
            </a>
          </nav>
        )}
        <span class="muted">
          {t('export_madeAt', new Date(exportedAt).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' }))}
        </span>
        <div class="actions">
          <button class="quiet" onClick={saveJson}>
            {t('export_saveJson')}
          </button>
        </div>
      </header>
      <main ref={main} tabIndex={-1} data-view={shown ? 'session' : 'sessions'}>
        {shown ? (
          <SessionPage key={shown.key} session={shown} family={families.find((each) => each.includes(shown))!} />
        ) : (
          <SessionTable sessions={roots} />
        )}
      </main>
    </>
  );
}

function SessionPage({ session, family }: { session: Summarised; family: Summarised[] }): JSX.Element {
  const tree = useMemo(() => {
    const ids = new Set([session.id]);
    const members = family.filter((each) => each === session || (ids.has(each.parentId!) && ids.add(each.id)));
    return treeOf(members.slice(members.indexOf(session)).map((each) => ({ session: each, runs: each.runs })));
  }, []);
  const parent = family.find(({ id }) => id === session.parentId);
  const name = sessionName(session);
  return (
    <>
      <header class="session-head">
        <div>
          <h1>{name}</h1>
          <p class="muted">
            {placeText(session, name)}
            {parent && ' · '}
            {parent && <a href={sessionHref(parent.key)}>{t('board_parent')}</a>}
          </p>
        </div>
      </header>
      <Timeline tree={tree} now={0} />
    </>
  );
}

function SessionTable({ sessions }: { sessions: Summarised[] }): JSX.Element {
  return (
    <section>
      <header class="section-head">
        <h1>{t('board_allSessions')}</h1>
      </header>
      <div class="card">
        {sessions.length === 0 ? (
          <Notice title={t('board_empty')} />
        ) : (
          <table class="sessions">
            <thead>
              <tr>
                <th>{t('board_session')}</th>
                <th class="wide-only">{t('board_site')}</th>
                <th class="wide-only">{t('board_model')}</th>
                <th class="number wide-only">{t('board_runs')}</th>
                <th>{t('board_lastRun')}</th>
                <th class="wide-only">{t('board_lastActive')}</th>
              </tr>
            </thead>
            <tbody>
              {sessions.map((session) => {
                const { startedAt, durationMs, outcome } = session.runs.at(-1)!;
                return (
                  <tr key={session.key}>
                    <th scope="row">
                      <a href={sessionHref(session.key)}>{sessionName(session)}</a>
                    </th>
                    <td class="muted wide-only">{hostText(session.origin)}</td>
                    <td class="muted wide-only">{session.model ?? NONE}</td>
                    <td class="number wide-only">{countText(session.runs.length)}</td>
                    <td>
                      <Outcome of={outcome} />
                    </td>
                    <td class="muted wide-only">{momentText(startedAt + durationMs)}</td>
                  </tr>
                );
              })}
            </tbody>
          </table>
        )}
      </div>
    </section>
  );
}
