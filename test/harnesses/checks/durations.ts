import { expect } from 'vitest';
import type { Run } from '../../../lib/model/timeline.ts';
import type { Play } from '../rig/harness.ts';
import type { Bench } from './bench.ts';

export const TOLERANCE_MS = 50;

export const spansOf = (run: Run, kind: string) => run.spans.filter((span) => span.kind === kind);
const ascending = (values: number[]) => values.toSorted((a, b) => a - b);

/** For a harness whose history does not time an execution: the tool's and the model's clocks bound it. */
export async function checkBounds(play: Play, run: Run, mark: object = { timing: 'reported' }): Promise<void> {
  const spans = spansOf(run, 'tool');
  expect(spans).toMatchObject([{ outcome: 'ok', ...mark }]);
  const [start, end] = [await play.reached('tool-start'), await play.reached('tool-end')];
  const nextRequest = (await play.truth()).findLast(({ what }) => what === 'request')!;
  expect(spans[0]!.durationMs).toBeGreaterThan(end.at - start.at - TOLERANCE_MS);
  expect(spans[0]!.durationMs).toBeLessThan(nextRequest.at - (await play.reached('step-end')).at);
}

/** Holds each stored tool span against the harness's own record of that execution, or else the tool's own clock. */
export async function checkDurations({ driver, harness, figures, traits }: Bench, play: Play, run: Run): Promise<void> {
  const truth = await play.truth();
  const calls = truth.filter(({ what }) => what === 'call');
  const timeOf = (what: string, id: string) => truth.find((each) => each.what === what && each.callId === id)!.at;
  const ids = calls.map(({ callId }) => callId!);
  const worked = ids.map((id) => ({ start: timeOf('tool-start', id), end: timeOf('tool-end', id) }));
  const executions = (await driver.executions?.(harness.place, ids)) ?? worked;

  const spans = spansOf(run, 'tool');
  expect(spans.map(({ tool }) => tool)).toEqual(calls.map(({ tool }) => tool));
  // Some harnesses give calls ids of their own, so the two sides are paired by length.
  const stored = ascending(spans.map(({ durationMs }) => durationMs));
  const lengthsOf = (times: typeof worked) => ascending(times.map(({ start, end }) => end - start));
  const errors = lengthsOf(executions).map((ms, index) => Math.abs(stored[index]! - ms));
  figures.toolErrorsMs.push(...errors);
  const worst = traits.misses?.toolTime?.worst ?? TOLERANCE_MS;
  expect(Math.max(...errors), `stored ${stored}; executed ${lengthsOf(executions)}`).toBeLessThanOrEqual(worst);
  // The tool's own clock is independent of the wire, and no execution is shorter than the work within it.
  for (const [index, ms] of lengthsOf(worked).entries()) expect(stored[index]).toBeGreaterThan(ms - TOLERANCE_MS);
}
