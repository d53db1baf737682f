import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { command } from '../../lib/messaging/command';
import { hostText, sessionFacts, sessionName } from '../../lib/text/session';
import { sessionKey, type SessionRecord } from '../../lib/storage/history/database';
import { t } from '../../lib/text/i18n';
import type { LiveSession } from '../../lib/background/live/sessions';
import { LIMITS } from '../../lib/model/limits';
import { ExportMenu } from '../transfer/ExportMenu';
import { takeFocus } from './hooks';
import { Icon, IconButton } from './Icon';

interface Props {
  session: SessionRecord | LiveSession;
  stored?: SessionRecord;
  tabTitle?: string;
  caption?: string;
  onPick(key?: string): void;
}

/** A session's name, and the ways to change it and to delete the session. */
export function SessionHeader({ session, stored, tabTitle, caption, onPick }: Props): VNode {
  const { key, origin, parentId } = session;
  const [task, setTask] = useState<'rename' | 'delete'>();
  const [hasFailed, setFailed] = useState(false);
  const opener = useRef<HTMLElement>(null);
  const [name, facts] = [sessionName(session, tabTitle), sessionFacts(session)];

  function begin(next: typeof task): void {
    opener.current = document.activeElement as HTMLElement;
    setFailed(false);
    setTask(next);
  }
  function end(): void {
    setTask(undefined);
    opener.current?.focus();
  }
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const typed = String(new FormData(event.target as HTMLFormElement).get('name'));
    const doing =
      task === 'rename'
        ? command('labelSession', key, 'name', typed)
        : command('deleteSession', key).then(() => onPick());
    doing.then(end, () => setFailed(true));
  }
  function cancelOnEscape(event: KeyboardEvent): void {
    if (event.key !== 'Escape') return;
    // Or else it would close the whole popup.
    event.preventDefault();
    end();
  }

  return (
    <div class="session">
      <div class="names">
        {parentId === undefined ? (
          <p class="caption clip">{[caption, hostText(origin)].filter(Boolean).join(' · ')}</p>
        ) : (
          <button class="link" onClick={() => onPick(sessionKey({ origin, id: parentId }))}>
            <Icon name="back" />
            {t('popup_toParent')}
          </button>
        )}
        <h2 class="clip" title={name}>
          {name}
        </h2>
        {name !== facts && <p class="facts clip">{facts}</p>}
      </div>
      {stored && <ExportMenu session={stored} icon={<Icon name="export" />} />}
      {stored && <IconButton name="rename" label={t('popup_rename')} onClick={() => begin('rename')} />}
      {stored && <IconButton name="delete" label={t('popup_deleteSession')} onClick={() => begin('delete')} />}
      {task && (
        <form key={task} onSubmit={submit} onKeyDown={cancelOnEscape}>
          {task === 'rename' ? (
            <input
              ref={takeFocus}
              name="name"
              aria-label={t('popup_name')}
              placeholder={t('popup_name')}
              defaultValue={stored?.name}
              maxLength={LIMITS.name}
              autocomplete="off"
            />
          ) : (
            <p id="question">{t('popup_deleteQuestion')}</p>
          )}
          <button class={task === 'rename' ? 'primary' : 'danger'}>
            {t(task === 'rename' ? 'popup_save' : 'popup_delete')}
          </button>
          <button
            type="button"
            ref={task === 'delete' ? takeFocus : undefined}
            aria-describedby={task === 'delete' ? 'question' : undefined}
            onClick={end}
          >
            {t('popup_cancel')}
          </button>
          {hasFailed && <p role="alert">{t('popup_notChanged')}</p>}
        </form>
      )}
    </div>
  );
}
