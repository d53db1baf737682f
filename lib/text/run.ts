// A run and its steps, in words.
import type { RunCount } from '../model/family';
import type { RunSummary, Span } from '../model/timeline';
import { t } from './i18n';
import { labelOf } from './labels';
import { countText, NONE } from './number';
import { durationText } from './time';

const LISTED_TOOLS = 3;

export function stepName({ kind, tool: name, attempt, question }: Span): string {
  const tool = name && labelOf(name);
  if (kind === 'tool') return tool || t('label_tool');
  if (kind === 'call') return tool ? t('status_call', tool) : t('kind_call');
  if (kind === 'approval' && question) return t('step_question');
  if (kind === 'approval') return tool ? t('step_youFor', tool) : t('step_you');
  if (kind === 'retry') return t('status_retry') + (attempt ? ` (${attempt})` : '');
  return t(kind === 'compaction' ? 'status_compaction' : `kind_${kind}`);
}

/** "bash", or "bash / read" for time that either may have taken. Too many to read are counted. */
export function toolsText(tools: string[]): string {
  if (tools.length > LISTED_TOOLS) return t('spent_tools', tools.length);
  return tools.map((tool) => labelOf(tool) || t('label_tool')).join(' / ');
}

/** How a call's time was found, or why it is only a bound. */
export function timingText({ batched, timing }: Span): string | undefined {
  return batched ? t('timing_bound') : timing && t(`timing_${timing}`);
}

/** Its start or its end was not seen, so it took at least its duration. */
export function isLowerBound(of: Span | RunSummary): boolean {
  if (!('kind' in of)) return Boolean(of.joined) || of.outcome === 'unknown';
  const isTimed = of.kind === 'tool' || of.kind === 'approval';
  return isTimed && !of.open && !of.timing && !of.batched && of.outcome !== 'denied';
}

/** How long a step or a run took, marked "≥" or "≤" if that is only a bound, and "≈" if it is rough. */
export function lengthText(
  of: (Span | RunSummary) & { batched?: boolean; rough?: boolean },
  format: (ms: number) => string = durationText,
): string {
  if (of.outcome === 'denied' || (isLowerBound(of) && of.durationMs === 0)) return NONE;
  const mark = of.batched ? '≤ ' : isLowerBound(of) ? '≥ ' : of.rough ? '≈ ' : '';
  return mark + format(of.durationMs);
}

/** The reasons why a run's times are less than exact. */
export function caveatsOf(run: RunSummary): string[] {
  return (['joined', 'inferred', 'rough'] as const).filter((flag) => run[flag]).map((flag) => t(`run_${flag}`));
}

/** "12 runs (+3 by subagents)". Without its noun, it is "12 (+3 by subagents)". */
export function runCountText({ own, bySubagents }: RunCount, { hasNoun = true } = {}): string {
  const text = hasNoun ? t('count_runs', countText(own)) : countText(own);
  return bySubagents > 0 ? t('count_bySubagents', countText(bySubagents), text) : text;
}
