import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import browser from 'webextension-polyfill';
import { command } from '../../lib/messaging/command';
import { t } from '../../lib/text/i18n';
import { writeSettings } from '../../lib/storage/settings';
import { NumberField, seconds, Switch } from './Fields';
import { usePermission } from './hooks';
import type { SectionProps } from './section';
import { ToolbarLegend } from './Samples';
import { Shortcut } from './Shortcut';

type Kind = 'notifyNeedsYou' | 'notifyFinished' | 'notifyFailed' | 'notifyQuiet';

const PERMISSION = { permissions: ['notifications' as const] };

export function Alerts({ settings }: SectionProps): JSX.Element {
  const isAllowed = usePermission(() => browser.permissions.contains(PERMISSION));
  const [refused, setRefused] = useState<Kind>();
  const isOn = (kind: Kind): boolean => settings[kind] && isAllowed !== false;

  async function change(kind: Kind, isWanted: boolean): Promise<void> {
    const isRefused = isWanted && !(await browser.permissions.request(PERMISSION));
    setRefused(isRefused ? kind : undefined);
    if (!isRefused) await writeSettings({ [kind]: isWanted });
  }
  const toggle = (kind: Kind): JSX.Element => (
    <Switch
      label={t(`options_${kind}`)}
      fault={refused === kind ? t('options_notifyRefused') : undefined}
      isOn={isOn(kind)}
      onChange={(isWanted) => change(kind, isWanted)}
    />
  );
  const extra = (field: 'sound' | 'remind'): JSX.Element => (
    <Switch
      label={t(`options_${field}`)}
      isOn={settings[field]}
      onChange={(isWanted) => writeSettings({ [field]: isWanted })}
    />
  );
  const threshold = (field: 'longRunSeconds' | 'quietSeconds', least: number): JSX.Element => (
    <NumberField
      label={t(`options_${field}`)}
      unit={seconds}
      range={{ least, most: 86_400 }}
      value={settings[field]}
      onChange={(value) => writeSettings({ [field]: value })}
    />
  );
  return (
    <>
      <div class="card">
        <ToolbarLegend />
        <Switch
          label={t('options_markTabs')}
          isOn={settings.markTabs}
          onChange={(markTabs) => writeSettings({ markTabs })}
        />
        <Shortcut />
      </div>
      <h3>{t('options_notify')}</h3>
      <p class="muted">{t('options_notifyHint')}</p>
      <div class="card">
        <div class="pair">
          {toggle('notifyNeedsYou')}
          {extra('sound')}
          {extra('remind')}
        </div>
        {toggle('notifyFailed')}
        <div class="pair">
          {toggle('notifyFinished')}
          {threshold('longRunSeconds', 0)}
        </div>
        <div class="pair">
          {toggle('notifyQuiet')}
          {threshold('quietSeconds', 5)}
        </div>
        {isAllowed && (
          <div class="row">
            <p class="words muted">{t('options_tryHint')}</p>
            <button onClick={() => command('sendTest')}>{t('options_try')}</button>
          </div>
        )}
      </div>
    </>
  );
}
