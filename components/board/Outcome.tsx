import type { JSX } from 'preact';
import { t } from '../../lib/i18n';
import type { ToolOutcome } from '../../lib/run/signal';
import type { RunOutcome } from '../../lib/run/timeline';

export function Outcome({ of }: { of: RunOutcome | ToolOutcome }): JSX.Element {
  return (
    <span class="outcome" data-outcome={of}>
      {t(`outcome_${of}`)}
    </span>
  );
}
