import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { database, sessionKey, type SessionRecord } from '../../lib/storage/history/database';
import { listSessions } from '../../lib/storage/history/read';
import { t } from '../../lib/text/i18n';
import { sessionName, sourceName } from '../../lib/text/session';
import { ExportMenu } from '../transfer/ExportMenu';
import { ImportButton } from '../transfer/ImportButton';
import { useHistory } from '../ui/hooks';
import type { TitledSession } from '../ui/live';
import { SessionEdits } from '../ui/SessionEdits';
import { ShowMore } from '../ui/ShowMore';
import { Notice, Unreadable } from './Notice';
import { SessionTable } from './SessionTable';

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

export function SessionList({ live }: { live: TitledSession[] }): JSX.Element {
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
          <SessionTable
            sessions={sessions.slice(0, limit)}
            nameOf={(session) => sessionName(session, titles.get(session.key))}
            actionsOf={(session, name) => (
              <SessionEdits session={session} name={name} onDeleted={() => field.current?.focus()} />
            )}
          />
        )}
        <ShowMore
          key={search}
          class="quiet more"
          hasMore={Boolean(sessions?.[limit])}
          label={t('board_more')}
          onClick={() => setLimit(limit + PAGE)}
        />
      </div>
    </section>
  );
}
