import type { JSX } from 'preact';
import { isWait } from '../../lib/model/state';
import { t } from '../../lib/text/i18n';
import { stateText } from '../../lib/text/status';
import { Icon, type IconName } from '../ui/Icon';
import type { Forms, LabelForm } from './forms';
import { heatStyle } from './heat';
import type { PillHandlers } from './pill';
import { failuresWithNoCard, type Snapshot } from './snapshot';
import { Words } from './Words';

interface Props {
  snapshot: Snapshot;
  forms: Forms;
  form: LabelForm;
  /** With no button, the label is a pill, which takes the button's colours and can be moved. */
  pill?: PillHandlers;
}

export function Label({ snapshot, forms, form, pill }: Props): JSX.Element {
  const { status, settings } = snapshot;
  const { state } = status;
  const hasDot = form === 'icon' && failuresWithNoCard(snapshot, forms) > 0;
  const hints = [
    form === 'icon' && stateText(status),
    isWait(state) && t('heatHint', settings.fullHeatSeconds),
    pill && t('overlay_move'),
  ];
  return (
    <div
      class={`label ${pill ? 'pill' : ''} ${hasDot ? 'failed' : ''}`}
      data-form={form}
      role="group"
      tabIndex={pill && 0}
      aria-label={`Waitlight: ${stateText(status)}`}
      title={hints.filter(Boolean).join('\n') || undefined}
      {...pill}
    >
      <span class={pill ? 'body look' : 'body'} data-state={state} style={heatStyle(snapshot)}>
        {(pill || form !== 'short') && (isWait(state) ? <span class="dot" /> : <Icon name={state as IconName} />)}
        {form !== 'icon' && <Words snapshot={snapshot} forms={forms} form={form} />}
      </span>
    </div>
  );
}
