import type { VNode } from 'preact';
import type { Ranked } from '../../lib/background/alerts/rank';
import type { LiveSession, Urgency } from '../../lib/background/live/sessions';
import { t } from '../../lib/text/i18n';
import { statusText } from '../../lib/text/status';
import { durationText } from '../../lib/text/time';
import { Icon, type IconName } from '../ui/Icon';

const ICONS: Partial<Record<Urgency, IconName>> = {
  needsYou: 'approval',
  failed: 'trouble',
  finished: 'ok',
  lost: 'trouble',
};

/** A light in the colour that the state has on a timeline. */
export function Light({ session: { status, urgency } }: { session: Pick<LiveSession, 'status' | 'urgency'> }): VNode {
  const icon = ICONS[urgency];
  return (
    <span class="light" data-kind={status.state} data-urgency={urgency}>
      {icon && <Icon name={icon} />}
    </span>
  );
}

/** What a session is doing, or else how its last run ended. */
export function liveText({ status, last, alert, urgency }: Ranked, now: number): string {
  if (alert === 'failed' && urgency !== 'failed') return t('status_failedEarlier');
  if (status.state !== 'idle' || status.isUnheard || !last) return statusText(status, now);
  return `${t(`outcome_${last.outcome}`)} · ${durationText(last.durationMs)}`;
}
