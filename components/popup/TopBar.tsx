import type { ComponentChildren, VNode } from 'preact';
import { t } from '../../lib/text/i18n';
import { Icon, IconButton } from '../ui/Icon';
import { openBoard, openOptions, openPanel } from './leave';

interface Props {
  /** The session for the board to open on. */
  sessionKey?: string;
  /** The window to offer the side panel in. */
  windowId?: number;
  children?: ComponentChildren;
}

export function TopBar({ sessionKey, windowId, children }: Props): VNode {
  return (
    <header class="top">
      <h1>
        <img src="/icons/icon-48.png" width={20} height={20} alt="" />
        Waitlight
      </h1>
      {children}
      <button class="quiet" title={t('popup_boardHint')} onClick={() => openBoard(sessionKey)}>
        <Icon name="board" />
        {t('label_board')}
      </button>
      {windowId !== undefined && (
        <IconButton icon="panel" label={t('popup_panel')} onClick={() => openPanel(windowId)} />
      )}
      <IconButton icon="options" label={t('label_options')} onClick={openOptions} />
    </header>
  );
}

export function ViewSwitch({ isHistory, onView }: { isHistory: boolean; onView(isHistory: boolean): void }): VNode {
  return (
    <nav class="segments">
      <button aria-current={!isHistory} onClick={() => onView(false)}>
        {t('label_session')}
      </button>
      <button aria-current={isHistory} onClick={() => onView(true)}>
        {t('popup_history')}
      </button>
    </nav>
  );
}
