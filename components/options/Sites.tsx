import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { command } from '../../lib/messaging/command';
import type { SessionRecord } from '../../lib/storage/history/database';
import { holdingOf } from '../../lib/storage/history/survey';
import { isLocal } from '../../lib/model/hosts';
import { t } from '../../lib/text/i18n';
import { isSiteOn, type Changes, type Settings, type SiteSettings } from '../../lib/storage/settings';
import { isGranted, turnOff, turnOn } from '../../lib/background/site-access';
import { usePresences } from '../ui/hooks';
import { confirmed } from '../ui/Dialog';
import { AddForm, Switch } from './Fields';
import { holdingText } from './holding';
import { usePermission } from './hooks';
import type { SectionProps } from './section';
import { parseOrigin } from './parse';

export function Sites({ settings, history }: SectionProps): JSX.Element {
  const open = (usePresences() ?? []).map(({ origin }) => origin);
  const byOrigin = Map.groupBy(history.value ?? [], ({ origin }) => origin);
  const origins = [...new Set([...Object.keys(settings.sites), ...byOrigin.keys(), ...open])].sort();

  async function add(text: string): Promise<string | undefined> {
    const origin = parseOrigin(text);
    if (!origin) return t('options_badSite');
    return (await turnOn(origin)) ? undefined : t('options_siteRefused', origin);
  }
  return (
    <div class="card">
      {origins.map((origin) => (
        <Site key={origin} origin={origin} settings={settings} records={byOrigin.get(origin) ?? []} />
      ))}
      <AddForm label={t('options_addSite')} hint={t('options_addSiteHint')} example="chat.example.com" onAdd={add} />
    </div>
  );
}

interface SiteProps {
  origin: string;
  settings: Settings;
  records: SessionRecord[];
}

function Site({ origin, settings, records }: SiteProps): JSX.Element {
  const isAllowed = usePermission(() => isGranted(origin)) ?? true;
  const [fault, setFault] = useState<string>();
  const { button, pill } = settings.sites[origin] ?? {};
  const isOn = isSiteOn(settings, origin) && isAllowed;
  const held = records.length > 0 ? holdingText(holdingOf(records)) : undefined;

  async function change(isWanted: boolean): Promise<void> {
    const isRefused = isWanted ? !(await turnOn(origin)) : await turnOff(origin);
    setFault(isRefused ? t('options_siteRefused', origin) : undefined);
  }
  async function deleteHistory(): Promise<void> {
    const question = { title: t('options_deleteSiteAsk', origin), detail: t('options_deleteDetail', held!) };
    if (!(await confirmed({ ...question, action: t('label_delete') }))) return;
    await command('deleteSite', origin).catch(() => setFault(t('options_historyFault')));
  }
  const save = (changes?: Changes<SiteSettings>): Promise<void> => command('changeSite', { origin, changes });
  async function remove(): Promise<void> {
    if (!isLocal(origin)) await turnOff(origin);
    await save();
  }
  const actions = [
    button && (['options_forgetButton', () => save({ button: null })] as const),
    pill && (['options_forgetPill', () => save({ pill: null })] as const),
    held && (['options_deleteSite', deleteHistory] as const),
    !held &&
      origin in settings.sites &&
      ([isLocal(origin) && !isOn ? 'options_resetSite' : 'options_removeSite', remove] as const),
  ].filter((action) => !!action);

  return (
    <div class="site" role="group" aria-label={origin}>
      <Switch label={origin} hint={held ?? t('options_noHistory')} fault={fault} isOn={isOn} onChange={change} />
      <div class="actions">
        {actions.map(([key, act]) => (
          <button key={key} class="small" onClick={act}>
            {t(key)}
          </button>
        ))}
      </div>
    </div>
  );
}
