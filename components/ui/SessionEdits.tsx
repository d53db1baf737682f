import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { command } from '../../lib/messaging/command';
import { LIMITS } from '../../lib/model/limits';
import type { SessionRecord } from '../../lib/storage/history/database';
import { t } from '../../lib/text/i18n';
import { sessionFacts } from '../../lib/text/session';
import { Dialog } from './Dialog';
import { IconButton } from './Icon';

interface Props {
  session: SessionRecord;
  name: string;
  onDeleted(): void;
}

/** The buttons that rename and delete a session, and their dialogs. */
export function SessionEdits({ session, name, onDeleted }: Props): JSX.Element {
  const [edit, setEdit] = useState<'rename' | 'delete'>();
  const close = (): void => setEdit(undefined);
  return (
    <>
      <IconButton icon="rename" label={t('session_rename', name)} onClick={() => setEdit('rename')} />
      <IconButton icon="delete" label={t('session_delete', name)} onClick={() => setEdit('delete')} />
      {edit === 'rename' && (
        <Dialog
          title={t('session_renameTitle')}
          buttons={<button class="primary">{t('label_save')}</button>}
          onSubmit={(form) => command('renameSession', { key: session.key, name: String(form.get('name')) })}
          onClose={close}
        >
          <input
            name="name"
            aria-label={t('session_name')}
            defaultValue={session.name}
            placeholder={sessionFacts(session)}
            maxLength={LIMITS.name}
            autocomplete="off"
            onFocus={({ currentTarget }) => currentTarget.select()}
          />
        </Dialog>
      )}
      {edit === 'delete' && (
        <Dialog
          title={t('session_deleteTitle')}
          buttons={<button class="destroy">{t('label_delete')}</button>}
          onSubmit={() => command('deleteSession', session.key)}
          onDone={onDeleted}
          onClose={close}
        >
          <p>{t('session_deleteWarning', name)}</p>
        </Dialog>
      )}
    </>
  );
}
