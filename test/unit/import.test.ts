import 'fake-indexeddb/auto';
import * as fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import { forgetTitles } from '../../lib/background/alerts/titles.ts';
import { exportFile } from '../../lib/reports/export/file.ts';
import { write } from '../../lib/storage/history/database.ts';
import { deleteEverything, labelSession } from '../../lib/storage/history/edit.ts';
import { mergeSessions } from '../../lib/storage/history/merge.ts';
import { listSessions, readWhole } from '../../lib/storage/history/read.ts';
import { record } from '../../lib/storage/history/record.ts';
import { charge } from '../../lib/storage/history/usage.ts';
import { ImportFault, parseTimeline } from '../../lib/reports/import/parse.ts';
import { replay } from '../../lib/replay/replay.ts';
import { LIMITS } from '../../lib/model/limits.ts';
import { timelineOf, type Session } from '../../lib/model/timeline.ts';
import { busyRun, call, ORIGIN, phase, richSession, runOf, sessionOf } from '../support/sample-history.ts';
import { readTrace, traceNames } from '../support/traces.ts';
import { hostileSession } from '../support/transfer.ts';

vi.mock('webextension-polyfill', () => import('../../components/viewer/browser.ts'));
vi.hoisted(() => vi.stubGlobal('navigator', { language: 'en' }));

const AT = 1_798_236_000_000;
const EXAMPLE = `{ "format": "waitlight-timeline", "version": 1,
  "sessions": [{ "id": "s1", "origin": "http://localhost:3080", "protocol": "dsh",
    "runs": [{ "startedAt": 1798236000000, "durationMs": 6900, "outcome": "completed", "model": "deepseek-chat",
      "spans": [{ "kind": "waiting", "startMs": 0, "durationMs": 600 },
                { "kind": "tool", "startMs": 2150, "durationMs": 2300, "tool": "bash", "outcome": "ok", "timing": "reported" }] }] }] }`;

const parse = (contents: string | Uint8Array<ArrayBuffer>) => parseTimeline(new Blob([contents]));
const add = async (sessions: Session[]) => mergeSessions(await parse(JSON.stringify(timelineOf(sessions))));
const byId = (sessions: Session[]) => sessions.toSorted((a, b) => a.id.localeCompare(b.id));
const stored = async () => byId(await Promise.all((await listSessions()).map(readWhole)));

beforeEach(deleteEverything);

test('a round trip loses nothing, and a second import changes nothing', async () => {
  const sessions = [...richSession(AT), hostileSession(AT), sessionOf('long', [busyRun(AT, 130)])];
  expect(await add(sessions)).toEqual({ added: 6, updated: 0, known: 0 });
  const [records, file] = [await listSessions(), await exportFile('json')];
  expect(byId(JSON.parse(await file.text()).sessions)).toEqual(byId(sessions));
  expect(await mergeSessions(await parseTimeline(file))).toEqual({ added: 0, updated: 0, known: 6 });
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
  await mergeSessions(await parse(text));
  expect(await stored()).toStrictEqual(JSON.parse(EXAMPLE).sessions);
});

test('an import merges by run, and what history says of the session stands', async () => {
  const [first, second, third] = [0, 1, 2].map((n) => busyRun(AT + n * 60_000, 2, n + 1, { model: `m${n}` }));
  await add([sessionOf('s', [first!, third!], { name: 'Mine' })]);
  const theirs = sessionOf('s', [{ ...first!, outcome: 'failed' }, second!], { name: 'Theirs', title: 'A tab' });
  expect(await add([theirs])).toEqual({ added: 1, updated: 0, known: 1 });
  expect(await stored()).toEqual([sessionOf('s', [first!, second!, third!], { name: 'Mine', title: 'A tab' })]);
  expect(await listSessions()).toMatchObject([{ runs: 3, model: 'm2', startedAt: AT }]);
});

test('a running run arrives as one whose end was not seen, and a later export completes it', async () => {
  const open = phase('tool', 100, 400, { tool: 'bash', open: true });
  const early = sessionOf('s', [runOf(AT, [open], { outcome: 'running' })]);
  await add([early]);
  const cutOff = phase('tool', 100, 400, { tool: 'bash', outcome: 'unknown' });
  expect(await stored()).toEqual([sessionOf('s', [runOf(AT, [cutOff], { outcome: 'unknown' })])]);
  expect(await add([early])).toMatchObject({ known: 1 });

  await labelSession(`${ORIGIN} s`, 'name', 'Mine');
  const late = sessionOf('s', [runOf(AT, [call('bash', 100, 900)])]);
  expect(await add([late])).toEqual({ added: 0, updated: 1, known: 0 });
  expect(await add([early])).toMatchObject({ known: 1 });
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
  expect(await add([sessionOf('s', [busyRun(AT, 3)])])).toEqual({ added: 0, updated: 0, known: 1 });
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
  await expect(mergeSessions([...richSession(AT), unstorable])).rejects.toThrow(/clone/i);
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
  [' \n', 'It is empty.'],
  [EXAMPLE.slice(0, -3), 'It is not valid JSON at line 5, column 133.'],
  [EXAMPLE.replace('"dsh"', 'dsh'), 'It is not valid JSON at line 2, column 77.'],
  ['['.repeat(200_000), 'It is not valid JSON'],
  [Buffer.from(`\uFEFF${EXAMPLE}`, 'utf16le'), 'It is not UTF-8 text.'],
  ['null', 'Its "format" is not "waitlight-timeline".'],
  ['{"resourceSpans": []}', 'only Timeline JSON can be imported'],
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
  await expect(parse(contents)).rejects.toThrow(fault);
});

test('a file past the limit is refused without being read', async () => {
  await expect(parseTimeline({ size: LIMITS.importBytes + 1 } as Blob)).rejects.toThrow('61 MB, and the limit is 60');
});

test('any value in any field is either refused by name, or imported and exported again', async () => {
  const text = JSON.stringify(timelineOf([hostileSession(AT)]));
  const fields = [...new Set([...text.matchAll(/"(\w+)":/g)].map(([, field]) => field))];
  const property = fc.asyncProperty(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 1 }), async (field, value) => {
    const changed = JSON.stringify(JSON.parse(text), (key, old) => (key === field ? value : old));
    await deleteEverything();
    const result = await parse(changed).then(
      async (sessions) => {
        await mergeSessions(sessions);
        return Promise.all((['json', 'csv', 'otlp', 'trace'] as const).map((format) => exportFile(format)));
      },
      (error: unknown) => error,
    );
    expect(result instanceof ImportFault || Array.isArray(result)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
