import type { JSX } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { familiesOf, familyOf } from '../../lib/model/family';
import type { Session, Timeline } from '../../lib/model/timeline';
import { save } from '../../lib/reports/export/save';
import type { Member } from '../../lib/reports/stats/read';
import { sessionKey } from '../../lib/storage/history/database';
import { t } from '../../lib/text/i18n';
import { sessionName } from '../../lib/text/session';
import { Layout } from '../board/Layout';
import { Notice } from '../board/Notice';
import { SessionTable } from '../board/SessionTable';
import { SessionPage } from '../timeline/SessionPage';
import { useRoute } from '../ui/route';

/** A session as history would give it. */
function memberOf({ runs, ...summary }: Session): Member {
  const { startedAt, durationMs, outcome, model } = runs.at(-1)!;
  const times = { startedAt: runs[0]!.startedAt, updatedAt: startedAt + durationMs };
  return {
    session: { ...summary, ...times, key: sessionKey(summary), model, outcome, runs: runs.length, bytes: 0 },
    runs,
  };
}

/** An exported timeline: the board's own view of it, with nothing that needs the extension. */
export function Viewer({ timeline, exportedAt }: { timeline: Timeline; exportedAt: number }): JSX.Element {
  const roots = useMemo(() => familiesOf(timeline.sessions).map(([root]) => memberOf(root!).session), []);
  const route = useRoute();
  const key = route.view === 'session' ? route.key : roots.length === 1 ? roots[0]!.key : undefined;
  const find = (wanted?: string): Session | undefined => timeline.sessions.find((each) => sessionKey(each) === wanted);
  const family = useMemo(() => {
    const session = find(key);
    return session && familyOf(session, timeline.sessions).map(memberOf);
  }, [key]);
  const shown = family?.[0]!.session;
  const name = shown ? sessionName(shown) : t('board_allSessions');
  useEffect(() => void (document.title = `${name} · Waitlight`), [name]);

  const parentKey = shown?.parentId && sessionKey({ ...shown, id: shown.parentId });
  const isUnended = family?.some(({ runs }) => runs.some(({ outcome }) => outcome === 'running'));
  const madeAt = new Date(exportedAt).toLocaleString(navigator.language, { dateStyle: 'medium', timeStyle: 'short' });
  const saveJson = (): void =>
    save(new File([JSON.stringify(timeline)], 'waitlight.json', { type: 'application/json' }));
  const bar = (
    <>
      {roots.length > 1 && (
        <nav>
          <a href="#sessions" aria-current={shown ? true : 'page'}>
            {t('board_sessions')}
          </a>
        </nav>
      )}
      <span class="muted wide-only">{t('export_madeAt', madeAt)}</span>
      <div class="actions">
        <button class="quiet" onClick={saveJson}>
          {t('export_saveJson')}
        </button>
      </div>
    </>
  );
  return (
    <Layout view={shown ? 'session' : 'sessions'} place={key ?? ''} bar={bar}>
      {family ? (
        <SessionPage
          key={key}
          family={family}
          name={name}
          parentKey={find(parentKey) && parentKey}
          now={0}
          note={isUnended ? t('board_notEnded', madeAt) : undefined}
        />
      ) : (
        <section>
          <h1 class="section-head">{name}</h1>
          <div class="card">
            {roots[0] ? <SessionTable sessions={roots} nameOf={sessionName} /> : <Notice title={t('board_empty')} />}
          </div>
        </section>
      )}
    </Layout>
  );
}
