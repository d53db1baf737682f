import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { command } from '../../lib/messaging/command';
import { sessionFacts } from '../../lib/text/session';
import type { SessionRecord } from '../../lib/storage/history/database';
import { t } from '../../lib/text/i18n';
import { LIMITS } from '../../lib/model/limits';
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
      <IconButton icon="rename" label={t('board_renameIt', name)} onClick={() => setEdit('rename')} />
      <IconButton icon="delete" label={t('board_deleteIt', name)} onClick={() => setEdit('delete')} />
      {edit === 'rename' && (
        <Dialog
          title={t('board_renameTitle')}
          verb={t('board_save')}
          look="primary"
          act={(form) => command('labelSession', session.key, 'name', String(form.get('name')))}
          onClose={close}
        >
          <input
            name="name"
            aria-label={t('board_name')}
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
          title={t('board_deleteTitle')}
          verb={t('board_delete')}
          look="danger"
          act={() => command('deleteSession', session.key)}
          onDone={onDeleted}
          onClose={close}
        >
          <p>{t('board_deleteWarning', name)}</p>
        </Dialog>
      )}
    </>
  );
}

interface DialogProps {
  title: string;
  verb: string;
  look: 'primary' | 'danger';
  children: ComponentChildren;
  act(form: FormData): Promise<void>;
  onDone?(): void;
  onClose(): void;
}

function Dialog({ title, verb, look, children, act, onDone, onClose }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [hasFailed, setHasFailed] = useState(false);
  useLayoutEffect(() => dialog.current!.showModal(), []);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    try {
      await act(new FormData(event.currentTarget as HTMLFormElement));
      dialog.current?.close();
      onDone?.();
    } catch {
      setHasFailed(true);
    }
  }
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <form onSubmit={submit}>
        <h2>{title}</h2>
        {children}
        {hasFailed && <p role="alert">{t('board_notChanged')}</p>}
        <footer>
          <button type="button" onClick={() => dialog.current!.close()}>
            {t('board_cancel')}
          </button>
          <button class={look}>{verb}</button>
        </footer>
      </form>
    </dialog>
  );
}
