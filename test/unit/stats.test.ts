import 'fake-indexeddb/auto';
import * as fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { write } from '../../lib/storage/history/database.ts';
import { deleteSession } from '../../lib/storage/history/edit.ts';
import { putRun } from '../../lib/storage/history/runs.ts';
import { SPAN_KINDS, type Run, type Span } from '../../lib/model/timeline.ts';
import { factOf, factsOf } from '../../lib/reports/stats/facts.ts';
import { figuresOf, type Filter } from '../../lib/reports/stats/figures.ts';
import { periodsOf } from '../../lib/reports/stats/periods.ts';
import { cachedReader } from '../../lib/reports/stats/read.ts';
import { activityOf, summarise } from '../../lib/reports/stats/recent.ts';
import { runUsageOf, usageOf } from '../../lib/reports/stats/usage.ts';
import { call, ORIGIN, phase, runOf } from '../support/sample-history.ts';

const AT = +new Date(2026, 2, 2, 12);
const DAY = 86_400_000;
const figures = (runs: Run[]) =>
  figuresOf(
    runs.map((run) => factOf(ORIGIN, run)),
    {},
  );

describe('tools', () => {
  test.each([
    [[7], 7, 7],
    [[100, 9, 20, 3], 14.5, 100],
    [Array.from({ length: 20 }, (_, index) => 20 - index), 10.5, 19],
    [Array.from({ length: 21 }, (_, index) => index + 1), 11, 20],
  ])('the median and p95 of %j', (times, median, p95) => {
    const [bash] = figures([
      runOf(
        AT,
        times.map((ms) => call('bash', 0, ms)),
      ),
    ]).tools;
    expect(bash).toMatchObject({ count: times.length, timed: times.length, median, p95 });
  });

  test('what was not measured is counted, and gives no time', () => {
    const { tools, leftOut } = figures([
      runOf(AT, [
        call('bash', 0, 100),
        call('bash', 0, 200, { outcome: 'failed', timing: 'observed' }),
        call('bash', 0, 600, { startMs: undefined }),
        call('bash', 0, 0, { outcome: 'denied', timing: undefined }),
        call('bash', 0, 9000, { outcome: 'unknown' }),
        call('bash', 0, 9000, { timing: undefined }),
        call('bash', 0, 9000, { timing: undefined, batched: true }),
        call('bash', 0, 9000, { batched: true }),
        call('bash', 0, 9000, { outcome: undefined, open: true }),
        phase('approval', 0, 9000, { tool: 'bash', timing: 'observed' }),
      ]),
      runOf(AT + 1, [call('bash', 0, 9000)], { joined: true }),
      runOf(AT + 2, [call('bash', 0, 9000)], { inferred: true }),
      runOf(AT + 3, [call('bash', 0, 9000)], { rough: true }),
    ]);
    expect(tools).toMatchObject([{ count: 11, failed: 1, denied: 1, timed: 3, median: 200, p95: 600, total: 900 }]);
    expect(leftOut).toMatchObject({ denied: 1, unseen: 2, bounded: 2, untimedRuns: 3 });
  });

  test('a failure rate counts only the calls that are known to have worked or failed', () => {
    const others = (['failed', 'denied', 'stopped', 'unknown'] as const).map((outcome) =>
      call('bash', 0, 1, { outcome }),
    );
    const unchecked = [
      call('bash', 0, 1, { unchecked: true }),
      call('blind', 0, 1, { unchecked: true, outcome: 'failed' }),
    ];
    expect(figures([runOf(AT, [call('bash', 0, 1), ...others, ...unchecked])]).tools).toMatchObject([
      { count: 6, checked: 2, failureRate: 0.5 },
      { count: 1, checked: 0, failureRate: undefined },
    ]);
  });

  test('a name that objects already have is a name like any other', () => {
    const { tools } = figures([runOf(AT, [call('__proto__', 0, 1), call('constructor', 0, 2)])]);
    expect(tools.map(({ name, median }) => [name, median])).toEqual([
      ['__proto__', 1],
      ['constructor', 2],
    ]);
  });
});

test.each([
  ['reasoning', [phase('waiting', 0, 800), phase('reasoning', 800, 50), phase('output', 850, 5)], {}, 800],
  ['a call that arrives whole', [phase('waiting', 0, 300), call('bash', 300, 50)], {}, 300],
  ['a retry', [phase('waiting', 0, 300), phase('retry', 300, 900), phase('output', 1200, 5)], {}, undefined],
  ['no reply', [phase('waiting', 0, 300)], {}, undefined],
  ['a gap', [phase('waiting', 0, 300), phase('output', 9000, 5)], {}, undefined],
  ['no prompt', [phase('output', 0, 300)], {}, undefined],
  ['unplaced calls', [phase('output', 900, 5), call('a', 0, 700, { startMs: undefined })], {}, undefined],
  ['a compaction', [phase('waiting', 0, 300), phase('compaction', 300, 900)], {}, undefined],
  ['a rough run', [phase('waiting', 0, 300), phase('output', 300, 5)], { rough: true }, undefined],
  ['a joined run', [phase('waiting', 0, 300), phase('output', 300, 5)], { joined: true }, undefined],
])('time to first token with %s', (_name, spans, more, expected) => {
  expect(factOf(ORIGIN, runOf(AT, spans, more)).firstTokenMs).toBe(expected);
});

describe('speed, tokens and cost', () => {
  const spans = [
    phase('waiting', 0, 500),
    phase('reasoning', 500, 1500),
    call('bash', 2000, 9000),
    phase('output', 11_000, 500),
  ];
  const usage = (...runs: Partial<Run>[]) => usageOf(runs.map((more) => runUsageOf(runOf(AT, spans, more))));

  test('each come from the runs that have them', () => {
    expect(
      usage({ inputTokens: 1000, cachedTokens: 800, outputTokens: 100, cost: 0.5 }, { inputTokens: 3000 }, {}),
    ).toEqual({
      firstTokenMs: 500,
      tokensPerSecond: 50,
      inputTokens: 4000,
      outputTokens: 100,
      cacheHits: 0.8,
      cost: 0.5,
      atLeast: ['inputTokens', 'outputTokens', 'cost'],
      cacheRuns: 1,
    });
    expect(usage({})).toEqual({ firstTokenMs: 500 });
  });

  test('a part that is larger than its whole gives no figure', () => {
    expect(usage({ inputTokens: 12, cachedTokens: 5400, outputTokens: 20, reasoningTokens: 900 })).toEqual({
      firstTokenMs: 500,
    });
  });

  test.each<[Partial<Run>, string[] | undefined]>([
    [{}, undefined],
    [{ outcome: 'running' }, undefined],
    [{ outcome: 'stopped' }, ['cost']],
    [{ joined: true }, ['cost']],
  ])('in %j, the sums that are lower bounds are %j', (more, atLeast) => {
    expect(usage({ cost: 1, ...more }).atLeast).toEqual(atLeast);
  });

  /** "waiting 500, output 2000", one after another. Any word that is no kind of span is a tool, or a gap. */
  function stepsOf(text: string): Span[] {
    let at = 0;
    return text.split(', ').flatMap((step) => {
      const [name, ms] = [step.split(' ')[0]!, Number(step.split(' ')[1])];
      const [kind, startMs] = [SPAN_KINDS.find((each) => each === name), (at += ms) - ms];
      return name === 'gap' ? [] : kind ? phase(kind, startMs, ms) : call(name, startMs, ms);
    });
  }

  // The model writes 100 tokens a second.
  test.each<[string, number, number | undefined, number | undefined]>([
    ['waiting 900, output 2000', 200, undefined, 100],
    ['waiting 900, reasoning 3000, call 500, bash 9000, waiting 900, output 1500', 500, undefined, 100],
    ['waiting 9000, output 2000', 200, 0, undefined],
    ['waiting 900, reasoning 3000, output 2000', 500, 0, 100],
    ['waiting 10500, output 1000', 1100, 1000, 100],
    ['waiting 8500, reasoning 2000, output 1000', 1100, 1000, 100],
    ['waiting 10500, output 1000', 1100, undefined, undefined],
    ['waiting 8500, reasoning 2000, output 1000', 1100, undefined, undefined],
    ['waiting 500, reasoning 9000, write 50, waiting 500, output 1000', 1000, 100, undefined],
    ['waiting 500, compaction 15000, output 1000', 1600, 0, undefined],
    ['waiting 500, output 1000, retry 2000, output 1000', 100, 0, undefined],
    ['waiting 500, call 500, task 9000, waiting 500, output 500', 1000, 0, undefined],
    ['waiting 500, output 500, gap 9000, output 500', 1000, 0, undefined],
    ['waiting 9000, write 50, waiting 700, output 1000', 950, 0, undefined],
    ['waiting 500, call 500, bash 50, waiting 9000, output 3', 900, 0, undefined],
    ['waiting 20000, output 300', 2000, 0, undefined],
  ])(
    '%s, with %i tokens of which %s are reasoning, gives the speed %s',
    (text, outputTokens, reasoningTokens, speed) => {
      const run = runOf(AT, stepsOf(text), { outputTokens, reasoningTokens });
      expect(usageOf([runUsageOf(run)]).tokensPerSecond).toBe(speed);
    },
  );

  test.each<Partial<Run>>([
    { rough: true },
    { joined: true },
    { outcome: 'stopped' },
    { spans: [phase('output', 900, 3)] },
  ])('%j gives tokens, and no speed', (more) => {
    expect(usage({ outputTokens: 100, ...more })).toMatchObject({ outputTokens: 100, tokensPerSecond: undefined });
  });
});

describe('today and this week', () => {
  const TUESDAY = +new Date(2026, 2, 3);
  const NOW = TUESDAY + DAY / 2;
  const member = (id: string, runs: Run[], parentId?: string): any => ({ session: { id, parentId }, runs });
  const summary = (unit: 'day' | 'week', ...families: any[][]) => summarise(families.map(activityOf), unit, NOW);

  test("a subagent adds tokens, but no run and no time that its parent's has", () => {
    const parent = member('p', [
      runOf(NOW, [phase('approval', 0, 1000), call('task', 1000, 9000)], { outputTokens: 5 }),
    ]);
    const child = member(
      'c',
      [
        runOf(NOW + 1000, [phase('approval', 0, 2000), call('a', 2000, 7000, { outcome: 'failed' })], {
          outputTokens: 7,
        }),
      ],
      'p',
    );
    expect(summary('day', [parent, child])).toMatchObject({
      workedMs: 7000,
      waitedMs: 3000,
      runs: 1,
      failedRuns: 0,
      failedCalls: 1,
      usage: { outputTokens: 12 },
    });
  });

  test('an approval that is an upper bound is neither work nor a wait', () => {
    const spans = [call('a', 0, 1000), { ...phase('approval', 1000, 5000), batched: true }];
    expect(summary('day', [member('s', [runOf(NOW, spans)])])).toMatchObject({ workedMs: 1000, waitedMs: 0 });
  });

  test('counts that cannot be right are left out', () => {
    const runs = [12, 6000].map((inputTokens) => runOf(NOW, [], { inputTokens, cachedTokens: 5400 }));
    const { usage } = summary('day', [member('s', runs)]);
    expect(usage).toEqual({ inputTokens: 6000, cacheHits: 0.9, atLeast: ['inputTokens'] });
  });

  test('a parent works on while its background subagent waits', () => {
    const parent = member('p', [runOf(NOW, [call('task', 0, 100), call('bash', 100, 9900)])]);
    const child = member('c', [runOf(NOW + 100, [phase('approval', 0, 4000)])], 'p');
    expect(summary('day', [parent, child])).toMatchObject({ workedMs: 10_000, waitedMs: 4000 });
  });

  test('time is split at midnight, sessions add up, and a rough run gives none', () => {
    const lasting = (at: number, ms: number, more = {}) => runOf(at, [call('a', 0, ms)], more);
    const families = [
      [
        member('a', [
          lasting(TUESDAY - 3 * DAY, 99_000),
          lasting(TUESDAY - 1000, 5000),
          lasting(NOW, 2000, { outcome: 'failed' }),
        ]),
      ],
      [member('b', [lasting(NOW, 3000), lasting(NOW + 9000, 60_000, { rough: true })])],
    ];
    const today = summary('day', ...families);
    expect(today).toMatchObject({ workedMs: 9000, runs: 3, failedRuns: 1, roughRuns: 1 });
    expect(today.slowest.map(({ session, number }) => session.id + number)).toEqual(['a2', 'b1', 'a3']);
    expect(summary('week', ...families)).toMatchObject({ workedMs: 10_000, runs: 4 });
  });
});

describe('filters', () => {
  const facts = [
    factOf(ORIGIN, runOf(AT, [call('bash', 5, 10), call('read', 5, 20, { outcome: 'failed' })], { model: 'a' })),
    factOf('http://other', runOf(AT + 2 * DAY, [call('bash', 5, 30)], { model: 'b', outcome: 'failed' })),
  ];

  test.each<[Filter, string]>([
    [{}, 'bash 2, read 1, a 1, b 1'],
    [{ origin: 'http://other' }, 'bash 1, b 1'],
    [{ model: 'a' }, 'bash 1, read 1, a 1'],
    [{ tool: 'read' }, 'read 1, a 1'],
    [{ callOutcome: 'failed' }, 'read 1, a 1'],
    [{ runOutcome: 'failed' }, 'bash 1, b 1'],
    [{ from: AT + 2 * DAY }, 'bash 1, b 1'],
    [{ to: AT + 2 * DAY }, 'bash 1, read 1, a 1'],
    [{ model: 'b', tool: 'read' }, ''],
  ])('%j', (filter, expected) => {
    const { tools, models } = figuresOf(facts, filter);
    expect([...tools, ...models].map(({ name, count }) => `${name} ${count}`).join(', ')).toBe(expected);
  });

  test('each period has its own figures, and an empty one has no time', () => {
    const { periods, tools } = figuresOf(facts.toReversed(), {});
    expect(periods.unit).toBe('day');
    expect(tools[0]!.points.map(({ count, median }) => [count, median])).toEqual([
      [1, 10],
      [0, undefined],
      [1, 30],
    ]);
  });
});

describe('periods', () => {
  afterEach(() => vi.unstubAllEnvs());

  test.each(['UTC', 'America/New_York', 'Asia/Kolkata'])('are few, and cover any range, in %s', async (zone) => {
    vi.stubEnv('TZ', zone);
    const property = fc.property(fc.nat(365 * 24), fc.double({ min: 0, max: 11.5, noNaN: true }), (hours, power) => {
      const first = AT + hours * 3600_000 + 1234;
      const last = first + Math.floor(10 ** power);
      const { unit, starts } = periodsOf(first, last);
      expect(starts.length).toBeLessThanOrEqual(36);
      expect([starts[0]! <= first, (starts[1] ?? Infinity) > first, starts.at(-1)! <= last]).not.toContain(false);
      const offsets = starts
        .map((at) => new Date(at))
        .map((at) => at.getMinutes() + (unit === 'hour' ? 0 : at.getHours()));
      expect(new Set(offsets)).toEqual(new Set([0]));
    });
    await fc.assert(property, { seed: 1 });
  });
});

test('the reader follows history as it grows and is deleted', async () => {
  const read = cachedReader(factsOf);
  const calls = async () => (await read({})).flat().map((run) => run.calls.length);
  const run = { startedAt: AT, durationMs: 50, outcome: 'running' } as const;
  const spans: ReturnType<typeof call>[] = [];
  function addCall() {
    spans.push(call('a', 0, 5));
    return write((tx) => putRun(tx, { id: 's', origin: ORIGIN, protocol: 'dsh' }, run, spans));
  }
  await addCall();
  expect(await calls()).toEqual([1]);
  await addCall();
  expect(await calls()).toEqual([2]);
  await deleteSession(`${ORIGIN} s`);
  expect(await calls()).toEqual([]);
});
