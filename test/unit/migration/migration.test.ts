// Today's code must open, whole, what every version has left in users' browsers.
import 'fake-indexeddb/auto';
import { readFileSync } from 'node:fs';
import { deleteDB, openDB } from 'idb';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { validSignal } from '../../../lib/content/sessions/validate.ts';
import { DATABASE, database, STORES } from '../../../lib/storage/history/database.ts';
import { deleteSite } from '../../../lib/storage/history/edit.ts';
import { listSessions, readSubagents, readWhole } from '../../../lib/storage/history/read.ts';
import { record } from '../../../lib/storage/history/record.ts';
import { liveJournals } from '../../../lib/storage/history/journals.ts';
import { DEFAULTS, isSiteOn, readSettings, toolSettings } from '../../../lib/storage/settings.ts';
import { reported, stamp } from '../../support/signals.ts';
import { SCHEMAS } from './schemas.ts';

const storage = vi.hoisted(() => ({ held: {} as Record<string, unknown> }));
vi.mock('webextension-polyfill', () => {
  const get = async (defaults: object) =>
    Object.fromEntries(Object.entries(defaults).map(([key, value]) => [key, storage.held[key] ?? value]));
  return { default: { storage: { local: { get } } } };
});

const ORIGIN = 'http://localhost:3080';
const VERSIONS = Array.from({ length: DATABASE.version }, (_, index) => index + 1);

async function schemaNow() {
  const tx = (await database()).transaction([...(await database()).objectStoreNames]);
  const described = [...tx.objectStoreNames].map((name) => {
    const store: any = tx.objectStore(name);
    const indexes = Object.fromEntries([...store.indexNames].map((index) => [index, store.index(index).keyPath]));
    return [name, { keyPath: store.keyPath, indexes }];
  });
  return Object.fromEntries(described);
}

beforeEach(() => deleteDB(DATABASE.name));

test('a new database has the schema that its version is frozen with', async () => {
  expect(await schemaNow()).toEqual(SCHEMAS[DATABASE.version]);
});

const sampleText = (version: number) => readFileSync(new URL(`version-${version}.json`, import.meta.url), 'utf8');

async function install(version: number, sample: any) {
  storage.held = sample.settings;
  const old = await openDB(DATABASE.name, version, {
    upgrade(db) {
      for (const [name, { keyPath, indexes }] of Object.entries(SCHEMAS[version]!)) {
        const store = db.createObjectStore(name, { keyPath });
        for (const [index, path] of Object.entries(indexes))
          store.createIndex(index, path, { multiEntry: index === 'names' });
        for (const each of sample.stores[name]) void store.add(each);
      }
    },
  });
  old.close();
}

test('a session that version 1 stored under a credential is renamed, and its run goes on', async () => {
  await install(
    1,
    JSON.parse(
      sampleText(1)
        .replaceAll(/"protocol":"\w+"/g, '"protocol":"status-board"')
        .replaceAll(/(?<=[ "])lost"(?!:)/g, 'SECRET"'),
    ),
  );
  const end = validSignal({ protocol: 'status-board', session: 'SECRET', type: 'end', outcome: 'completed' })!;
  await record(ORIGIN, 9, stamp([[2500, end]], end.session, 'later page'));
  const [session] = await listSessions({ keep: ({ id }) => id === end.session });
  expect(await readWhole(session!)).toMatchObject({ name: '改过的名字', runs: [{ outcome: 'completed' }] });
  const db = await database();
  expect(JSON.stringify(await Promise.all(STORES.map((name) => db.getAll(name))))).not.toContain('SECRET');
});

describe.each(VERSIONS)('from version %i', (version) => {
  const sample = JSON.parse(sampleText(version));
  beforeEach(() => install(version, sample));

  test('every session, run and span is read as it was', async () => {
    const sessions = await listSessions();
    expect(await Promise.all(sessions.map(readWhole))).toMatchObject(sample.sessions);
    expect((await Promise.all(sessions.map(readSubagents))).flat()).toHaveLength(1);
    expect(await schemaNow()).toEqual(SCHEMAS[DATABASE.version]);
  });

  test('the runs that were open are found, and go on', async () => {
    expect(await liveJournals()).toMatchObject([{ session: `${ORIGIN} running` }]);
    const rest = stamp(
      [
        [2400, { type: 'result', call: 'a', outcome: 'ok' }],
        [2500, { type: 'end', outcome: 'completed' }],
      ],
      'lost',
      'later page',
    );
    await record(ORIGIN, 9, reported(rest));
    const [session] = await listSessions({ keep: ({ id }) => id === 'lost' });
    expect(await readWhole(session!)).toMatchObject({
      name: '改过的名字',
      runs: [{ outcome: 'completed', spans: [{}, { tool: 'bash', durationMs: 2000, outcome: 'ok' }, {}] }],
    });
  });

  test('deleting each site leaves nothing in any store', async () => {
    for (const { origin } of await listSessions()) await deleteSite(origin);
    const db = await database();
    expect(await Promise.all(STORES.map((name) => db.getAll(name)))).toEqual(STORES.map(() => []));
  });

  test('every setting keeps its value and its meaning', async () => {
    const settings = await readSettings();
    expect(settings).toEqual({ ...DEFAULTS, ...sample.settings });
    expect(['https://chat.example', 'http://localhost:5173'].map((site) => isSiteOn(settings, site))).toEqual([
      true,
      false,
    ]);
    expect(toolSettings(settings, 'bash').label).toBe('Shell');
  });
});
