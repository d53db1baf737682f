import { expect, test } from 'vitest';
import { replay } from '../../lib/replay/replay.ts';
import { readTrace, without } from '../support/traces.ts';

test.for([
  ['rpc', 'stopped'],
  ['timeout', 'failed'],
  ['restart', 'unknown'],
])('a run that this page did not stop, and that is aborted for %s, is %s', ([reason, outcome]) => {
  const trace = without(
    readTrace('openclaw/stop'),
    (line) => line.event === 'send' && line.text.includes('chat.abort'),
  );
  const lines = trace.lines.map((line) =>
    line.event === 'data' ? { ...line, text: line.text.replace('"rpc"', `"${reason}"`) } : line,
  );
  expect(replay({ ...trace, lines }).sessions).toMatchObject([{ runs: [{ outcome }] }]);
});
