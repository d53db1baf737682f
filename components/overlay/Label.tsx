import type { JSX } from 'preact';
import { isWait } from '../../lib/model/state';
import { quietFor, type Status } from '../../lib/model/status';
import { t } from '../../lib/text/i18n';
import { stateText } from '../../lib/text/status';
import { clockText } from '../../lib/text/time';
import type { Forms } from './forms';
import { heatStyle } from './heat';
import { Icon, type IconName } from '../ui/Icon';
import type { PillHandlers } from './pill';
import type { Snapshot } from './snapshot';

interface Props {
  snapshot: Snapshot;
  forms: Forms;
  /** With no button, the label is a pill, which takes the button's colours and can be moved. */
  pill?: PillHandlers;
}

/** The state and its clock, and under them the run's totals. */
export function Label({ snapshot, forms, pill }: Props): JSX.Element {
  const { status, settings } = snapshot;
  const { state } = status;
  const [first, second] = linesOf(snapshot, forms);
  const hints = [isWait(state) && t('heatHint', settings.fullHeatSeconds), pill && t('overlay_move')];
  return (
    <div
      class={pill ? 'label pill' : 'label'}
      role="group"
      tabIndex={pill && 0}
      aria-label={`Waitlight: ${stateText(status)}`}
      title={hints.filter(Boolean).join('\n') || undefined}
      {...pill}
    >
      <span class={pill ? 'body look' : 'body'} data-state={state} style={heatStyle(snapshot)}>
        {forms.label !== 'figures' && (isWait(state) ? <span class="dot" /> : <Icon name={state as IconName} />)}
        <span class="state">{first}</span> {second && <span class="below">{second}</span>}
      </span>
    </div>
  );
}

/** In every form, a wait's lines say that its heat is not progress. */
function linesOf(snapshot: Snapshot, forms: Forms): (string | undefined)[] {
  const { status, now } = snapshot;
  const words = wordsOf(status, forms.name !== undefined);
  const state = [words, clockOf(status, now)].filter(Boolean).join(' · ');
  const totals = totalsOf(snapshot);
  if (!isWait(status.state)) {
    if (forms.label === 'figures') return totals.length > 0 ? totals : [words];
    return forms.label === 'full' ? [state, totals.join(' · ')] : [state];
  }
  if (forms.label === 'figures') return [clockText(now - (status.since ?? now)), t('overlay_caption')];
  if (forms.label === 'brief') return [state, t('overlay_caption')];
  return totals.length > 0
    ? [state + t('overlay_captionInline'), totals.join(' · ')]
    : [state, t('overlay_captionFull')];
}

function wordsOf(status: Status, isNamedOnButton: boolean): string {
  const { state, more } = status;
  if (more) return t('overlay_tools', more + 1);
  if (!isNamedOnButton) return stateText(status);
  return t(state === 'tool' ? 'overlay_tool' : state === 'call' ? 'overlay_call' : 'status_approval');
}

/** Parallel calls have their clocks on their cards. */
function clockOf({ state, since, more }: Status, now: number): string | undefined {
  const clock = clockText(now - (since ?? now));
  if (state === 'reasoning' || state === 'retry') return t('status_waited', clock);
  return state === 'waiting' || state === 'compaction' || (state === 'tool' && !more) ? clock : undefined;
}

/** "Total 45s" and "3 calls". In a run's first wait, the state's own clock is already the run's. */
function totalsOf({ status, run, now }: Snapshot): string[] {
  if (!run || status.state === 'disconnected') return [];
  const quietMs = quietFor(status, now);
  const isFirstWait = isWait(status.state) && status.since === run.startedAt;
  return [
    !isFirstWait && t(run.joined ? 'overlay_runJoined' : 'overlay_run', clockText(now - run.startedAt)),
    run.calls > 0 && t('overlay_calls', run.calls),
    quietMs && t('status_quiet', clockText(quietMs)),
  ].filter((text) => typeof text === 'string');
}
