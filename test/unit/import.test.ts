import 'fake-indexeddb/auto';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { forgetTitles } from '../../lib/background/live/titles.ts';
import { exportFile } from '../../lib/reports/export/file.ts';
import { database, STORES, write } from '../../lib/storage/history/database.ts';
import { deleteSession, labelSession } from '../../lib/storage/history/edit.ts';
import { merging } from '../../lib/storage/history/merge.ts';
import { undoAbandonedImport } from '../../lib/storage/history/undo.ts';
import { listSessions, readWhole } from '../../lib/storage/history/read.ts';
import { record } from '../../lib/storage/history/record.ts';
import { charge } from '../../lib/storage/history/usage.ts';
import { ImportFault } from '../../lib/reports/import/fault.ts';
import { checkFile, storeFile } from '../../lib/reports/import/import.ts';
import { parseTimeline } from '../../lib/reports/import/parse.ts';
import { replay } from '../../lib/replay/replay.ts';
import { LIMITS } from '../../lib/model/limits.ts';
import { keptId } from '../../lib/model/names.ts';
import { timelineOf, type Session } from '../../lib/model/timeline.ts';
import { emptyHistory } from '../support/history.ts';
import { busyRun, call, ORIGIN, phase, richSession, runOf, sessionOf } from '../support/sample-history.ts';
import { anySignals, reported } from '../support/signals.ts';
import { readTrace, traceNames } from '../support/traces.ts';
import { hostileSession } from '../support/transfer.ts';

vi.mock('webextension-polyfill', () => import('../../components/viewer/browser.ts'));
vi.mock('../../lib/storage/presences.ts', () => ({ readPresences: async () => [] }));
vi.mock('virtual:viewer', () => ({ script: '', scriptHash: '', style: '' }));
vi.hoisted(() => vi.stubGlobal('navigator', { language: 'en', locks: navigator.locks }));

const AT = 1_798_236_000_000;
const EXAMPLE = `{ "format": "waitlight-timeline", "version": 1,
  "sessions": [{ "id": "s1", "origin": "http://localhost:3080", "protocol": "dsh",
    "runs": [{ "startedAt": 1798236000000, "durationMs": 6900, "outcome": "completed", "model": "deepseek-chat",
      "spans": [{ "kind": "waiting", "startMs": 0, "durationMs": 600 },
                { "kind": "tool", "startMs": 2150, "durationMs": 2300, "tool": "bash", "outcome": "ok", "timing": "reported" }] }] }] }`;

type Contents = string | Uint8Array<ArrayBuffer> | Blob;
const check = (contents: Contents) => checkFile(new Blob([contents]), () => false);
const importFile = async (contents: Contents) => storeFile(await check(contents));
const add = (sessions: Session[]) => importFile(JSON.stringify(timelineOf(sessions)));
const tally = (own: number, bySubagents = 0) => ({ own, bySubagents });
const counts = (some: object) => ({ added: tally(0), updated: tally(0), known: tally(0), labelled: 0, ...some });

/** The sessions of a file that is read `chunkBytes` at a time. */
async function parse(text: string, chunkBytes?: number) {
  const sessions: Session[] = [];
  const onParts: Parameters<typeof parseTimeline>[1] = (parts) => {
    for (const { index, runs, session } of parts) {
      sessions[index] = { ...session!, runs: [...(sessions[index]?.runs ?? []), ...runs] };
    }
  };
  await parseTimeline(new Blob([text]), onParts, {}, chunkBytes);
  return sessions;
}
async function everyRecord() {
  const db = await database();
  return Promise.all(STORES.map((name) => db.getAll(name)));
}
const byId = (sessions: Session[]) => sessions.toSorted((a, b) => a.id.localeCompare(b.id));
const stored = async () => byId(await Promise.all((await listSessions()).map(readWhole)));

beforeEach(emptyHistory);

test('a round trip loses nothing, and a second import changes nothing', async () => {
  const sessions = [...richSession(AT), hostileSession(AT, keptId), sessionOf('long', [busyRun(AT, 130)])];
  expect(await add(sessions)).toEqual(counts({ added: tally(4, 2) }));
  const [records, file] = [await listSessions(), await exportFile('json')];
  expect(byId(JSON.parse(await file.text()).sessions)).toEqual(byId(sessions));
  expect(await importFile(file)).toEqual(counts({ known: tally(4, 2) }));
  expect(await listSessions()).toEqual(records);
  expect(await stored()).toEqual(byId(sessions));
});

test('what every trace replays to is read as it is', async () => {
  for (const name of traceNames()) {
    const timeline = replay(readTrace(name));
    expect(await parse(JSON.stringify(timeline, null, 2)), name).toEqual(timeline.sessions);
  }
});

test.each(
  Object.entries({
    'as it is': EXAMPLE,
    'with a BOM and CRLF': `\uFEFF${EXAMPLE.replaceAll('\n', '\r\n')}\r\n\r\n`,
    'with unknown fields': EXAMPLE.replaceAll('{', '{ "prompt": "secret", "__proto__": { "name": "x" },'),
    'with null and empty fields': EXAMPLE.replace('"runs"', '"name": "", "parentId": null, "runs"'),
    'with a whole address': EXAMPLE.replace('http://localhost:3080', 'HTTP://LocalHost:3080/chat?token=secret'),
  }),
)('the documented example imports %s', async (_, text) => {
  await importFile(text);
  expect(await stored()).toStrictEqual(JSON.parse(EXAMPLE).sessions);
});

test('an import merges by run, and what history says of the session stands', async () => {
  const [first, second, third] = [0, 1, 2].map((n) => busyRun(AT + n * 60_000, 2, n + 1, { model: `m${n}` }));
  await add([sessionOf('s', [first!, third!], { name: 'Mine' })]);
  const theirs = sessionOf('s', [{ ...first!, outcome: 'failed' }, second!], { name: 'Theirs', title: 'A tab' });
  expect(await add([theirs])).toEqual(counts({ added: tally(1), known: tally(1), labelled: 1 }));
  expect(await stored()).toEqual([sessionOf('s', [first!, second!, third!], { name: 'Mine', title: 'A tab' })]);
  expect(await listSessions()).toMatchObject([{ runs: 3, model: 'm2', startedAt: AT }]);
});

test('an older export gets the hashes that history has, and a session that it holds under both is one', async () => {
  const runWith = (ms: number, id: string) => runOf(AT + ms, [call('bash', 0, 5, { callId: id })], { id });
  const [chat, first, second] = ['Tax questions', 'ann@example.com', 'bob@example.com'];
  const file = [
    sessionOf(chat, [runWith(0, first)], { name: 'Taxes' }),
    sessionOf(keptId(chat), [runWith(100, second)]),
    sessionOf('helper', [runWith(50, 'a')], { parentId: chat }),
  ];
  expect(await add(file)).toMatchObject({ added: tally(2, 1) });
  expect(await stored()).toEqual([
    sessionOf('helper', [runWith(50, 'a')], { parentId: keptId(chat) }),
    sessionOf(keptId(chat), [runWith(0, keptId(first)), runWith(100, keptId(second))], { name: 'Taxes' }),
  ]);
  expect(await listSessions({ keep: ({ name }) => name === 'Taxes' })).toMatchObject([{ runs: 2 }]);
  expect(await add(file)).toEqual(counts({ known: tally(2, 1) }));
});

test('a running run arrives as one whose end was not seen, and a later export completes it', async () => {
  const open = phase('tool', 100, 400, { tool: 'bash', open: true });
  const early = sessionOf('s', [runOf(AT, [open], { outcome: 'running' })]);
  await add([early]);
  const cutOff = phase('tool', 100, 400, { tool: 'bash', outcome: 'unknown' });
  expect(await stored()).toEqual([sessionOf('s', [runOf(AT, [cutOff], { outcome: 'unknown' })])]);
  expect(await add([early])).toMatchObject({ known: tally(1) });

  await labelSession(`${ORIGIN} s`, 'name', 'Mine');
  const late = sessionOf('s', [runOf(AT, [call('bash', 100, 900)])]);
  expect(await add([late])).toEqual(counts({ updated: tally(1) }));
  expect(await add([early])).toMatchObject({ known: tally(1) });
  expect(await stored()).toEqual([{ ...late, name: 'Mine' }]);
});

test('a run that this browser may still resume is left to it', async () => {
  const stamp = { protocol: 'ai-sdk', session: 's', source: 'tab' };
  await record(ORIGIN, 1, [
    { type: 'prompt', ...stamp, at: AT, seq: 0 },
    { type: 'lost', ...stamp, at: AT + 100, seq: 1 },
  ]);
  const before = await stored();
  expect(before).toMatchObject([{ runs: [{ startedAt: AT, outcome: 'unknown' }] }]);
  expect(await add([sessionOf('s', [busyRun(AT, 3)])])).toEqual(counts({ known: tally(1) }));
  expect(await stored()).toEqual(before);
});

test('a site that has used up its allowance still takes a whole import', async () => {
  await write((tx) => charge(tx, ORIGIN, LIMITS.siteSessions, LIMITS.siteBytes));
  await add(richSession(AT));
  await record(ORIGIN, 1, [{ type: 'prompt', protocol: 'ai-sdk', session: 'new', source: 'tab', at: AT, seq: 0 }]);
  expect(await stored()).toEqual(byId(richSession(AT)));
});

test('a write that fails midway stores nothing', async () => {
  const unstorable = sessionOf('bad', [runOf(AT, [], { model: Symbol() as never })]);
  await expect(merging((merge) => merge(richSession(AT)).then(() => merge([unstorable])))).rejects.toThrow(/clone/i);
  expect(await stored()).toEqual([]);
});

test('forgetting titles spares imported ones, until a tab here renews them', async () => {
  await add(['kept', 'renewed'].map((id) => sessionOf(id, [busyRun(AT, 1)], { title: 'From the file' })));
  await labelSession(`${ORIGIN} kept`, 'name', 'Renamed');
  await labelSession(`${ORIGIN} renewed`, 'title', 'From a tab');
  await forgetTitles();
  expect((await stored()).map(({ title }) => title)).toEqual(['From the file', undefined]);
});

const example = JSON.parse(EXAMPLE).sessions[0] as Session;
test.each([
  [EXAMPLE.slice(0, -3), 'It is not valid JSON at line 5, column 133.'],
  [EXAMPLE.replace('"dsh"', 'dsh'), 'It is not valid JSON at line 2, column 77.'],
  [EXAMPLE.slice(0, EXAMPLE.indexOf('600 }') + 5), 'It is not valid JSON at line 4'],
  [`${EXAMPLE}\n${EXAMPLE}`, 'It is not valid JSON at line 6, column 1.'],
  ['{"format": "waitlight-timeline", "version": 1}', 'sessions is missing.'],
  [`{"format":"waitlight-timeline","sessions":${'['.repeat(200_000)}`, 'It is not valid JSON'],
  [Buffer.from(`\uFEFF${EXAMPLE}`, 'utf16le'), 'It is not UTF-8 text.'],
  [`$ npm run replay\n${EXAMPLE}`, 'It is not valid JSON at line 1, column 1.'],
  [EXAMPLE.replace('"version": 1', '"version": 2').replace('runs', 'turns'), 'version 2 of the format, from a newer'],
  [EXAMPLE.replace('"version": 1', '"version": "1"'), 'version is "1", but must be 1.'],
  [EXAMPLE.replace('"runs"', '"turns"'), 'sessions[0].runs is missing.'],
  [EXAMPLE.replace('2300', '-5'), 'sessions[0].runs[0].spans[1].durationMs is -5, but must be a number of milli'],
  [EXAMPLE.replace('1798236000000', '1e999'), 'sessions[0].runs[0].startedAt is Infinity, but'],
  [EXAMPLE.replace('"ok"', '"fine"'), 'spans[1].outcome is "fine", but must be one of "ok", "failed", "denied",'],
  [EXAMPLE.replace('bash', 'x'.repeat(121)), 'xxx…, but must be text of at most 120 characters.'],
  [
    EXAMPLE.replace('http://localhost:3080', 'javascript:1'),
    'sessions[0].origin is "javascript:1", but must be a site',
  ],
  [JSON.stringify(timelineOf([example, example])), 'sessions[1] has the same origin and id as sessions[0].'],
  [
    JSON.stringify(timelineOf([{ ...example, runs: [...example.runs, ...example.runs] }])),
    'sessions[0].runs[1] has the same start as sessions[0].runs[0].',
  ],
])('a bad file names its fault (%#)', async (contents, fault) => {
  await expect(check(contents)).rejects.toThrow(fault);
});

test('any other export, an archive or an empty file is refused with the name of the file that is wanted', async () => {
  await add(richSession(AT));
  const files: [Contents, string][] = [
    [await exportFile('html'), 'It is a web page. If Waitlight made it, open it and press “Save as JSON”.'],
    [await exportFile('csv'), 'It is not a Waitlight timeline.'],
    [await exportFile('otlp'), 'It is not a Waitlight timeline.'],
    [await exportFile('trace'), 'It is not a Waitlight timeline.'],
    ['null', 'It is not a Waitlight timeline.'],
    [Buffer.from('\x89PNG\r\n', 'latin1'), 'If it is a timeline, save it as UTF-8.'],
    ['{"startedAt":0}\n{"t":1}\n', 'It is not a Waitlight timeline.'],
    [`PK\x03\x04\x14\0waitlight.json${EXAMPLE}`, 'It is an archive. If a timeline is in it, unpack it first.'],
    [gzipSync(EXAMPLE), 'It is an archive. If a timeline is in it, unpack it first.'],
    ['', 'It is empty.'],
    [' \n', 'It is empty.'],
  ];
  for (const [file, kind] of files)
    await expect(check(file)).rejects.toThrow(`${kind} Import needs a file that was exported as “Timeline JSON”.`);
});

test("a file's old runs are counted as the board counts runs", async () => {
  const file = new Blob([JSON.stringify(timelineOf(richSession(AT).toReversed()))]);
  expect(await checkFile(file, ({ startedAt }) => startedAt < AT + 625_000)).toMatchObject({
    runs: tally(2, 2),
    oldRuns: tally(2, 1),
  });
});

test('a file past the limit is refused without being read', async () => {
  await expect(checkFile({ size: LIMITS.importBytes + 1 } as Blob, () => false)).rejects.toThrow(
    '101 GB, and the limit is 100',
  );
});

test('any value in any field is either refused by name, or imported and exported again', async () => {
  const text = JSON.stringify(timelineOf([hostileSession(AT, keptId)]));
  const fields = [...new Set([...text.matchAll(/"(\w+)":/g)].map(([, field]) => field))];
  const property = fc.asyncProperty(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 1 }), async (field, value) => {
    const changed = JSON.stringify(JSON.parse(text), (key, old) => (key === field ? value : old));
    await emptyHistory();
    const result = await check(changed).then(
      async (checked) => {
        await storeFile(checked);
        return Promise.all((['json', 'csv', 'otlp', 'trace'] as const).map((format) => exportFile(format)));
      },
      (error: unknown) => error,
    );
    expect(result instanceof ImportFault || Array.isArray(result)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

describe('a file that is read in chunks', () => {
  const sessions = [
    ...richSession(AT),
    hostileSession(AT, keptId),
    sessionOf('none', []),
    sessionOf('lone', [runOf(AT, [])], { name: '\ud800' }),
  ];
  /** As `jq --sort-keys` writes it: a title after its runs, and the version last. */
  const sorted = (_: string, value: any) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const texts = [
    JSON.stringify(timelineOf(sessions)),
    `\uFEFF${JSON.stringify(timelineOf(sessions), sorted, 2).replaceAll('\n', '\r\n')}`,
  ];

  test('gives the same sessions wherever they fall', async () => {
    for (const text of texts) {
      for (const size of [1, 2, 3, 7, 31, 64, 101, 500, 1999])
        expect(await parse(text, size), `${size}`).toEqual(sessions);
    }
  });

  test('is refused wherever it is cut off', async () => {
    for (let length = 0; length < EXAMPLE.length; length++) {
      await expect(parse(EXAMPLE.slice(0, length), 50), `${length}`).rejects.toThrow(ImportFault);
    }
  });

  test('names a newer version first, though that comes last', async () => {
    const text = texts[1]!.replace('"version": 1', '"version": 2').replaceAll('"startedAt"', '"began"');
    await expect(parse(text, 100)).rejects.toThrow('from a newer Waitlight');
  });

  test('is refused at its start if it is something else', async () => {
    const file = new Blob(['{"resourceSpans":[', '{},'.repeat(1_000_000)]);
    const slice = vi.spyOn(file, 'slice');
    await expect(checkFile(file, () => false)).rejects.toThrow('It is not a Waitlight timeline.');
    expect(slice.mock.calls.map(([from]) => from)).toEqual([0, 0]);
  });
});

test('whatever is recorded is exported, and comes back the same', async () => {
  const property = fc.asyncProperty(anySignals, async (signals) => {
    await emptyHistory();
    await record(ORIGIN, 1, reported(signals));
    const [before, file] = [await stored(), await exportFile('json')];
    expect(byId(await parse(await file.text()))).toEqual(before);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

describe('two browsers’ copies of a run with an id', () => {
  const whole = busyRun(AT, 3, 1, { id: 'turn-1' });
  const runsOf = async () => (await stored()).flatMap(({ runs }) => runs);

  test('are one run, though they start apart', async () => {
    await add([sessionOf('s', [whole])]);
    const theirs = [{ ...whole, startedAt: AT + 37 }, busyRun(AT + 60_000, 1, 1, { id: 'turn-2' })];
    expect(await add([sessionOf('s', theirs)])).toEqual(counts({ added: tally(1), known: tally(1) }));
    expect(await runsOf()).toEqual([whole, theirs[1]]);
  });

  test.each([{ outcome: 'unknown' as const }, { joined: true }])('leave the fuller one, against %j', async (gap) => {
    const part = sessionOf('s', [{ ...whole, startedAt: AT + 500, spans: whole.spans.slice(2), ...gap }]);
    await add([part]);
    expect(await add([sessionOf('s', [whole])])).toEqual(counts({ updated: tally(1) }));
    expect(await add([part])).toEqual(counts({ known: tally(1) }));
    expect(await runsOf()).toEqual([whole]);
    expect(await listSessions()).toMatchObject([{ runs: 1, startedAt: AT, outcome: 'completed' }]);
  });

  test('stay two where one file holds both', async () => {
    const file = [sessionOf('s', [whole, { ...whole, startedAt: AT + 60_000 }])];
    expect([await add(file), await add(file)]).toEqual([counts({ added: tally(2) }), counts({ known: tally(2) })]);
  });
});

test('a name from the file is something new, and no session is its own parent', async () => {
  await add([sessionOf('s', [busyRun(AT, 1)], { parentId: 's' })]);
  expect(await add([sessionOf('s', [busyRun(AT, 1)], { name: 'Named' })])).toEqual(
    counts({ known: tally(1), labelled: 1 }),
  );
  expect(await stored()).toStrictEqual([sessionOf('s', [busyRun(AT, 1)], { name: 'Named' })]);
});

test('an id that version 0.1 exported, and that may be a credential, is stored as a hash', async () => {
  const file = [sessionOf('token-123', [busyRun(AT, 1)], { protocol: 'step-stream' })];
  await add(file);
  expect(JSON.stringify(await everyRecord())).not.toContain('token-123');
  expect(await add(file)).toEqual(counts({ known: tally(1) }));
});

describe('an import that does not finish', () => {
  const stamp = { protocol: 'dsh', source: 'tab', run: 'turn-1' };
  const theirs = (at: number, id: string) => busyRun(at, 2, 1, { id, model: 'theirs' });
  const BATCHES = [
    [sessionOf('old', [theirs(AT - 9000, 'a'), theirs(AT + 9000, 'b')], { name: 'Theirs', title: 'A tab' })],
    [sessionOf('old', [theirs(AT + 99_000, 'c')]), sessionOf('lost', [theirs(AT + 5, 'turn-1')])],
    [sessionOf('new', [theirs(AT, 'a')], { origin: 'https://new.example' })],
    [],
  ];
  /** Merges every batch, does `meanwhile`, and is cancelled. */
  async function cancelled(meanwhile: () => Promise<unknown>) {
    const controller = new AbortController();
    const importing = merging(async (merge) => {
      for (const batch of BATCHES) await merge(batch);
      await meanwhile();
      controller.abort();
    }, controller.signal);
    await expect(importing).rejects.toThrow(/abort/);
  }
  beforeEach(async () => {
    await add([sessionOf('old', [busyRun(AT, 1, 1, { model: 'mine' })])]);
    await record(ORIGIN, 1, [
      { type: 'prompt', ...stamp, session: 'lost', at: AT, seq: 0 },
      { type: 'lost', ...stamp, session: 'lost', at: AT + 100, seq: 1 },
    ]);
  });

  test('leaves every record as it was', async () => {
    const before = await everyRecord();
    await cancelled(async () => {
      expect(await stored()).toMatchObject([{ runs: [{ outcome: 'completed' }] }, { id: 'new' }, { name: 'Theirs' }]);
    });
    expect(await everyRecord()).toStrictEqual(before);
  });

  test('leaves what was recorded, renamed and deleted meanwhile', async () => {
    await cancelled(async () => {
      await record(ORIGIN, 1, [{ type: 'prompt', ...stamp, session: 'old', at: AT + 50_000, seq: 0 }]);
      await labelSession(`${ORIGIN} old`, 'name', 'Mine');
      await deleteSession(`${ORIGIN} lost`);
    });
    const [session, ...others] = await stored();
    expect([session!.name, session!.title, others]).toEqual(['Mine', undefined, []]);
    expect(session!.runs.map(({ startedAt }) => startedAt)).toEqual([AT, AT + 50_000]);
    const [{ bytes, runs }] = (await listSessions()) as [any];
    expect([runs, await (await database()).getAll('usage')]).toMatchObject([2, [{ sessions: 1, bytes }]]);
  });

  test('is taken back by the background if its page has gone', async () => {
    const before = await everyRecord();
    // A page that closes lets go of its lock, and runs no more of its code.
    vi.spyOn(navigator.locks, 'request').mockImplementationOnce(((_: string, __: object, work: any) => work()) as any);
    await new Promise((stop) => {
      void merging(async (merge) => {
        for (const batch of BATCHES) await merge(batch);
        await new Promise(stop);
      });
    });
    expect(await stored()).toHaveLength(3);
    await undoAbandonedImport();
    expect(await everyRecord()).toStrictEqual(before);
  });
});
