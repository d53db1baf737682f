import type { VNode } from 'preact';
import { t } from '../../lib/text/i18n';
import { Icon, IconButton } from '../ui/Icon';
import { openBoard, openOptions } from './leave';

interface Props {
  isHistory: boolean;
  /** The session for the board to open on. */
  sessionKey?: string;
  onView(view: { isHistory: boolean }): void;
}

export function TopBar({ isHistory, sessionKey, onView }: Props): VNode {
  return (
    <header class="top">
      <h1>
        <img src="/icons/icon-48.png" width={20} height={20} alt="" />
        Waitlight
      </h1>
      <nav class="segments">
        <button aria-current={!isHistory} onClick={() => onView({ isHistory: false })}>
          {t('label_session')}
        </button>
        <button aria-current={isHistory} onClick={() => onView({ isHistory: true })}>
          {t('popup_history')}
        </button>
      </nav>
      <button class="quiet" title={t('popup_boardHint')} onClick={() => openBoard(isHistory ? undefined : sessionKey)}>
        <Icon name="board" />
        {t('label_board')}
      </button>
      <IconButton icon="options" label={t('label_options')} onClick={openOptions} />
    </header>
  );
}
