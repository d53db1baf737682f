import { expect, test } from 'vitest';
import type { Trace } from '../../lib/replay/trace.ts';
import { outline, readTrace, without } from '../support/traces.ts';

const edited = (trace: Trace, pattern: RegExp, text: string): Trace => ({
  ...trace,
  lines: trace.lines.map((line) =>
    line.event === 'data' ? { ...line, text: line.text.replace(pattern, text) } : line,
  ),
});

function afterReload(trace: Trace): Trace {
  const reloadAt = trace.lines.findLast(({ event }) => event === 'navigate')!.t;
  const earlier = trace.lines.flatMap((line) => (line.event === 'open' && line.t < reloadAt ? [line.conn] : []));
  return without(trace, (line) => 'conn' in line && earlier.includes(line.conn));
}

test('a page that opens in the middle of a run takes it up from history, with the whole of its tool', () => {
  const trace = readTrace('opencode-2/reload');
  expect(outline(afterReload(trace))).toEqual(outline(trace));
});

test('a run that died with its server is not taken for a live one', () => {
  const trace = edited(afterReload(readTrace('opencode-2/reload')), /"ses_\w+":\{"type":"running"\}/, '');
  expect(outline(without(trace, (line) => line.event === 'data' && line.text.includes('"type":"session.')))).toEqual(
    [],
  );
});

test('a permission request that names no call is for the latest call to its tool', () => {
  const trace = readTrace('opencode-2/approve');
  expect(outline(edited(trace, /,"source":\{.*?\}/, ''))).toEqual(outline(trace));
  expect(outline(trace)[0]).toContain('approval shell 2511, tool shell ok 2396');
});
