import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import browser from 'webextension-polyfill';
import { command } from '../../lib/messaging/command';
import { writeSettings, type Settings } from '../../lib/storage/settings';
import { t } from '../../lib/text/i18n';
import { Switch } from '../options/Fields';
import { usePermission } from '../options/hooks';

const KINDS = ['notifyNeedsYou', 'notifyFailed', 'notifyFinished', 'notifyQuiet'] as const;
const NOTIFICATIONS = { permissions: ['notifications' as const] };

/** One switch for every kind of notification. */
export function AlertSwitch({ settings }: { settings: Settings }): JSX.Element {
  const isAllowed = usePermission(() => browser.permissions.contains(NOTIFICATIONS));
  const [isRefused, setRefused] = useState(false);
  const isOn = isAllowed !== false && KINDS.some((kind) => settings[kind]);

  async function change(isWanted: boolean): Promise<void> {
    const isGranted = isWanted && (await browser.permissions.request(NOTIFICATIONS));
    setRefused(isWanted && !isGranted);
    await writeSettings(Object.fromEntries(KINDS.map((kind) => [kind, isGranted])));
    if (isGranted) await command('sendTest');
  }
  return (
    <Switch
      label={t('welcome_alerts')}
      hint={t(isOn ? 'options_tryHint' : 'welcome_alertsHint')}
      fault={isRefused ? t('options_notifyRefused') : undefined}
      isOn={isOn}
      onChange={change}
    />
  );
}
