import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { SessionRecord } from '../../lib/storage/history/database';
import { listSessions } from '../../lib/storage/history/read';
import { t } from '../../lib/text/i18n';
import { sourceName } from '../../lib/text/session';
import { ExportMenu } from '../transfer/ExportMenu';
import { ImportButton } from '../transfer/ImportButton';
import { useHistory } from '../ui/hooks';
import { useSessionName } from '../ui/live';
import { changeAddress, useAddress } from '../ui/route';
import { SessionEdits } from '../ui/SessionEdits';
import { ShowMore } from '../ui/ShowMore';
import { readTopLevel } from '../ui/top-level';
import { Notice, Unreadable } from './Notice';
import { searcher } from './search';
import { SessionTable } from './SessionTable';

const PAGE = 50;

async function findSessions(
  search: string,
  limit: number,
  nameOf: (session: SessionRecord) => string,
): Promise<SessionRecord[]> {
  const isTopLevel = await readTopLevel();
  const matches = search.trim() ? searcher(search) : () => true;
  function keep(session: SessionRecord): boolean {
    const { key, title, model, protocol, outcome } = session;
    const facts = [key, nameOf(session), title, model, sourceName(protocol), t(`outcome_${outcome}`)];
    return isTopLevel(session) && matches(session, facts.join(' '));
  }
  return listSessions({ limit, keep });
}

export function SessionList(): JSX.Element {
  const search = useAddress().get('search') ?? '';
  const [limit, setLimit] = useState(PAGE);
  const field = useRef<HTMLInputElement>(null);
  const nameOf = useSessionName();
  const { value: sessions, error } = useHistory(() => findSessions(search, limit + 1, nameOf), [search, limit]);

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
          value={search}
          onInput={({ currentTarget }) => (changeAddress({ search: currentTarget.value }), setLimit(PAGE))}
        />
      </header>
      <div class="card">
        {error !== undefined && <Unreadable />}
        {sessions?.length === 0 && search.trim() && <Notice title={t('board_noMatch')} />}
        {sessions?.length === 0 && !search.trim() && <Notice title={t('board_empty')}>{t('board_emptyHint')}</Notice>}
        {sessions?.[0] && (
          <SessionTable
            sessions={sessions.slice(0, limit)}
            nameOf={nameOf}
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
