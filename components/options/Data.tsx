import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { command } from '../../lib/messaging/command';
import { isShorter } from '../../lib/storage/history/retention';
import { believedTime, readClock } from '../../lib/storage/retention-clock';
import { countExpired, holdingOf } from '../../lib/storage/history/survey';
import { t } from '../../lib/text/i18n';
import { runCountText } from '../../lib/text/run';
import { writeSettings, type Settings } from '../../lib/storage/settings';
import { ExportMenu } from '../transfer/ExportMenu';
import { ImportButton } from '../transfer/ImportButton';
import { confirmed } from '../ui/Dialog';
import { Fault, NumberField, Switch } from './Fields';
import { holdingText } from './holding';
import type { SectionProps } from './section';

export function Data({ settings, history }: SectionProps): JSX.Element {
  const [hasFailed, setFailed] = useState(false);
  const held = history.value?.length ? holdingText(holdingOf(history.value)) : undefined;

  async function deleteEverything(): Promise<void> {
    const question = { title: t('options_deleteAllAsk'), detail: t('options_deleteDetail', held!) };
    if (!(await confirmed({ ...question, action: t('label_delete') }))) return;
    setFailed(false);
    await command('deleteEverything').catch(() => setFailed(true));
  }
  return (
    <>
      <div class="card">
        <PauseSwitch settings={settings} />
        <NumberField
          label={t('options_retention')}
          hint={t(settings.retentionDays ? 'options_retentionHint' : 'options_retentionForEver')}
          unit={(days) => t('options_days', days)}
          range={{ least: 0, most: 3650 }}
          value={settings.retentionDays}
          onChange={(retentionDays) => writeSettings({ retentionDays })}
          guard={{ applies: isShorter, hint: t('options_shortenHint'), confirm: confirmShortening }}
        />
        <Switch
          label={t('options_titles')}
          hint={t('options_titlesHint')}
          isOn={settings.rememberTitles}
          onChange={(rememberTitles) => writeSettings({ rememberTitles })}
        />
      </div>
      <div class="card">
        <div class="row">
          <div class="words">
            <h3>{t('export_title')}</h3>
            <p class="muted">{t('export_hint')}</p>
          </div>
          <div class="transfer">
            <ImportButton />
            <ExportMenu disabled={!held} />
          </div>
        </div>
        <div class="row">
          <div class="words">
            <h3>{t('options_space')}</h3>
            <p class="muted" role="status">
              {held ?? (history.value && t('options_noHistory'))}
            </p>
            <Fault text={history.error || hasFailed ? t('options_historyFault') : undefined} />
          </div>
          <button class="danger" disabled={!held} onClick={deleteEverything}>
            {t('options_deleteAll')}
          </button>
        </div>
      </div>
    </>
  );
}

export function PauseSwitch({ settings }: { settings: Settings }): JSX.Element {
  return (
    <Switch
      label={t('options_pause')}
      hint={t('options_pauseHint')}
      isOn={settings.paused}
      onChange={(paused) => writeSettings({ paused })}
    />
  );
}

/** A shorter time deletes runs, now or soon, so it is asked about first: "9" may be the start of "900". */
async function confirmShortening(days: number): Promise<boolean> {
  const runs = await countExpired(days, believedTime(await readClock(), days)).catch(() => undefined);
  const isAnyDue = runs && runs.own + runs.bySubagents > 0;
  return confirmed({
    title: t('options_shortenAsk', days),
    detail: isAnyDue ? t('options_deleteDetail', runCountText(runs)) : t('options_shortenLater'),
    action: t(isAnyDue ? 'label_delete' : 'options_shorten'),
  });
}
