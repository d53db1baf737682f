import type { JSX } from 'preact';
import { t } from '../../lib/text/i18n';
import { openShortcutSettings, useShortcut } from '../ui/shortcut';
import { Fault } from './Fields';

export function Shortcut(): JSX.Element {
  const keys = useShortcut();
  return (
    <div class="row">
      <div class="words">
        <h3>{t('shortcut_next')}</h3>
        {keys === '' ? <Fault text={t('shortcut_none')} /> : <p class="muted">{keys}</p>}
      </div>
      <button onClick={openShortcutSettings}>{t('shortcut_choose')}</button>
    </div>
  );
}
