import type { JSX } from 'preact';
import type { Landmarks } from '../../lib/content/placement/landmarks';
import { t } from '../../lib/text/i18n';
import { labelOf } from '../../lib/text/labels';
import { stateText } from '../../lib/text/status';
import { Cards, type CardActions } from './Cards';
import { Face } from './Face';
import type { Forms } from './forms';
import { Label } from './Label';
import type { PillHandlers } from './pill';
import { shownCards, type Snapshot } from './snapshot';

interface Props {
  snapshot: Snapshot;
  /** Without these, only a screen reader is told anything. */
  landmarks?: Landmarks;
  forms: Forms;
  pill: PillHandlers;
  actions: CardActions;
}

/** The button shows what is going on, the label for how long, and the cards what those two do not: the other calls. */
export function Overlay({ snapshot, landmarks, forms, pill, actions }: Props): JSX.Element {
  const { settings, status } = snapshot;
  const cards = shownCards(snapshot);
  const failure = cards.findLast(({ state }) => state === 'failed');
  const button = landmarks?.button;
  const isActive = landmarks && status.state !== 'idle';
  const hasCards = landmarks && (snapshot.note || cards.length > 0);
  const style = landmarks && {
    colorScheme: landmarks.theme.scheme,
    fontFamily: (button ?? landmarks).theme.font,
    zoom: `${1 / landmarks.zoom}`,
    zIndex: button?.zIndex.toString(),
    '--surface': landmarks.theme.surface,
    '--radius': button?.theme.radius.split(' ')[0],
  };
  return (
    <div class="overlay" lang={t('language')} data-ramp={settings.ramp} style={style}>
      <span class="spoken" role="status">
        {stateText(status)}
      </span>
      <span class="spoken" aria-live="polite">
        {failure && `${labelOf(failure.tool)}: ${t('outcome_failed')}`}
      </span>
      {isActive && button && <Face snapshot={snapshot} button={button} forms={forms} />}
      {hasCards && forms.cards && <Cards snapshot={snapshot} form={forms.cards} actions={actions} />}
      {isActive && forms.label && (
        <Label snapshot={snapshot} forms={forms} form={forms.label} pill={button ? undefined : pill} />
      )}
    </div>
  );
}
