// What a session is doing, in words.
import { quietFor, type Status } from '../model/status';
import { t } from './i18n';
import { labelOf } from './labels';
import { clockText } from './time';

/** A state without its clock: "Running tool: bash". */
export function stateText({ state, tool, attempt, isAsleep, isUnheard }: Status): string {
  if (isAsleep) return t('status_asleep');
  if (isUnheard) return t('status_unheard');
  if (state === 'approval' && tool) return t('status_approvalFor', labelOf(tool));
  if (state === 'retry' && attempt) return `${t('status_retry')} (${attempt})`;
  return t(`status_${state}`, labelOf(tool ?? ''));
}

/** The whole label: "Running tool: bash +2 · 3s", "Reasoning · waited 50s · no activity for 45s". */
export function statusText(status: Status, now: number): string {
  const { state, since = now, more } = status;
  const clock = clockText(now - since);
  const quietMs = quietFor(status, now);
  return [
    stateText(status) + (more ? ` +${more}` : ''),
    (state === 'waiting' || state === 'tool' || state === 'compaction') && clock,
    (state === 'reasoning' || state === 'retry') && t('status_waited', clock),
    quietMs && t('status_quiet', clockText(quietMs)),
  ]
    .filter(Boolean)
    .join(' · ');
}
