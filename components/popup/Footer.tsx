import type { VNode } from 'preact';
import type { TabFacts } from '../../lib/background/live/inspect';
import { turnOff } from '../../lib/background/site-access';
import { t } from '../../lib/text/i18n';
import { hostText } from '../../lib/text/session';

export function Footer({ sites, retentionDays }: { sites: TabFacts['sites']; retentionDays?: number }): VNode {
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
      </ul>
      {retentionDays !== undefined && <p>{t(retentionDays ? 'popup_kept' : 'popup_keptAlways', retentionDays)}</p>}
    </footer>
  );
}
