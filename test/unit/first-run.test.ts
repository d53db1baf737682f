import 'fake-indexeddb/auto';
import { expect, test } from 'vitest';
import { database } from '../../lib/storage/history/database.ts';
import { record } from '../../lib/storage/history/record.ts';
import type { Signal, Stamped } from '../../lib/model/signal.ts';
import { Tracker } from '../../lib/model/fold/tracker.ts';

test('a model and a parent named before the first run reach history', async () => {
  const forwarded: Stamped[] = [];
  const tracker = new Tracker('page', (signal) => forwarded.push(signal));
  tracker.resume([]);
  const signals: Signal[] = [{ type: 'info', model: 'small', parent: 'root' }, { type: 'start' }];
  for (const signal of signals) tracker.take({ ...signal, protocol: 'test', session: 'child' }, 1000);
  for (const signal of forwarded) await record('http://localhost', 1, [signal]);

  const db = await database();
  expect(await db.getAll('sessions')).toMatchObject([{ id: 'child', parentId: 'root' }]);
  expect(await db.getAll('runs')).toMatchObject([{ model: 'small' }]);
});
