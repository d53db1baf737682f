import browser from 'webextension-polyfill';
import { t } from '../../text/i18n';
import { iconFiles, lookOf, LOOKS } from './looks';
import type { Alert } from './rank';

let shown: string | undefined;

/** Shows the most urgent state as the icon's colour and the badge's sign, and every state in the tooltip's words. */
export async function showOnToolbar(alerts: Alert[]): Promise<void> {
  const lines = [...Map.groupBy(alerts, (alert) => alert)].map(([alert, { length }]) => t(`toolbar_${alert}`, length));
  const title = [browser.runtime.getManifest().name, ...lines].join('\n');
  if (title === shown) return;

  const looks = alerts.map(lookOf);
  const [look] = looks;
  const count = looks.filter((each) => each === look).length;
  const { action } = browser;
  await Promise.all([
    action.setTitle({ title }),
    action.setIcon({ path: iconFiles(look) }),
    action.setBadgeText({ text: look ? `${count > 1 ? count : ''}${LOOKS[look].sign}` : '' }),
    look && action.setBadgeBackgroundColor({ color: LOOKS[look].colour }),
    action.setBadgeTextColor({ color: 'white' }),
  ]);
  shown = title;
}
