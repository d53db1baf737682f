import { expect, test } from 'vitest';
import { replay } from '../../lib/replay/replay.ts';
import type { Trace } from '../../lib/replay/trace.ts';
import { outline, readTrace, traceOf, without } from '../support/traces.ts';

const ORIGIN = 'http://127.0.0.1:4096';

const stream = (path: string, ...events: object[]) => [
  { event: 'open', conn: 'events', via: 'fetch', url: ORIGIN + path },
  { event: 'head', conn: 'events', status: 200, type: 'text/event-stream' },
  ...events.map((each) => ({ event: 'data', conn: 'events', text: `data: ${JSON.stringify(each)}\n\n` })),
];
const told = (type: string, properties = {}) => ({ type, properties: { sessionID: 'ses_a', ...properties } });
const status = (type: string) => told('session.status', { status: { type } });
const step = (id: string, parentID = 'prompt') =>
  told('message.updated', { info: { id, parentID, role: 'assistant' } });
const error = (name: string) => told('session.error', { error: { name } });
const PROMPT = told('message.updated', { info: { id: 'prompt', role: 'user' } });
const run = (...events: object[]) =>
  outline(traceOf(stream('/event', { type: 'server.connected' }, PROMPT, status('busy'), step('one'), ...events)));

/** The recording of a reload, as a page that saw nothing before it would have it. */
function afterReload(): Trace {
  const trace = readTrace('opencode/reload');
  const first = trace.lines.filter((line) => line.event === 'open' && line.t < 7000).map((line: any) => line.conn);
  return without(trace, (line) => 'conn' in line && first.includes(line.conn));
}

test('a page that opens in mid-run takes the run up from history, with the whole of its tool', () => {
  expect(outline(afterReload())).toEqual(['completed scripted 200, reasoning, tool bash ok 12045, output']);
});

test('history with no end is not a run unless its session is busy', () => {
  const trace = afterReload();
  const { conn } = trace.lines.find((line) => line.event === 'open' && line.url.includes('/message')) as any;
  const history = without(trace, (line) => 'conn' in line && line.conn !== conn);
  expect(history.lines.some((line) => 'text' in line && line.text.includes('"running"'))).toBe(true);
  expect(replay(history).sessions).toEqual([]);
});

test('an error ends a run only if no step follows it', () => {
  expect(run(error('APIError'), status('idle'), status('idle'))).toEqual(['failed']);
  expect(run(error('ContextOverflowError'), step('two', 'summary'), status('idle'))).toEqual(['completed']);
});

test('a prompt that the server refuses is a failed run', () => {
  const trace = traceOf([
    { event: 'open', conn: 1, via: 'fetch', method: 'POST', url: `${ORIGIN}/session/ses_a/prompt_async` },
    { event: 'head', conn: 1, status: 400, type: 'application/json' },
  ]);
  expect(outline(trace)).toEqual(['failed']);
});

test("another server's /event is left alone", () => {
  expect(replay(traceOf(stream('/event', { type: 'log' }, status('busy'), step('one')))).sessions).toEqual([]);
});
