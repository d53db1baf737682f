import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { listSessions } from '../../lib/storage/history/read';
import { t } from '../../lib/text/i18n';
import { ExportMenu } from '../transfer/ExportMenu';
import { ImportButton } from '../transfer/ImportButton';
import { useHistory } from '../ui/hooks';
import { useSessionName } from '../ui/live';
import { changeAddress, useAddress } from '../ui/route';
import { SessionEdits } from '../ui/SessionEdits';
import { ShowMore } from '../ui/ShowMore';
import { readTopLevel } from '../ui/top-level';
import { findSessions } from './find';
import { Notice, Unreadable } from './Notice';
import { SessionTable } from './SessionTable';

const PAGE = 50;

export function SessionList(): JSX.Element {
  const search = useAddress().get('search') ?? '';
  const [limit, setLimit] = useState(PAGE);
  const field = useRef<HTMLInputElement>(null);
  const nameOf = useSessionName();
  const { value: sessions, error } = useHistory(
    async () =>
      search.trim()
        ? findSessions(search, limit + 1, nameOf)
        : listSessions({ limit: limit + 1, keep: await readTopLevel() }),
    [search, limit],
  );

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
