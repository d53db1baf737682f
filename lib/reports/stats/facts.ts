// What the figures need of a run, and the rules for what counts as measured.
import type { ToolOutcome } from '../../model/signal';
import type { Run, RunOutcome } from '../../model/timeline';
import type { Member } from './read';
import { isTimed, runUsageOf, type RunUsage } from './usage';

export interface CallFact {
  tool: string;
  outcome: ToolOutcome;
  /** Its wire cannot report a failure. */
  unchecked?: boolean;
  /** Its time is only an upper bound. */
  batched?: boolean;
  /** Absent when it was not measured. */
  ms?: number;
}

export interface RunFact extends RunUsage {
  origin: string;
  /** Empty when the harness named none. */
  model: string;
  outcome: RunOutcome;
  startedAt: number;
  /** It was joined midway, inferred from the page or heard late, so none of its times count. */
  isUntimed: boolean;
  isSubagent?: boolean;
  calls: CallFact[];
}

export function factsOf(family: Member[]): RunFact[] {
  return family.flatMap(({ session, runs }, index) =>
    runs.map((run) => ({ ...factOf(session.origin, run), isSubagent: index > 0 })),
  );
}

export function factOf(origin: string, run: Run): RunFact {
  const { model = '', outcome, startedAt } = run;
  const isUntimed = !isTimed(run);
  const calls = run.spans
    .filter(({ kind, open }) => kind === 'tool' && !open)
    .map(({ tool = '', outcome = 'unknown', timing, durationMs, unchecked, batched }) => {
      const isMeasured = timing && !batched && !isUntimed && outcome !== 'denied' && outcome !== 'unknown';
      return { tool, outcome, unchecked, batched, ms: isMeasured ? durationMs : undefined };
    });
  return { origin, model, outcome, startedAt, isUntimed, calls, ...runUsageOf(run) };
}
