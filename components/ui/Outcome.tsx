import type { VNode } from 'preact';
import type { ToolOutcome } from '../../lib/model/signal';
import type { RunOutcome } from '../../lib/model/timeline';
import { t } from '../../lib/text/i18n';
import { Icon } from './Icon';

/** How a run or a call ended, in a shape and a word as well as a colour. */
export function Outcome({ outcome }: { outcome: RunOutcome | ToolOutcome }): VNode {
  return (
    <span class="outcome" data-outcome={outcome}>
      <Icon name={outcome === 'completed' ? 'ok' : outcome} />
      {t(`outcome_${outcome}`)}
    </span>
  );
}
