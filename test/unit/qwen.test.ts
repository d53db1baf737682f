import { expect, test } from 'vitest';
import { play } from '../../lib/replay/replay.ts';
import { outline, readTrace, traceOf } from '../support/traces.ts';

test('a transcript whose updates come unwrapped completes a run as a wrapped one does', () => {
  const trace = readTrace('qwen/return');
  const unwrap = (_: string, value: any) => (value?.update ? value.update : value);
  const lines = trace.lines.map((line) =>
    line.event === 'data' && line.text.includes('compactedReplay')
      ? { ...line, text: JSON.stringify(JSON.parse(line.text, unwrap)) }
      : line,
  );
  expect(outline({ ...trace, lines })).toEqual([
    'completed 240, call run_shell_command, tool run_shell_command ok 1211',
  ]);
});

test("an ordinary app's events at the same path are not claimed", () => {
  const trace = traceOf([
    { event: 'open', conn: 1, via: 'fetch', method: 'GET', url: 'http://localhost/session/42/events' },
    { event: 'head', conn: 1, status: 200, type: 'text/event-stream' },
    { event: 'data', conn: 1, text: 'data: {"v":1,"type":"user_joined","data":{"user":"a"}}\n\n' },
  ]);
  expect(play(trace)).toMatchObject({ signals: [], notices: [{ notice: 'match' }] });
});
