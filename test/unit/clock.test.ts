// However late a page hears, a run is stored with the harness's own times.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HarnessClock } from '../../lib/model/fold/harness-clock.ts';
import type { Run } from '../../lib/model/timeline.ts';
import { replay } from '../../lib/replay/replay.ts';
import type { Trace } from '../../lib/replay/trace.ts';
import { readTrace, traceNames } from '../support/traces.ts';

const TOLERANCE_MS = 100;
/** Recordings of the wires that put a time on everything. In those left out, the page's own doings are part of the run. */
const TIMED = traceNames().filter((name) =>
  /^(dsh|opencode|opencode-2)\/(?!.*(reload|reconnect|kill|remote))/.test(name),
);

/** The page is blocked for each of `stalls`, and then hears all that it missed, in order. */
function stalled(trace: Trace, stalls: { from: number; forMs: number }[]): Trace {
  const prompt =
    trace.lines.findLast((line) => line.event === 'send' && /prompt|"parts"|"text"/.test(line.text))?.t ?? 0;
  const length = trace.lines.at(-1)!.t - prompt;
  let latest = 0;
  const lines = trace.lines.map((line) => {
    const ends = stalls.map(({ from, forMs }) =>
      line.t > prompt + from * length ? prompt + from * length + forMs : 0,
    );
    return { ...line, t: (latest = Math.max(latest, line.t, ...ends)) };
  });
  return { ...trace, lines };
}

const runsOf = (trace: Trace) => replay(trace).sessions.flatMap(({ runs }) => runs);
/** A span that is shorter than the tolerance may come or go. */
const spansOf = ({ spans }: Run) =>
  spans.filter(({ kind, durationMs }) => kind === 'tool' || durationMs > TOLERANCE_MS);
const near = (ms = 0) => expect.toSatisfy((other: number) => Math.abs(other - ms) <= TOLERANCE_MS, `about ${ms}`);

function expectSame(runs: Run[], expected: Run[]) {
  expect(runs.map((run) => ({ ...run, spans: spansOf(run) }))).toMatchObject(
    expected.map((run) => ({
      outcome: run.outcome,
      durationMs: near(run.durationMs),
      spans: spansOf(run).map(({ kind, outcome, startMs, durationMs }) => ({
        kind,
        ...(outcome && { outcome }),
        startMs: near(startMs),
        durationMs: near(durationMs),
      })),
    })),
  );
}

describe.each(TIMED)('%s', (name) => {
  const trace = readTrace(name);
  const stall = fc.record({ from: fc.double({ min: 0, max: 1, noNaN: true }), forMs: fc.nat(40_000) });

  test('is the same however its frames are delayed', async () => {
    const expected = runsOf(trace);
    const property = fc.property(fc.array(stall), (stalls) => expectSame(runsOf(stalled(trace, stalls)), expected));
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test.each([-3600_000, 3600_000])('is the same with the two clocks %i ms apart', async (skewMs) => {
    const skewed = { ...trace, startedAt: trace.startedAt + skewMs };
    const expected = runsOf(skewed);
    const tools = (runs: Run[]) => runs.flatMap(({ spans }) => spans.filter(({ kind }) => kind === 'tool'));
    expect(tools(expected).map(({ durationMs }) => durationMs)).toEqual(
      tools(runsOf(trace)).map(({ durationMs }) => near(durationMs)),
    );
    const property = fc.property(fc.array(stall), (stalls) => expectSame(runsOf(stalled(skewed, stalls)), expected));
    await fc.assert(property, { seed: 2, numRuns: 5 });
  });
});

test('a page that has only heard late does not take its own delay for a wrong clock', () => {
  const heard = {
    type: 'activity',
    protocol: 'p',
    session: 's',
    source: 'page',
    seq: 0,
    reportedAt: 1000,
    at: 61_000,
  } as const;
  expect(new HarnessClock().read({ ...heard, late: true }).offset).toBe(0);
  expect(new HarnessClock().read(heard).offset).toBe(60_000);
});
