// The totals for today and for this week.
import { familyOf } from '../../model/family';
import type { RunSummary, Span } from '../../model/timeline';
import { awaitedSpans, intervalOf, overlap, union, type Interval } from '../../model/waits';
import type { SessionRecord } from '../../storage/history/database';
import { startOf } from './periods';
import type { Member } from './read';
import { countsOf, runUsageOf, sum, usageOf, type RunUsage, type Usage } from './usage';

/** What a session and its subagents did. */
export interface Activity {
  session: SessionRecord;
  runs: { run: RunSummary; isSubagent: boolean; failedCalls: number; usage: RunUsage }[];
  /** When at least one of them worked, and when at least one waited for the user. */
  work: Interval[];
  waits: Interval[];
}

export interface Summary {
  workedMs: number;
  waitedMs: number;
  runs: number;
  failedRuns: number;
  failedCalls: number;
  /** How many of `runs` are in no time here, because their times are rough. */
  roughRuns: number;
  usage: Usage;
  slowest: { session: SessionRecord; run: RunSummary; number: number }[];
}

const SLOWEST = 3;

export function activityOf(family: Member[]): Activity {
  const all = family.flatMap(({ session: { id, parentId }, runs }) => runs.map((run) => ({ id, parentId, run })));
  const sessions = family.map(({ session }) => session);
  const timed = family.flatMap(({ session, runs }) => {
    const ids = new Set(
      familyOf(session, sessions)
        .slice(1)
        .map(({ id }) => id),
    );
    const subagents = all.filter(({ id }) => ids.has(id));
    return runs
      .filter(({ rough }) => !rough)
      .map((run) => {
        const asks = [...run.spans, ...awaitedSpans(run, subagents)].filter(({ kind }) => kind === 'approval');
        const timeOf = (spans: Span[]): Interval[] => union(spans.map((span) => intervalOf(run, span)));
        // An approval whose time is an upper bound counts as neither.
        return { work: gaps(intervalOf(run), timeOf(asks)), waits: timeOf(asks.filter(({ batched }) => !batched)) };
      });
  });
  return {
    session: sessions[0]!,
    runs: all.map(({ id, run: { spans, ...run } }) => ({
      run,
      isSubagent: id !== sessions[0]!.id,
      failedCalls: spans.filter(({ outcome }) => outcome === 'failed').length,
      usage: runUsageOf({ ...run, spans }),
    })),
    work: union(timed.flatMap(({ work }) => work)),
    waits: union(timed.flatMap(({ waits }) => waits)),
  };
}

/** Sums up the day or the week that holds `now`. Time counts where it passed, and a run's counts where it began. */
export function summarise(activities: Activity[], unit: 'day' | 'week', now: number): Summary {
  const period = { from: startOf(unit, now), to: startOf(unit, now, 1) };
  const timeIn = (intervals: Interval[]): number =>
    sum(intervals.flatMap((each) => overlap(each, period) ?? []).map(({ from, to }) => to - from));
  const begun = activities
    .flatMap(({ runs }) => runs)
    .filter(({ run }) => run.startedAt >= period.from && run.startedAt < period.to);
  const own = begun.filter(({ isSubagent }) => !isSubagent).map(({ run }) => run);
  const slowest = activities
    .flatMap(({ session, runs }) =>
      runs.filter(({ isSubagent }) => !isSubagent).map(({ run }, index) => ({ session, run, number: index + 1 })),
    )
    .filter(({ run }) => !run.rough && overlap({ from: run.startedAt, to: run.startedAt + run.durationMs }, period))
    .sort((a, b) => b.run.durationMs - a.run.durationMs)
    .slice(0, SLOWEST);
  return {
    workedMs: timeIn(activities.flatMap(({ work }) => work)),
    waitedMs: timeIn(activities.flatMap(({ waits }) => waits)),
    runs: own.length,
    failedRuns: own.filter(({ outcome }) => outcome === 'failed').length,
    failedCalls: sum(begun.map(({ failedCalls }) => failedCalls)),
    roughRuns: own.filter(({ rough }) => rough).length,
    // One speed for all models would describe none of them.
    usage: countsOf(usageOf(begun.map(({ usage }) => usage))),
    slowest,
  };
}

/** The parts of `whole` outside `holes`, which are in order. */
function gaps(whole: Interval, holes: Interval[]): Interval[] {
  const starts = [whole.from, ...holes.map(({ to }) => to)];
  return starts.flatMap((from, index) => overlap({ from, to: holes[index]?.from ?? whole.to }, whole) ?? []);
}
