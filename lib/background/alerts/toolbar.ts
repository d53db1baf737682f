import browser from 'webextension-polyfill';
import { t } from '../../text/i18n';
import type { LiveSession } from '../live/sessions';
import { iconFiles, LOOK_NAMES, LOOKS } from './looks';

let shown: string | undefined;

/** Shows the most urgent state as the icon's colour and the badge's sign, and every state in the tooltip's words. */
export async function showOnToolbar(standing: LiveSession[]): Promise<void> {
  const groups = Map.groupBy(standing, ({ urgency }) => urgency);
  const lines = [...groups].flatMap(([urgency, { length }]) =>
    urgency === 'idle' ? [] : t(`toolbar_${urgency}`, length),
  );
  const title = [browser.runtime.getManifest().name, ...lines].join('\n');
  if (title === shown) return;

  const look = LOOK_NAMES.find((name) => groups.has(name));
  const count = look ? groups.get(look)!.length : 0;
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
