import type { JSX } from 'preact';
import { t } from '../../lib/text/i18n';
import type { ToolOutcome } from '../../lib/model/signal';
import type { RunOutcome } from '../../lib/model/timeline';

export function Outcome({ of }: { of: RunOutcome | ToolOutcome }): JSX.Element {
  return (
    <span class="outcome" data-outcome={of}>
      {t(`outcome_${of}`)}
    </span>
  );
}
