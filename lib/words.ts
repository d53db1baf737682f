// How times and states are put into words, the same in every view.
import { t } from './i18n';
import { quietFor, type Status } from './run/status';

/** A running clock, in whole seconds: "4s", "2m 05s". */
export function clockText(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const two = (value: number): string => String(Math.floor(value) % 60).padStart(2, '0');
  if (seconds < 60) return t('unit_seconds', seconds);
  if (seconds < 3600) return t('unit_minutes', Math.floor(seconds / 60), two(seconds));
  return t('unit_hours', Math.floor(seconds / 3600), two(seconds / 60));
}

/** A finished duration: "38ms", "2.3s", "41s", "2m 05s". */
export function durationText(ms: number): string {
  if (ms < 999.5) return t('unit_ms', Math.round(ms));
  return ms < 9950 ? t('unit_seconds', (ms / 1000).toFixed(1)) : clockText(ms + 500);
}

/** A state without its clock: "Running tool: bash". */
export function stateText({ state, tool, attempt }: Status): string {
  if (state === 'approval' && tool) return t('status_approvalFor', tool);
  if (state === 'retry' && attempt) return `${t('status_retry')} (${attempt})`;
  return t(`status_${state}`, tool ?? '');
}

/** The whole label: "Running tool: bash +2 · 3s", "Reasoning · waited 50s · no activity for 45s". */
export function statusText(status: Status, now: number): string {
  const { state, since = now, more } = status;
  const clock = clockText(now - since);
  const quietMs = quietFor(status, now);
  return [
    stateText(status) + (more ? ` +${more}` : ''),
    (state === 'waiting' || state === 'tool') && clock,
    (state === 'reasoning' || state === 'retry') && t('status_waited', clock),
    quietMs && t('status_quiet', clockText(quietMs)),
  ]
    .filter(Boolean)
    .join(' · ');
}
