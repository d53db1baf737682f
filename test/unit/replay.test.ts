import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { replay } from '../../lib/replay/replay.ts';
import { parseTrace } from '../../lib/replay/trace.ts';
import { readTrace, TRACES } from '../support/traces.ts';

const TRACE = readFileSync(path.join(TRACES, 'dsh/approve.jsonl'), 'utf8');
const HEADER = '{"startedAt":0}\n';

function runCommand(text: string) {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'waitlight-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(path.join(folder, 'trace.jsonl'), text);
  const args = ['--import', 'tsx', 'scripts/replay.ts', 'trace.jsonl'];
  return spawnSync(process.execPath, args, { encoding: 'utf8', env: { ...process.env, INIT_CWD: folder } });
}

test('the command prints the timeline alone', () => {
  const { status, stdout } = runCommand(TRACE);
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    format: 'waitlight-timeline',
    version: 1,
    sessions: [{ protocol: 'dsh' }],
  });
});

test('the command names a malformed line and fails', () => {
  expect(runCommand(`${HEADER}\n{"t":1,`)).toMatchObject({
    status: 1,
    stdout: '',
    stderr: 'trace.jsonl: line 3: not valid JSON. A trace is JSON Lines, with one whole object on each line.\n',
  });
});

test('a trace saved with a BOM, CRLF and blank lines gives the same timeline', () => {
  expect(replay(parseTrace(`\uFEFF${TRACE.replaceAll('\n', '\r\n \r\n')}`))).toEqual(replay(parseTrace(TRACE)));
});

test.for([
  ['AbortError', 'stopped'],
  ['TimeoutError', 'failed'],
])('a request that ends with %s leaves its run %s', ([name, outcome]) => {
  const trace = readTrace('adk/abort');
  const lines = trace.lines.map((line) => (line.event === 'error' ? { ...line, name } : line));
  expect(replay({ ...trace, lines }).sessions[0]!.runs).toMatchObject([{ outcome }]);
});

test.for([
  ['', 'line 1: the trace is empty'],
  ['{"t":0}', 'line 1: "startedAt" is missing'],
  [Buffer.from(`\uFEFF${HEADER}`, 'utf16le').toString(), 'line 1: not UTF-8 text'],
  [`${HEADER}{"t":1,"event":"DATA"}`, '"event" is wrong ("DATA", expected "open" | "send" | "data" | '],
  [`${HEADER}[]`, 'line 2: not a JSON object'],
  [`${HEADER}{"t":"soon","event":"storage"}`, 'line 2: "t" is wrong'],
  [`${HEADER}{"t":1,"event":"data","conn":1}`, 'line 2: "text" is missing'],
  [`${HEADER}{"t":1,"event":"data","conn":9,"text":""}`, 'line 2: connection "9" was never opened'],
] as const)('%j is refused', ([text, message]) => {
  expect(() => replay(parseTrace(text))).toThrow(message);
});
