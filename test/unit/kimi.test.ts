import { expect, test } from 'vitest';
import { sessionsOf } from '../../lib/replay/history.ts';
import { replay } from '../../lib/replay/replay.ts';
import { outline, readTrace, signalsOf, without } from '../support/traces.ts';

const approvalsOf = (sessions: any[]) =>
  sessions.flatMap(({ runs }) => runs.map(({ spans }: any) => spans.filter(({ kind }: any) => kind === 'approval')));

test('a tab that has not opened a session still knows when it waits for the user', () => {
  const [[approval]] = approvalsOf(replay(readTrace('kimi/unopened')).sessions);
  expect(approval.durationMs).toBeGreaterThan(2100);
});

test('an approval is stored once when one tab has its details and another only its summary', () => {
  const detailed = signalsOf(readTrace('kimi/approve'));
  const summary = signalsOf(readTrace('kimi/unopened')).map((signal) => ({
    ...signal,
    source: 'other',
    key: signal.key?.replace(signal.source, 'other'),
    local: `other ${signal.local}`,
  }));
  const both = [...detailed, ...summary].sort((a, b) => a.at - b.at);
  expect(approvalsOf(sessionsOf('', both))).toMatchObject([[{ tool: 'Bash', durationMs: 2174 }]]);
});

test('a page that opens during an approval takes the run up, and names what waits', () => {
  const trace = readTrace('kimi/reload-in-approval');
  const reloadAt = trace.lines.findLast((line) => line.event === 'open' && line.via === 'websocket')!.t;
  const { sessions } = replay(without(trace, ({ t }) => t < reloadAt));
  expect(sessions).toMatchObject([{ runs: [{ outcome: 'completed', inputTokens: 240 }] }]);
  expect(approvalsOf(sessions)).toMatchObject([[{ tool: 'Bash' }]]);
});

test('commands that were called together are timed one after another, as Kimi runs them', () => {
  expect(outline(readTrace('kimi/parallel'))[0]).toContain(
    'tool Bash ok 1428, tool Bash ok 467, tool Bash ok 1109, tool Bash ok 719',
  );
});

test.for(['max_tokens', 'filtered'])('a turn whose last reply ends with %s has failed', (word) => {
  const trace = readTrace('kimi/retry');
  const lines = trace.lines.map((line) =>
    line.event === 'data' ? { ...line, text: line.text.replace('end_turn', word) } : line,
  );
  expect(replay({ ...trace, lines }).sessions).toMatchObject([{ runs: [{ outcome: 'failed' }] }]);
});

test('a turn is followed though the page subscribed too late to hear its start', () => {
  const trace = readTrace('kimi/parallel');
  const isStart = ({ op, turn }: any) => op === 'turn.upsert' && turn.state === 'running';
  const lines = trace.lines.map((line) => {
    if (line.event !== 'data' || !line.text.includes('transcript.ops')) return line;
    const frame = JSON.parse(line.text);
    frame.payload.ops = frame.payload.ops.filter((op: any) => !isStart(op));
    return { ...line, text: JSON.stringify(frame) };
  });
  expect(outline({ ...trace, lines })).toEqual(outline(trace));
});
