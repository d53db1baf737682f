import type { JSX } from 'preact';
import { isWait } from '../../lib/model/state';
import { quietFor, type Status } from '../../lib/model/status';
import { t } from '../../lib/text/i18n';
import { labelOf } from '../../lib/text/labels';
import { stateText } from '../../lib/text/status';
import { clockText } from '../../lib/text/time';
import { isName, type Forms, type LabelForm } from './forms';
import { failuresWithNoCard, type Snapshot } from './snapshot';

interface Props {
  snapshot: Snapshot;
  forms: Forms;
  form: LabelForm;
}

/** The state and its clock, any failure that no card shows, and under them the run's totals. */
export function Words({ snapshot, forms, form }: Props): JSX.Element {
  const [first, second] = linesOf(snapshot, form, isName(forms.face) && !!snapshot.status.tool);
  const failures = failuresWithNoCard(snapshot, forms);
  return (
    <>
      <span class="state">
        {first}
        {failures > 0 && ' · '}
        {failures > 0 && <span class="failures">{t('overlay_failed', failures)}</span>}
      </span>{' '}
      {second && <span class="below">{second}</span>}
    </>
  );
}

/** In every form, a wait's lines say that its heat is not progress. */
function linesOf(snapshot: Snapshot, form: LabelForm, isNamedOnButton: boolean): string[] {
  const { status, now } = snapshot;
  if (form === 'short') return shortLines(status, now, isNamedOnButton);
  const state = [wordsOf(status, isNamedOnButton), clockOf(status, now)].filter(Boolean).join(' · ');
  if (form === 'brief') return isWait(status.state) ? [state, t('overlay_caption')] : [state];
  const totals = totalsOf(snapshot).join(' · ');
  if (!isWait(status.state)) return [state, totals];
  return totals ? [state + t('overlay_captionInline'), totals] : [state, t('overlay_captionFull')];
}

function shortLines(status: Status, now: number, isNamedOnButton: boolean): string[] {
  const { state, since = now, tool, more } = status;
  if (isWait(state)) return [clockText(now - since), t('overlay_caption')];
  if (more) return [t('overlay_toolsShort', more + 1)];
  if (state === 'approval') return [t('status_approval')];
  if (tool) return [isNamedOnButton ? clockText(now - since) : labelOf(tool)];
  return [state === 'output' ? t('overlay_output') : stateText(status)];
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
