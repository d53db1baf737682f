import type { JSX } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { familiesOf } from '../../lib/model/family';
import type { Session, Timeline as Data } from '../../lib/model/timeline';
import { save } from '../../lib/reports/export/save';
import { sessionKey, type SessionRecord } from '../../lib/storage/history/database';
import { t } from '../../lib/text/i18n';
import { placeText, sessionName } from '../../lib/text/session';
import { Notice } from '../board/Notice';
import { SessionTable } from '../board/SessionTable';
import type { Member } from '../timeline/family';
import { treeOf } from '../timeline/rows';
import { Timeline } from '../timeline/Timeline';
import { sessionHref, useRoute } from '../ui/route';
import icon from '../../assets/icons/icon-48.png';
import '../board/board.css';

/** A session as history would give it. */
function memberOf({ runs, ...summary }: Session): Member {
  const { startedAt, durationMs, outcome, model } = runs.at(-1)!;
  const times = { startedAt: runs[0]!.startedAt, updatedAt: startedAt + durationMs };
  return {
    session: { ...summary, ...times, key: sessionKey(summary), model, outcome, runs: runs.length, bytes: 0 },
    runs,
  };
}

/** A shared timeline: the board's own view of it, with nothing that needs the extension. */
export function Viewer({ timeline, exportedAt }: { timeline: Data; exportedAt: number }): JSX.Element {
  const families = useMemo(() => familiesOf(timeline.sessions).map((family) => family.map(memberOf)), []);
  const roots = families.map(([root]) => root!.session);
  const route = useRoute();
  const key = route.view === 'session' ? route.key : roots.length === 1 ? roots[0]!.key : undefined;
  const isShown = ({ session }: Member): boolean => session.key === key;
  const family = families.find((members) => members.some(isShown));
  const shown = family?.find(isShown)!.session;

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
        <span class="muted wide-only">
          {t(
            'export_madeAt',
            new Date(exportedAt).toLocaleString(navigator.language, { dateStyle: 'medium', timeStyle: 'short' }),
          )}
        </span>
        <div class="actions">
          <button class="quiet" onClick={saveJson}>
            {t('export_saveJson')}
          </button>
        </div>
      </header>
      <main ref={main} tabIndex={-1} data-view={shown ? 'session' : 'sessions'}>
        {family && shown ? (
          <SessionPage key={key} session={shown} family={family} />
        ) : (
          <section>
            <h1 class="section-head">{t('board_allSessions')}</h1>
            <div class="card">
              {roots[0] ? <SessionTable sessions={roots} nameOf={sessionName} /> : <Notice title={t('board_empty')} />}
            </div>
          </section>
        )}
      </main>
    </>
  );
}

function SessionPage({ session, family }: { session: SessionRecord; family: Member[] }): JSX.Element {
  const tree = useMemo(() => {
    const [own, ...later] = family.slice(family.findIndex((member) => member.session === session));
    const ids = new Set<string | undefined>([session.id]);
    return treeOf([own!, ...later.filter(({ session: { id, parentId } }) => ids.has(parentId) && ids.add(id))]);
  }, []);
  const parent = family.find((member) => member.session.id === session.parentId)?.session;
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
