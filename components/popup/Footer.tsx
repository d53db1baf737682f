import type { VNode } from 'preact';
import type { TabFacts } from '../../lib/background/live/inspect';
import { turnOff } from '../../lib/background/site-access';
import { t } from '../../lib/text/i18n';
import { hostText } from '../../lib/text/session';
import { useShortcut } from '../ui/shortcut';
import { chooseShortcut, startPicking } from './leave';

interface Props {
  tabId?: number;
  sites: TabFacts['sites'];
  retentionDays?: number;
}

export function Footer({ tabId, sites, retentionDays }: Props): VNode {
  const keys = useShortcut();
  return (
    <footer>
      <ul>
        {sites
          .filter(({ isOn }) => isOn)
          .map(({ origin }) => (
            <li key={origin}>
              <span class="clip" title={origin}>
                {t('popup_onFor', hostText(origin))}
              </span>
              <button class="link" aria-label={t('popup_turnOffFor', hostText(origin))} onClick={() => turnOff(origin)}>
                {t('popup_turnOff')}
              </button>
            </li>
          ))}
        {keys === '' && (
          <li>
            <span>{t('shortcut_none')}</span>
            <button class="link" onClick={chooseShortcut}>
              {t('shortcut_choose')}
            </button>
          </li>
        )}
      </ul>
      {/* A guess can be wrong, and so can an earlier pick. */}
      {tabId !== undefined && sites.some(({ isOn }) => isOn) && (
        <button class="link" title={t('popup_pick')} onClick={() => startPicking(tabId)}>
          {t('notice_buttonAction')}
        </button>
      )}
      {retentionDays !== undefined && <p>{t(retentionDays ? 'popup_kept' : 'popup_keptAlways', retentionDays)}</p>}
    </footer>
  );
}
