import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { breakdown } from '../../lib/model/breakdown.ts';
import { LIMITS } from '../../lib/model/limits.ts';
import { sessionsOf } from '../../lib/replay/history.ts';
import type { Signal } from '../../lib/model/signal.ts';
import { quietFor, statusAt, statusOf } from '../../lib/model/status.ts';
import { fold, anySignals, liveState, reported, stamp, T0 } from '../support/signals.ts';

type Timed = [number, Signal][];

const PROMPT: Timed[number] = [0, { type: 'prompt' }];
const DONE: Signal = { type: 'end', ending: 'completed' };
const runsOf = (timed: Timed) => fold('', stamp(timed))[0]?.runs ?? [];
const spansOf = (timed: Timed) =>
  runsOf(timed)[0]!.spans.map(({ kind, startMs, durationMs, outcome }) =>
    [kind, `${startMs}+${durationMs}`, outcome].filter(Boolean).join(' '),
  );
const stateOf = (timed: Timed, session?: string) => liveState(stamp(timed, session));

describe('spans', () => {
  test('an approval is never tool time', () => {
    expect(
      spansOf([
        PROMPT,
        [500, { type: 'tool', call: 'a', tool: 'bash' }],
        [500, { type: 'ask', id: 'q', call: 'a' }],
        [3000, { type: 'answer', id: 'q', decision: 'granted' }],
        [5300, { type: 'result', call: 'a', outcome: 'ok' }],
        [6000, DONE],
      ]),
    ).toEqual(['waiting 0+500', 'approval 500+2500', 'tool 3000+2300 ok', 'waiting 5300+700']);
  });

  test('a silence that only a summary covers is not the model’s, unless another page heard its steps', () => {
    const timed: Timed = [
      PROMPT,
      [100, { type: 'summarised' }],
      [4000, { type: 'phase', phase: 'output' }],
      [5000, DONE],
    ];
    expect(stateOf(timed.slice(0, 2))!.run!.phase!.kind).toBe('waiting');
    expect(breakdown(runsOf(timed)[0]!)).toEqual([
      { kind: 'unseen', ms: 4000 },
      { kind: 'output', ms: 1000 },
    ]);
    const signals = stamp(timed).map((each) => (each.type === 'summarised' ? { ...each, source: 'other' } : each));
    expect(breakdown(fold('', signals)[0]!.runs[0]!)[0]).toEqual({ kind: 'waiting', ms: 4000 });
  });

  test('a span whose start arrived late does not reach over the next', () => {
    const spans = spansOf([
      PROMPT,
      [900, { type: 'ask', id: 'q', call: 'a', tool: 'bash', reportedAt: T0 + 500 }],
      [3000, { type: 'answer', id: 'q', decision: 'granted', reportedAt: T0 + 3000 }],
      [5300, { type: 'result', call: 'a', outcome: 'ok', reportedAt: T0 + 5300 }],
      [5300, DONE],
    ]);
    expect(spans.slice(1)).toEqual(['approval 500+2500', 'tool 3000+2300 ok']);
  });

  test('a call that its server lost keeps the time that it was seen to run', () => {
    const repair = { replayed: true };
    const spans = spansOf([
      PROMPT,
      [500, { type: 'tool', call: 'a', tool: 'bash', reportedAt: T0 + 500 }],
      [4500, { type: 'lost' }],
      [9000, { type: 'result', call: 'a', outcome: 'unknown', ...repair }],
      [9000, { type: 'end', ending: 'unknown', ...repair }],
    ]);
    expect(spans).toEqual(['waiting 0+500', 'tool 500+4000 unknown']);
  });

  test('a tool is not moved back into its approval', () => {
    const spans = spansOf([
      PROMPT,
      [700, { type: 'ask', id: 'q', call: 'a', tool: 'bash', reportedAt: T0 + 500 }],
      [3200, { type: 'answer', id: 'q', decision: 'granted', reportedAt: T0 + 3000 }],
      [5300, { type: 'result', call: 'a', outcome: 'ok', reportedAt: T0 + 5300 }],
      [5300, DONE],
    ]);
    expect(spans.slice(1)).toEqual(['approval 500+2500', 'tool 3000+2300 ok']);
  });

  test("a duration comes from the harness's clock, however late its frames and however far off that clock", () => {
    const HOUR = 3600_000;
    const [run] = runsOf([
      PROMPT,
      [100, { type: 'tool', call: 'a', tool: 'bash', reportedAt: T0 + HOUR }],
      [2900, { type: 'result', call: 'a', outcome: 'ok', reportedAt: T0 + HOUR + 2300 }],
    ]);
    expect(run!.spans[1]).toMatchObject({ startMs: 100, durationMs: 2300, timing: 'reported' });
  });

  test.for([
    ['stopped', 'stopped'],
    ['completed', 'unknown'],
    ['failed', 'unknown'],
  ] as const)('a call left open by a run that is %s is %s', ([outcome, expected]) => {
    const spans = spansOf([PROMPT, [10, { type: 'tool', call: 'a' }], [50, { type: 'end', ending: outcome }]]);
    expect(spans.at(-1)).toBe(`tool 10+40 ${expected}`);
  });

  test('an end that was missed in a gap gets no invented time', () => {
    const runs = runsOf([PROMPT, [900, { type: 'lost' }], [60_000, { type: 'end', ending: 'unknown' }]]);
    expect(runs).toMatchObject([{ outcome: 'unknown', durationMs: 900 }]);
  });

  test('a run that is withdrawn leaves nothing', () => {
    expect(runsOf([PROMPT, [900, { type: 'withdraw' }]])).toEqual([]);
  });
});

describe('upper bounds', () => {
  const both = (bound: 'batch' | 'order' | undefined, firstAt: number, secondAt: number, more = {}) =>
    runsOf([
      PROMPT,
      [100, { type: 'tool', call: 'a', tool: 'subagent', reportedAt: T0 + 100 }],
      [100, { type: 'tool', call: 'b', tool: 'read', reportedAt: T0 + 100 }],
      [firstAt, { type: 'result', call: 'a', outcome: 'ok', bound, reportedAt: T0 + firstAt }],
      [secondAt, { type: 'result', call: 'b', outcome: 'ok', bound, reportedAt: T0 + secondAt, ...more }],
    ])[0]!;
  const marks = ({ spans }: ReturnType<typeof both>) =>
    spans.filter(({ kind }) => kind === 'tool').map(({ timing, batched }) => timing ?? (batched && '≤'));

  test('a result that is told in order is one only if it came right behind another', () => {
    expect(marks(both('order', 7000, 7010))).toEqual(['reported', '≤']);
    expect(marks(both('order', 1000, 7010))).toEqual(['reported', 'reported']);
    expect(marks(both(undefined, 7000, 7010))).toEqual(['reported', 'reported']);
  });

  test("every result of a batch is one, but for the harness's own figure", () => {
    expect(marks(both('batch', 7000, 7000))).toEqual(['≤', '≤']);
    expect(marks(both('batch', 7000, 7000, { durationMs: 30 }))).toEqual(['≤', 'reported']);
  });

  test('the time goes to the call that is known to have taken it', () => {
    expect(breakdown(both('order', 7000, 7010))[0]).toEqual({ kind: 'tool', tool: 'subagent', ms: 6900 });
  });

  describe('an approval that ends only with its result', () => {
    const ended = (result: object) =>
      runsOf([
        PROMPT,
        [500, { type: 'ask', id: 'q', call: 'a', tool: 'bash' }],
        [9500, { type: 'result', call: 'a', outcome: 'ok', ...result }],
        [9500, DONE],
      ])[0]!;

    test('is one, as its call is, and the user is not blamed for the time', () => {
      const bound = { startMs: 500, durationMs: 9000, batched: true, tool: 'bash', callId: 'a' };
      expect(ended({}).spans.slice(1)).toEqual([
        { kind: 'approval', ...bound },
        { kind: 'tool', outcome: 'ok', ...bound },
      ]);
      expect(breakdown(ended({}))[0]).toEqual({ kind: 'tool', tool: 'bash', isBound: true, ms: 9000 });
    });

    test("leaves the call the harness's own figure", () => {
      expect(breakdown(ended({ durationMs: 7000 }))).toEqual([
        { kind: 'tool', tool: 'bash', ms: 7000 },
        { kind: 'unseen', ms: 2000 },
        { kind: 'waiting', ms: 500 },
      ]);
    });

    test('is exact if the call was denied', () => {
      expect(breakdown(ended({ outcome: 'denied' }))[0]).toEqual({ kind: 'approval', ms: 9000 });
    });
  });
});

describe('a clock that is set during a run', () => {
  test.for([-10_000, -3600_000, 10_000, 3600_000])(
    "by %i ms, the harness's alone, loses no step and stretches nothing",
    (stepMs) => {
      const timed = (ms: number, signal: Signal): Timed[0] => [
        ms,
        { ...signal, reportedAt: T0 + ms + (ms > 2200 ? stepMs : 0) },
      ];
      const calls = [1, 2, 3, 4, 5, 6].flatMap((call) => [
        timed(call * 1000, { type: 'tool', call: `${call}`, tool: 'bash' }),
        timed(call * 1000 + 400, { type: 'result', call: `${call}`, outcome: 'ok' }),
      ]);
      const [run] = runsOf([PROMPT, timed(0, { type: 'start' }), ...calls, timed(7000, DONE)]);
      const tools = run!.spans.filter(({ kind }) => kind === 'tool');
      expect([run!.durationMs, ...tools.map(({ durationMs }) => durationMs)]).toEqual([
        7000, 400, 400, 400, 400, 400, 400,
      ]);
    },
  );
});

describe('status', () => {
  test('the heat runs on through reasoning and retries, and starts again after a tool', () => {
    const waits: Timed = [PROMPT, [70_000, { type: 'phase', phase: 'reasoning' }], [71_000, { type: 'retry' }]];
    expect(statusOf(stateOf(waits))).toMatchObject({ state: 'retry', since: T0 });
    const tool: Timed = [
      [72_000, { type: 'tool', call: 'a' }],
      [75_000, { type: 'result', call: 'a', outcome: 'ok' }],
    ];
    expect(statusOf(stateOf([...waits, ...tool]))).toMatchObject({ state: 'waiting', since: T0 + 75_000 });
  });

  test('of two tools, the one that is left goes on showing', () => {
    const both: Timed = [
      PROMPT,
      [1, { type: 'tool', call: 'a', tool: 'A' }],
      [2, { type: 'tool', call: 'b', tool: 'B' }],
    ];
    expect(statusOf(stateOf(both))).toMatchObject({ tool: 'A', more: 1 });
    const left = stateOf([...both, [3, { type: 'result', call: 'a', outcome: 'ok' }]]);
    expect(statusOf(left)).toMatchObject({ state: 'tool', tool: 'B', more: 0 });
  });

  test('an approval two subagents down marks the root', () => {
    const root = stateOf([PROMPT, [1, { type: 'tool', call: 'a', tool: 'task' }]], 'root');
    const child = stateOf([PROMPT, [1, { type: 'info', parent: 'root' }]], 'child');
    const asking: Timed = [PROMPT, [1, { type: 'info', parent: 'child' }], [2, { type: 'ask', id: 'q', tool: 'rm' }]];
    expect(statusOf(root, [child, stateOf(asking, 'grandchild')])).toMatchObject({ state: 'approval', tool: 'rm' });
  });

  test('silence is only "no activity", unless regular keepalives have stopped too', () => {
    const silent = statusOf(stateOf([PROMPT]));
    expect(statusAt(silent, T0 + 600_000).state).toBe('waiting');
    expect([quietFor(silent, T0 + 44_000), quietFor(silent, T0 + 45_000)]).toEqual([undefined, 45_000]);
    const beats = [15_000, 30_000].map((ms): Timed[number] => [ms, { type: 'keepalive' }]);
    const kept = statusOf(stateOf([PROMPT, ...beats]));
    expect([74_000, 75_000].map((ms) => statusAt(kept, T0 + ms).state)).toEqual(['waiting', 'disconnected']);
  });
});

test('the state stays the same size however many calls a run makes', () => {
  const calls = (count: number, isEnded: boolean): Timed => [
    PROMPT,
    ...Array.from({ length: count }, (_, index): Timed => {
      const call = String(index).padStart(5);
      const result: Timed = isEnded ? [[1, { type: 'result', call, outcome: 'ok' }]] : [];
      return [[1, { type: 'tool', call }], ...result];
    }).flat(),
  ];
  expect(stateOf(calls(3000, true)).run).toMatchObject({ calls: [], endedCalls: 3000 });
  expect(stateOf(calls(3000, false)).run!.calls).toHaveLength(LIMITS.openCalls);
});

describe('any signals in any order', () => {
  const holds = (check: (signals: ReturnType<typeof stamp>) => void) =>
    fc.assert(fc.property(anySignals, check), { seed: 7, numRuns: 1500 });

  test('give spans that are in order, never negative and within their run', async () => {
    await holds((signals) => {
      for (const { runs } of fold('', signals)) {
        expect(new Set(runs.map(({ startedAt }) => startedAt)).size).toBe(runs.length);
        for (const { spans, durationMs } of runs) {
          const starts = spans.flatMap(({ startMs }) => startMs ?? []);
          expect(starts).toEqual(starts.toSorted((a, b) => a - b));
          const isWrong = ({ startMs = 0, durationMs: ms }: (typeof spans)[0]) =>
            !(startMs >= 0 && ms >= 0 && startMs + ms <= durationMs);
          expect(spans.filter(isWrong)).toEqual([]);
        }
      }
    });
  });

  test('change nothing when a tab sends each twice, or all again', async () => {
    await holds((signals) => {
      // A page that gives its runs ids at random contradicts itself, so the tab names them here.
      const heard = signals.filter(({ type }) => type !== 'withdraw').map(({ run: _run, ...signal }) => signal);
      const sent = reported(heard).filter(({ local }) => local);
      const once = sessionsOf('', sent);
      expect(
        sessionsOf(
          '',
          sent.flatMap((signal) => [signal, signal]),
        ),
      ).toEqual(once);
      expect(sessionsOf('', [...sent, ...sent])).toEqual(once);
    });
  });

  test("give shares that add up to the run's length", async () => {
    await holds((signals) => {
      for (const run of fold('', signals).flatMap(({ runs }) => runs)) {
        expect(breakdown(run).reduce((sum, { ms }) => sum + ms, 0)).toBe(run.durationMs);
      }
    });
  });
});
