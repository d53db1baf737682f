import type { ToolOutcome } from '../../lib/model/signal';
import type { RunOutcome, Span, SpanKind } from '../../lib/model/timeline';
import { t } from '../../lib/text/i18n';
import { NONE } from '../../lib/text/number';
import { lengthText, stepName } from '../../lib/text/run';
import { exactText } from '../../lib/text/time';
import { lengthOf, topOf, type Row, type StepRow } from './rows';

export function nameOf(row: Row): string {
  if (row.run) return row.parent ? (row.session.name ?? t('label_subagent')) : t('label_run', row.number);
  return stepName(row.span) + (row.repeats ? ` ×${row.repeats.length}` : '');
}

/** "#7" for a call, and "#7–9" for a group. */
export function numberOf({ number, repeats }: StepRow): string | undefined {
  return number === undefined ? undefined : `#${number}${repeats ? `–${repeats.at(-1)!.number}` : ''}`;
}

/** The `data-kind` that gives a step its colour. */
export function colourOf({ kind, outcome }: Span): SpanKind | 'failed' {
  return outcome === 'failed' ? 'failed' : kind;
}

export function outcomeOf(row: Row): RunOutcome | ToolOutcome | undefined {
  return row.isOpen ? 'running' : (row.run ?? row.span).outcome;
}

export function rowLengthText(row: Row, now: number): string {
  if (row.run) return lengthText({ ...row.run, durationMs: lengthOf(row, now) }, exactText);
  const { span, repeats, parent } = row;
  const rough = parent.run.rough && span.timing !== 'reported';
  return lengthText({ ...span, rough, durationMs: repeats ? span.durationMs : lengthOf(row, now) }, exactText);
}

/** From the start of the session's own run, as the axis counts. */
export function startText(row: Row): string {
  return row.at === undefined ? NONE : exactText(row.at - topOf(row).at);
}
