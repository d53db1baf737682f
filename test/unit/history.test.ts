import 'fake-indexeddb/auto';
import * as fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { deleteEverything, deleteSession } from '../../lib/storage/history/edit.ts';
import { listSessions, readWhole } from '../../lib/storage/history/read.ts';
import { record } from '../../lib/storage/history/record.ts';
import type { Signal } from '../../lib/model/signal.ts';
import type { Session } from '../../lib/model/timeline.ts';
import { fold, anySignals, reported, stamp } from '../support/signals.ts';

const ORIGIN = 'http://localhost:3000';
const sorted = (sessions: Session[]) =>
  sessions
    .map((session) => ({ ...session, runs: session.runs.toSorted((a, b) => a.startedAt - b.startedAt) }))
    .sort((a, b) => a.id.localeCompare(b.id));
const stored = async () => sorted(await Promise.all((await listSessions()).map(readWhole)));

const run = (calls: number): [number, Signal][] => [
  [0, { type: 'start', run: 'r' }],
  ...Array.from({ length: calls }, (_, index): [number, Signal][] => [
    [index * 10 + 1, { type: 'tool', call: `${index}`, tool: 'bash' }],
    [index * 10 + 5, { type: 'result', call: `${index}`, outcome: 'ok' }],
  ]).flat(),
  [calls * 10, { type: 'end', outcome: 'completed' }],
];

beforeEach(deleteEverything);

test('a run of several pages of spans is read back whole, in whatever batches it was written', async () => {
  const signals = reported(stamp(run(130)));
  for (let from = 0; from < signals.length; from += 37) await record(ORIGIN, 1, signals.slice(from, from + 37));
  expect(await stored()).toEqual(fold(ORIGIN, stamp(run(130))));
});

test('history holds what its journals give in memory, for any signals', async () => {
  const property = fc.asyncProperty(anySignals, async (signals) => {
    await deleteEverything();
    await record(ORIGIN, 1, reported(signals));
    const spansOf = (sessions: Session[]) =>
      sessions.map(({ id, runs }) => [id, runs.map(({ startedAt, outcome, spans }) => [startedAt, outcome, spans])]);
    expect(spansOf(await stored())).toEqual(spansOf(sorted(fold(ORIGIN, signals))));
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

test('two tabs that hear one run store it once', async () => {
  const [first, second] = ['one', 'two'].map((source) => reported(stamp(run(2), 's', source)));
  for (const [index, signal] of first!.entries()) {
    await record(ORIGIN, 1, [signal]);
    await record(ORIGIN, 2, [second![index]!]);
  }
  expect(await stored()).toEqual(fold(ORIGIN, stamp(run(2))));
});

test('deleting a session takes its subagents, and no other site’s session of the same id', async () => {
  await record(ORIGIN, 1, stamp(run(1), 'parent'));
  await record(ORIGIN, 1, reported(stamp([[0, { type: 'info', parent: 'parent' }], ...run(1)], 'child')));
  await record('http://localhost:4000', 1, stamp(run(1), 'parent'));
  await deleteSession(`${ORIGIN} parent`);
  expect(await stored()).toMatchObject([{ origin: 'http://localhost:4000', id: 'parent' }]);
});
