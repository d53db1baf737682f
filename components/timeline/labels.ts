import type { ToolOutcome } from '../../lib/model/signal';
import type { RunOutcome } from '../../lib/model/timeline';
import { t } from '../../lib/text/i18n';
import { NONE } from '../../lib/text/number';
import { lengthText, stepName } from '../../lib/text/run';
import { exactText } from '../../lib/text/time';
import { lengthOf, topOf, type Row } from './rows';

export function nameOf(row: Row): string {
  if (row.run) return row.parent ? (row.session.name ?? t('label_subagent')) : t('label_run', row.number);
  return stepName(row.span);
}

export function outcomeOf(row: Row): RunOutcome | ToolOutcome | undefined {
  return row.isOpen ? 'running' : (row.run ?? row.span).outcome;
}

export function rowLengthText(row: Row, now: number): string {
  return lengthText({ ...(row.run ?? row.span), durationMs: lengthOf(row, now) }, exactText);
}

/** From the start of the session's own run, as the axis counts. */
export function startText(row: Row): string {
  return row.at === undefined ? NONE : exactText(row.at - topOf(row).at);
}
