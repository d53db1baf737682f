import type { VNode } from 'preact';
import { t } from '../../lib/text/i18n';
import { Icon, IconButton } from './Icon';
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
      <nav class="views">
        <button aria-current={!isHistory} onClick={() => onView({ isHistory: false })}>
          {t('popup_session')}
        </button>
        <button aria-current={isHistory} onClick={() => onView({ isHistory: true })}>
          {t('popup_history')}
        </button>
      </nav>
      <button class="quiet" title={t('popup_boardHint')} onClick={() => openBoard(isHistory ? undefined : sessionKey)}>
        <Icon name="board" />
        {t('popup_board')}
      </button>
      <IconButton name="options" label={t('popup_options')} onClick={openOptions} />
    </header>
  );
}
