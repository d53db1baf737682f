// Today's code must open, whole, what every version has left in users' browsers.
import 'fake-indexeddb/auto';
import { readFileSync } from 'node:fs';
import { deleteDB, openDB } from 'idb';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { validSignal } from '../../../lib/content/sessions/validate.ts';
import { keptId } from '../../../lib/model/names.ts';
import type { Session } from '../../../lib/model/timeline.ts';
import { DATABASE, database, STORES } from '../../../lib/storage/history/database.ts';
import { deleteSite } from '../../../lib/storage/history/edit.ts';
import { listSessions, readSubagents, readWhole } from '../../../lib/storage/history/read.ts';
import { record } from '../../../lib/storage/history/record.ts';
import { DEFAULTS, isSiteOn, readSettings, toolSettings } from '../../../lib/storage/settings.ts';
import { HISTORY_STORES } from '../../support/history.ts';
import { call, runOf, sessionOf } from '../../support/sample-history.ts';
import { reported, T0 } from '../../support/signals.ts';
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

const everything = async () => Promise.all(STORES.map(async (name) => (await database()).getAll(name)));

/** Records a run of a page that calls its session `session`, as a tab would. */
async function recordRun(protocol: string, session: string, run = 'new') {
  const facts = [{ type: 'start' }, { type: 'end', ending: 'completed' }];
  const signals = facts.map((fact, seq) => {
    return { ...validSignal({ protocol, session, run, ...fact })!, at: T0 + 1e6 + seq, source: 'later', seq };
  });
  await record(ORIGIN, 9, reported(signals));
}

test.each([
  [1, 'status-board', 'SECRET'],
  [1, 'ai-sdk', 'Tax questions'],
  [2, 'ai-sdk', 'ann@example.com'],
  [2, 'openclaw', 'agent:main:whatsapp:direct:+15555550123'],
])('what version %i stored for %s as %s is hashed, and carries on as one session', async (version, protocol, id) => {
  const text = sampleText(version)
    .replaceAll(/"protocol":"test"/g, `"protocol":"${protocol}"`)
    .replaceAll(/(?<=3080 |"(id|session)":")lost"/g, `${id}"`);
  expect(text).toContain(`${ORIGIN} ${id}`);
  await install(version, JSON.parse(text));
  await recordRun(protocol, id);
  const sessions = await Promise.all((await listSessions()).map(readWhole));
  expect(sessions).toHaveLength(JSON.parse(text).sessions.length);
  expect(sessions[0]).toMatchObject({
    name: '改过的名字',
    runs: [{ outcome: 'unknown', spans: [{}, { tool: 'bash' }] }, { outcome: 'completed' }],
  });
  expect(JSON.stringify(await everything())).not.toContain(id);
});

/** Installs version 2 with these sessions. */
function installSessions(sessions: Session[]) {
  const keyed = sessions.map((session) => ({ ...session, key: `${ORIGIN} ${session.id}` }));
  const runs = keyed.flatMap(({ key, runs }) => runs.map((run) => ({ ...run, session: key })));
  const stores = {
    sessions: keyed.map(({ runs, ...rest }) => {
      const [{ startedAt, model }, updatedAt] = [runs[0]!, runs.at(-1)!.startedAt];
      return { ...rest, model, outcome: 'completed', startedAt, updatedAt, runs: runs.length, bytes: 1 };
    }),
    runs: runs.map(({ spans, ...run }) => ({ ...run, spanCount: spans.length, openSpans: [], bytes: 1 })),
    spans: runs.map(({ session, startedAt, spans }) => ({ session, startedAt, page: 0, spans })),
    usage: [{ origin: ORIGIN, sessions: sessions.length, bytes: sessions.length }],
  };
  return install(2, { stores: { journals: [], signals: [], undo: [], ...stores } });
}

test('a session that version 2 split is one again, with every run, its name and its subagent', async () => {
  const id = keptId('Tax questions');
  const runAt = (ms: number, tool: string) => runOf(T0 + ms, [call(tool, 0, 50)]);
  await installSessions([
    sessionOf('Tax questions', [runAt(0, 'a'), runAt(500, 'b')], { name: 'Taxes', title: 'Old' }),
    sessionOf(id, [runAt(500, 'c'), runAt(900, 'd')], { title: 'New' }),
    sessionOf('helper', [runAt(10, 'e')], { parentId: 'Tax questions' }),
  ]);
  const [session, ...others] = await listSessions();
  expect(session).toMatchObject({ id, name: 'Taxes', title: 'New', runs: 4, startedAt: T0 });
  expect((await readWhole(session!)).runs).toEqual([runAt(0, 'a'), runAt(500, 'c'), runAt(501, 'b'), runAt(900, 'd')]);
  expect(await readSubagents(session!)).toMatchObject([{ id: 'helper' }]);
  expect(await (await database()).getAll('usage')).toEqual([
    { origin: ORIGIN, sessions: 2, bytes: session!.bytes + others[0]!.bytes },
  ]);
});

test("stored ids of runs and calls, tools and models come under the rules, and a developer's name stays", async () => {
  const spans = [call('read:/home/alice/taxes.txt', 0, 5, { callId: 'alice@example.com' }), call('Web Search', 5, 5)];
  const [id, model] = ['alice asks about taxes', 'hosted_vllm//home/alice/acme-merger/model'];
  await installSessions([sessionOf('s', [runOf(T0, spans, { id, model })])]);
  // A harness that tells of the run again does not add it again.
  await recordRun('ai-sdk', 's', id);
  expect((await readWhole((await listSessions())[0]!)).runs).toMatchObject([
    { model: 'model', spans: [{ tool: 'tool' }, { tool: 'Web Search' }] },
  ]);
  expect(JSON.stringify(await everything())).not.toContain('alice');
});

test('the migrations import no code that may change', () => {
  const importsOf = (file: string) =>
    readFileSync(new URL(`../../../lib/storage/history/${file}`, import.meta.url), 'utf8').match(
      /(?<=^import (?!type)[^;]*')\.[^']+/gm,
    );
  expect([importsOf('migrations.ts'), importsOf('names-3.ts')]).toEqual([['./names-3'], null]);
});

describe.each(VERSIONS)('from version %i', (version) => {
  const sample = JSON.parse(sampleText(version));
  beforeEach(() => install(version, sample));

  test('every session, run and span is read as it was, but for an older version’s open run and long ids', async () => {
    // So many digits may be a phone's number.
    const expected = JSON.parse(JSON.stringify(sample.sessions).replaceAll(/call_\d{13}_0/g, keptId));
    if (version < 3) {
      const [run] = expected.find(({ id }: Session) => id === 'running').runs;
      run.outcome = 'unknown';
      run.spans[1] = { kind: 'tool', startMs: 400, durationMs: 0, tool: 'bash', callId: 'a', outcome: 'unknown' };
    }
    const sessions = await listSessions();
    expect(await Promise.all(sessions.map(readWhole))).toEqual(expected);
    expect(sessions.map(({ outcome }) => outcome)).toEqual(expected.map(({ runs }: Session) => runs.at(-1)!.outcome));
    expect((await Promise.all(sessions.map(readSubagents))).flat()).toHaveLength(1);
    expect(await schemaNow()).toEqual(SCHEMAS[DATABASE.version]);
  });

  test('deleting each site leaves nothing but fences', async () => {
    for (const { origin } of await listSessions()) await deleteSite(origin);
    const db = await database();
    expect(await Promise.all(HISTORY_STORES.map((name) => db.getAll(name)))).toEqual(HISTORY_STORES.map(() => []));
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
