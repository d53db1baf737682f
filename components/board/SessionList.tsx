import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { hostText, momentText, sessionName, sourceName } from '../../lib/describe';
import { database, sessionKey, type SessionRecord } from '../../lib/history/database';
import { listSessions } from '../../lib/history/read';
import { t } from '../../lib/i18n';
import { useHistory } from '../shared/hooks';
import { ExportMenu } from '../transfer/ExportMenu';
import { ImportButton } from '../transfer/ImportButton';
import { SessionEdits } from './SessionEdits';
import { countText, NONE } from './format';
import type { Titled } from './Live';
import { Notice, Unreadable } from './Notice';
import { Outcome } from './Outcome';
import { sessionHref } from './route';

const PAGE = 50;

/** The latest sessions with every word of `search`. A subagent is listed only if its parent is not there to hold it. */
async function findSessions(search: string, limit: number, titles: Map<string, unknown>): Promise<SessionRecord[]> {
  const keys = new Set(await (await database()).getAllKeys('sessions'));
  const words = search.toLowerCase().split(/\s+/);
  function keep({ key, origin, parentId, name, title, model, protocol, outcome }: SessionRecord): boolean {
    if (parentId !== undefined && keys.has(sessionKey({ origin, id: parentId }))) return false;
    const facts = [key, name, title, titles.get(key), model, sourceName(protocol), t(`outcome_${outcome}`)];
    const text = facts.join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  }
  return listSessions({ limit, keep });
}

export function SessionList({ live }: { live: Titled[] }): JSX.Element {
  const [search, setSearch] = useState('');
  const [limit, setLimit] = useState(PAGE);
  const field = useRef<HTMLInputElement>(null);
  const titles = new Map(live.map(({ key, tabTitle }) => [key, tabTitle]));
  const { value: sessions, error } = useHistory(() => findSessions(search, limit + 1, titles), [search, limit]);

  return (
    <section aria-labelledby="all-sessions">
      <header class="section-head">
        <h2 id="all-sessions">{t('board_allSessions')}</h2>
        <div class="actions">
          <ImportButton />
          <ExportMenu disabled={!sessions?.[0] && !search.trim()} />
        </div>
        <input
          ref={field}
          type="search"
          aria-label={t('board_search')}
          placeholder={t('board_search')}
          onInput={({ currentTarget }) => (setSearch(currentTarget.value), setLimit(PAGE))}
        />
      </header>
      <div class="card">
        {error !== undefined && <Unreadable />}
        {sessions?.length === 0 && search.trim() && <Notice title={t('board_noMatch')} />}
        {sessions?.length === 0 && !search.trim() && <Notice title={t('board_empty')}>{t('board_emptyHint')}</Notice>}
        {sessions?.[0] && (
          <table class="sessions">
            <thead>
              <tr>
                <th>{t('board_session')}</th>
                <th class="wide-only">{t('board_site')}</th>
                <th class="wide-only">{t('board_model')}</th>
                <th class="number wide-only">{t('board_runs')}</th>
                <th>{t('board_lastRun')}</th>
                <th class="wide-only">{t('board_lastActive')}</th>
                <td />
              </tr>
            </thead>
            <tbody>
              {sessions.slice(0, limit).map((session) => {
                const name = sessionName(session, titles.get(session.key));
                return (
                  <tr key={session.key}>
                    <th scope="row">
                      <a href={sessionHref(session.key)} title={name}>
                        {name}
                      </a>
                    </th>
                    <td class="muted wide-only">{hostText(session.origin)}</td>
                    <td class="muted wide-only">{session.model ?? NONE}</td>
                    <td class="number wide-only">{countText(session.runs)}</td>
                    <td>
                      <Outcome of={session.outcome} />
                    </td>
                    <td class="muted wide-only">{momentText(session.updatedAt)}</td>
                    <td class="row-actions">
                      <SessionEdits session={session} name={name} onDeleted={() => field.current?.focus()} />
                    </td>
                  </tr>
                );
              })}
            </tbody>
          </table>
        )}
        {sessions?.[limit] && (
          <button class="quiet more" onClick={() => setLimit(limit + PAGE)}>
            {t('board_more')}
          </button>
        )}
      </div>
    </section>
  );
}
