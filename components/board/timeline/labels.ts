import { t } from '../../../lib/text/i18n';
import type { ToolOutcome } from '../../../lib/model/signal';
import type { RunOutcome } from '../../../lib/model/timeline';
import { exactText, NONE } from '../format';
import { lengthOf, topOf, type Row } from './rows';

export function nameOf(row: Row): string {
  if (row.run) return row.parent ? (row.session.name ?? t('board_subagent')) : t('board_run', row.number);
  const { kind, tool, attempt } = row.span;
  if (kind === 'tool') return tool ?? t('board_tool');
  if (kind === 'call') return tool ? t('status_call', tool) : t('kind_call');
  if (kind === 'approval') return tool ? t('board_youFor', tool) : t('board_you');
  if (kind === 'retry') return t('status_retry') + (attempt ? ` (${attempt})` : '');
  return t(`kind_${kind}`);
}

export function outcomeOf(row: Row): RunOutcome | ToolOutcome | undefined {
  return row.isOpen ? 'running' : (row.run ?? row.span).outcome;
}

/** One of its ends was not seen, so it took at least this long. */
export function isLowerBound({ run, span, isOpen }: Row): boolean {
  if (run) return Boolean(run.joined) || run.outcome === 'unknown';
  const isTimed = span.kind === 'tool' || span.kind === 'approval';
  return isTimed && !isOpen && !span.timing && !span.batched && span.outcome !== 'denied';
}

export function lengthText(row: Row, now: number): string {
  const ms = lengthOf(row, now);
  if (row.span?.outcome === 'denied' || (isLowerBound(row) && ms === 0)) return NONE;
  return (row.span?.batched ? '≤ ' : isLowerBound(row) ? '≥ ' : '') + exactText(ms);
}

/** From the start of the session's own run, as the axis counts. */
export function startText(row: Row): string {
  return row.at === undefined ? NONE : exactText(row.at - topOf(row).at);
}
