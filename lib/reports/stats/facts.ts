// What the figures need of a run, and the rules for what counts as measured.
import type { ToolOutcome } from '../../model/signal';
import type { Run, RunOutcome } from '../../model/timeline';

export interface CallFact {
  tool: string;
  outcome: ToolOutcome;
  /** Absent when it was not measured. */
  ms?: number;
}

export interface RunFact {
  origin: string;
  /** Empty when the harness named none. */
  model: string;
  outcome: RunOutcome;
  startedAt: number;
  /** It was joined midway or inferred from the page, so none of its times count. */
  isPartial: boolean;
  /** Absent when it was not measured. */
  firstTokenMs?: number;
  calls: CallFact[];
}

export function factOf(origin: string, run: Run): RunFact {
  const { model = '', outcome, startedAt } = run;
  const isPartial = Boolean(run.joined || run.inferred);
  const calls = run.spans
    .filter(({ kind, open }) => kind === 'tool' && !open)
    .map(({ tool = '', outcome = 'unknown', timing, durationMs }) => {
      const isMeasured = timing && !isPartial && outcome !== 'denied' && outcome !== 'unknown';
      return { tool, outcome, ms: isMeasured ? durationMs : undefined };
    });
  return { origin, model, outcome, startedAt, isPartial, firstTokenMs: isPartial ? undefined : firstToken(run), calls };
}

/** From the prompt to the first sign of a reply, if nothing but the model can have taken that time. */
function firstToken({ spans }: Run): number | undefined {
  if (spans.some(({ startMs }) => startMs === undefined)) return undefined;
  const first = spans.find(({ kind }) => kind !== 'waiting');
  // A reply at 0 means that the prompt was not seen before it.
  return first?.kind === 'retry' ? undefined : first?.startMs || undefined;
}
