import type { ComponentChildren, JSX } from 'preact';
import { t } from '../../lib/text/i18n';

/** Stands where there is nothing to show, and says why. */
export function Notice({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="notice" role="status">
      <strong>{title}</strong>
      {children && <p class="muted">{children}</p>}
    </div>
  );
}

export function Unreadable(): JSX.Element {
  return <Notice title={t('board_unreadable')}>{t('board_unreadableHint')}</Notice>;
}
