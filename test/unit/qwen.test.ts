import { expect, test } from 'vitest';
import { outline, readTrace } from '../support/traces.ts';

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
