// Samples drawn by the overlay's own styles and the toolbar's own icons, so they cannot drift from the real thing.
import type { JSX } from 'preact';
import '../../assets/styles/heat.css';
import { iconFiles, LOOK_NAMES, LOOKS } from '../../lib/background/alerts/looks';
import { t } from '../../lib/text/i18n';
import type { Status } from '../../lib/model/status';
import type { Settings } from '../../lib/storage/settings';
import { durationText } from '../../lib/text/time';
import { stateText } from '../../lib/text/status';
import './samples.css';

/** Where each of the ramp's four colours is pure, as a share of the time to full heat. */
const STOPS = [0.1, 0.45, 0.7, 1];

export function HeatRamp({ settings: { ramp, fullHeatSeconds } }: { settings: Settings }): JSX.Element {
  return (
    <figure class="ramp" data-ramp={ramp}>
      <div>
        {STOPS.map((share) => (
          <span key={share} class="look sample" data-state="waiting" style={{ '--heat': `${share}` }}>
            {t('status_waiting')} · {durationText(share * fullHeatSeconds * 1000).replace('.0', '')}
          </span>
        ))}
      </div>
      <figcaption class="muted">{t('heatHint', fullHeatSeconds)}</figcaption>
    </figure>
  );
}

export function StateSample({ status }: { status: Status }): JSX.Element {
  return (
    <span class="look sample" data-state={status.state}>
      {stateText(status)}
    </span>
  );
}

export function ToolbarLegend(): JSX.Element {
  return (
    <ul class="legend">
      {LOOK_NAMES.map((look) => (
        <li key={look}>
          <span class="lamp">
            <img src={iconFiles(look)[128]} alt="" width={28} height={28} />
            <b style={{ background: LOOKS[look].colour }}>{LOOKS[look].sign}</b>
          </span>
          {t(`legend_${look}`)}
        </li>
      ))}
    </ul>
  );
}
