import type { JSX } from 'preact';
import { t } from '../../lib/text/i18n';
import { writeSettings } from '../../lib/storage/settings';
import { NumberField, seconds, Switch } from './Fields';
import type { SectionProps } from './section';
import { HeatRamp } from './Samples';

export function Appearance({ settings }: SectionProps): JSX.Element {
  return (
    <div class="card">
      <HeatRamp settings={settings} />
      <NumberField
        label={t('options_fullHeat')}
        hint={t('options_fullHeatHint')}
        unit={seconds}
        range={{ least: 1, most: 3600 }}
        value={settings.fullHeatSeconds}
        onChange={(fullHeatSeconds) => writeSettings({ fullHeatSeconds })}
      />
      <Switch
        label={t('options_ramp')}
        hint={t('options_rampHint')}
        isOn={settings.ramp === 'colour-blind'}
        onChange={(isOn) => writeSettings({ ramp: isOn ? 'colour-blind' : 'heat' })}
      />
      <Switch
        label={t('options_cards')}
        hint={t('options_cardsHint')}
        isOn={settings.cards}
        onChange={(cards) => writeSettings({ cards })}
      />
    </div>
  );
}
