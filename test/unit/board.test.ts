import 'fake-indexeddb/auto';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { axisOf, fractionOf, ticksOf, within, zoomed } from '../../components/timeline/axis.ts';
import { causesOf } from '../../components/timeline/causes.ts';
import { familyReader } from '../../components/timeline/family.ts';
import { listed, type Row } from '../../components/timeline/rows.ts';
import { treeOf } from '../../components/timeline/tree.ts';
import { readTopLevel } from '../../components/ui/top-level.ts';
import { listSessions } from '../../lib/storage/history/read.ts';
import { write } from '../../lib/storage/history/database.ts';
import { deleteRuns, putRun } from '../../lib/storage/history/runs.ts';
import { SPAN_KINDS, type Session, type Span } from '../../lib/model/timeline.ts';
import { call, ORIGIN, phase, richSession, runOf, sessionOf } from '../support/sample-history.ts';

const tree = (sessions: Session[]) =>
  treeOf(sessions.map(({ runs, ...session }) => ({ session: session as any, runs })));
const lasting = (startedAt: number, ms: number, more = {}) => runOf(startedAt, [phase('waiting', 0, ms)], more);
const outline = (rows: Row[]) => rows.map((row) => `${row.depth} ${row.run ? row.session.id : row.span.tool}`);

test('a long gap is folded, and a short one or one that a run covers is not', () => {
  const { folds, starts } = axisOf([lasting(0, 8000), lasting(10_000, 6000), lasting(616_000, 1000)]);
  expect(folds).toEqual([{ from: 16_000, to: 18_000, ms: 600_000 }]);
  expect([...starts.values()]).toEqual([0, 10_000, 18_000]);
  expect(axisOf([lasting(0, 90_000), lasting(10, 10), lasting(80_000, 10)]).folds).toEqual([]);
  expect(axisOf([lasting(0, 10, { outcome: 'running' }), lasting(80_000, 10)]).folds).toEqual([]);
});

test('zooming holds its anchor still, and the view stays on the axis', () => {
  expect(fractionOf(1250, zoomed({ from: 1000, to: 2000 }, 0.1, 0.25))).toBeCloseTo(0.25);
  expect(within({ from: -50, to: 50 }, 1000)).toEqual({ from: 0, to: 100 });
  expect(within({ from: 990, to: 1090 }, 1000)).toEqual({ from: 900, to: 1000 });
  expect(within({ from: 7, to: 7 }, 1000)).toEqual({ from: 7, to: 12 });
});

test('ticks are round, count from the start of each run, and stay few however many runs there are', () => {
  const ticks = ticksOf(
    [
      { from: 0, to: 5000 },
      { from: 5500, to: 10_000 },
    ],
    { from: 0, to: 10_000 },
    8,
  );
  expect(ticks.map(({ run, ms }) => `${run} ${ms}`)).toEqual(['0 0', '0 2000', '0 4000', '1 0', '1 2000', '1 4000']);
  const many = Array.from({ length: 5000 }, (_, index) => ({ from: index * 100, to: index * 100 + 90 }));
  expect(ticksOf(many, { from: 0, to: 500_000 }, 10)).toHaveLength(10);
});

test('subagents nest in the run that started them, and a duration with no start has no place', () => {
  const { runs, rows } = tree(richSession(0));
  const tools = (closed: string[]) => outline(listed(runs, new Set(closed), ({ span }) => span.kind === 'tool'));
  const inner = ['1 helper', '2 webfetch', '2 task', '2 inner', '3 glob'];
  expect(tools([])).toEqual(['0 rich', '1 read', '1 grep', '1 lookup', '0 rich', '1 bash', '1 task', ...inner, '1 rm']);
  expect(tools([runs[1]!.id])).toEqual(['0 rich', '1 read', '1 grep', '1 lookup', '0 rich']);
  expect(rows.find(({ span }) => span?.tool === 'lookup')).toMatchObject({ x: undefined, at: undefined });
});

describe('a run of many calls', () => {
  /** Each entry is a call, or a wait of so many milliseconds. */
  function lines(steps: (number | string | [string, number, Partial<Span>?])[], keep?: (row: any) => boolean) {
    let at = 0;
    const spans = steps.map((step) => {
      const [tool, ms, more] = typeof step === 'object' ? step : [step, typeof step === 'number' ? step : 100];
      at += ms;
      return typeof tool === 'number' ? phase('waiting', at - ms, ms) : call(tool, at - ms, ms, more);
    });
    const [, ...rows] = listed(tree([sessionOf('s', [runOf(0, spans)])]).runs, new Set(), keep) as any[];
    return rows
      .map(({ span, number, repeats }) =>
        [number, span.tool ?? span.durationMs, repeats && `x${repeats.length}`].filter(Boolean).join(' '),
      )
      .join(', ');
  }
  const failure: [string, number, Partial<Span>] = ['read', 100, { outcome: 'failed' }];

  test('gives no row to a short wait between calls, but does to the first, the last and a long one', () => {
    expect(lines([500, 'read', 20, 'edit', 9000, 'bash', 700])).toBe('500, 1 read, 2 edit, 9000, 3 bash, 700');
  });
  test('groups repeats, and never hides a failure or a slow call among them', () => {
    const reads = ['read', 5, 'read', 5, 'read'];
    expect(lines([...reads, failure, ...reads, ['read', 9000], 'read', 'read'])).toBe(
      '1 read x3, 4 read, 5 read x3, 8 read, 9 read, 10 read',
    );
  });
  test('lists every step that a filter matches', () => {
    expect(lines(['read', 5, 'read', 6, 'read'], () => true)).toBe('1 read, 5, 2 read, 6, 3 read');
  });
});

test("a background subagent's steps are not among its parent's longest", () => {
  const parent = sessionOf('s', [runOf(0, [call('task', 0, 100), call('bash', 200, 58_000)])]);
  const child = sessionOf('c', [runOf(300, [phase('retry', 0, 45_000)])], { parentId: 's' });
  const { kinds, longest } = causesOf(tree([parent, child]).runs, 0);
  expect([kinds.map(({ kind }) => kind), longest.map(({ span }) => span.tool)]).toEqual([
    ['tool', 'unseen'],
    ['bash', 'task'],
  ]);
});

test('an upper bound is a cause only where no call with a known time covers it', () => {
  const bound = { timing: undefined, batched: true };
  const spans = [call('subagent', 0, 7000), call('read', 0, 7000, bound), call('bash', 7000, 900, bound)];
  const { tools, longest } = causesOf(tree([sessionOf('s', [runOf(0, spans)])]).runs, 0);
  expect(tools).toEqual([
    { kind: 'tool', tool: 'subagent', ms: 7000 },
    { kind: 'tool', tool: 'bash', ms: 900, isBound: true },
  ]);
  expect(longest.map(({ span }) => span.tool)).toEqual(['subagent', 'bash']);
});

test('a run that is still going is explained up to now', () => {
  const run = runOf(1000, [phase('waiting', 0, 400), call('bash', 400, 0, { open: true })], { outcome: 'running' });
  const { totalMs, tools, longest } = causesOf(tree([sessionOf('s', [run])]).runs, 9000);
  expect([totalMs, tools, longest[0]!.span.tool]).toEqual([8000, [{ kind: 'tool', tool: 'bash', ms: 7600 }], 'bash']);
});

test('whatever the spans, the causes add up to the runs and each row has an id of its own', async () => {
  const span = fc.record({
    kind: fc.constantFrom(...SPAN_KINDS),
    startMs: fc.option(fc.nat(20), { nil: undefined }),
    durationMs: fc.nat(30),
    callId: fc.constantFrom('a', undefined),
    tool: fc.constantFrom('read', 'bash', undefined),
    batched: fc.boolean(),
  });
  const property = fc.property(fc.array(fc.array(span), { minLength: 1 }), (lists) => {
    const runs = lists.map((spans, index) => runOf(index * 9000, spans));
    const built = tree([sessionOf('s', runs)]);
    const sum = (amounts: number[]) => amounts.reduce((a, b) => a + b, 0);
    expect(sum(causesOf(built.runs, 0).kinds.map(({ ms }) => ms))).toBe(sum(runs.map((run) => run.durationMs)));
    expect(new Set(built.rows.map(({ id }) => id)).size).toBe(built.rows.length);
  });
  await fc.assert(property, { seed: 1 });
});

test('a live update keeps up with runs added at either end, in between, or removed', async () => {
  const key = `${ORIGIN} s`;
  const read = familyReader(key);
  const starts = async () => (await read())[0]?.runs.map(({ startedAt }) => startedAt);
  const expected: number[] = [];
  for (const startedAt of [20, 40, 50, 10, 30]) {
    await write((tx) =>
      putRun(tx, { id: 's', origin: ORIGIN, protocol: 'dsh' }, { startedAt, durationMs: 1, outcome: 'completed' }, []),
    );
    expected.push(startedAt);
    expect(await starts()).toEqual(expected.toSorted());
  }
  await write((tx) => deleteRuns(tx, key, 0, 20));
  expect(await starts()).toEqual([30, 40, 50]);
  expect(await read()).toBe(await read());
});

test('every session is listed, or is within one that is', async () => {
  const origin = 'http://localhost:9';
  const parents = { root: undefined, child: 'root', orphan: 'gone', own: 'own', a: 'b', b: 'a', tail: 'b' };
  for (const [id, parentId] of Object.entries(parents)) {
    await write((tx) =>
      putRun(tx, { id, parentId, origin, protocol: 'dsh' }, { startedAt: 1, durationMs: 1, outcome: 'completed' }, []),
    );
  }
  const sessions = await listSessions({ origin, keep: await readTopLevel() });
  expect(sessions.map(({ id }) => id).sort()).toEqual(['b', 'orphan', 'own', 'root']);
});
