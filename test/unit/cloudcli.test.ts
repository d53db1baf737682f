import { expect, test } from 'vitest';
import { statusOf } from '../../lib/model/status.ts';
import { play } from '../../lib/replay/replay.ts';
import { outline, readTrace, statesIn, traceOf, without } from '../support/traces.ts';

const up = (text: object) => ({ conn: 1, event: 'send', text });
const down = (kind: string, fields: object = {}) => ({
  conn: 1,
  event: 'data',
  text: { kind, sessionId: 's', ...fields },
});
const PROMPT = up({ type: 'chat.send', sessionId: 's', options: { toolsSettings: {} } });

const socket = (...lines: object[]) =>
  traceOf(
    [
      { conn: 0, event: 'open', via: 'fetch', url: '/api/providers/sessions/running' },
      { conn: 1, event: 'open', via: 'websocket', url: 'ws://localhost/ws' },
      ...lines,
    ].map((line, index) => ({ ...line, t: 1000 * index })),
  );
const run = (provider: string, ...messages: [string, object?][]) =>
  socket(PROMPT, ...messages.map(([kind, fields], index) => down(kind, { provider, seq: index + 1, ...fields })));

test("Claude Code's failure is never shown as a success first", () => {
  const endings: string[] = [];
  play(readTrace('cloudcli/claude-error'), 'page', (tracker) => {
    tracker.resume([]);
    tracker.listen(({ ended }) => void (ended && endings.push(ended.outcome)));
  });
  expect(endings).toEqual(['failed']);
});

test('a run is not over while an agent that it left in the background works', () => {
  const trace = readTrace('cloudcli/claude-background');
  const complete = trace.lines.find((line) => line.event === 'data' && line.text.includes('"complete"'))!;
  expect(outline(without(trace, ({ t }) => t > complete.t))).toEqual([expect.stringMatching(/^running/)]);
});

test('a request for permission holds up the call that has its input', () => {
  const call = (toolId: string): [string, object] => ['tool_use', { toolId, toolName: 'Bash', toolInput: toolId }];
  const { tracker } = play(
    run('claude', call('a'), call('b'), ['permission_request', { requestId: 'r', toolName: 'Bash', input: 'b' }]),
  );
  expect(tracker.sessions.get('s')!.run!.asks).toMatchObject([{ call: 'b' }]);
});

test('a request that runs out of time is a denial', () => {
  const trace = run(
    'claude',
    ['tool_use', { toolId: 'a', toolName: 'Bash', toolInput: {} }],
    ['permission_request', { requestId: 'r', toolName: 'Bash', input: {} }],
    ['permission_cancelled', { requestId: 'r' }],
    ['tool_result', { toolId: 'a', isError: true, content: 'Permission request timed out' }],
    ['complete', { exitCode: 0 }],
  );
  expect(outline(trace)).toEqual(['completed, approval Bash, tool Bash denied']);
});

test('an approval is heard though the page asks to skip its replay', () => {
  const { tracker } = play(
    socket(
      up({ type: 'chat.subscribe', sessions: [{ sessionId: 's', lastSeq: 40 }] }),
      down('chat_subscribed', {
        isProcessing: true,
        lastSeq: 3,
        pendingPermissions: [{ requestId: 'r', toolName: 'Bash' }],
      }),
    ),
  );
  expect(statusOf(tracker.sessions.get('s'))).toMatchObject({ state: 'approval', tool: 'Bash' });
});

test("Codex's output so far ends no call, its warning no run, and its edits are never left running", () => {
  const command = (status: string): [string, object] => ['tool_use', { toolId: 'a', toolName: 'Bash', status }];
  const trace = run(
    'codex',
    ['error'],
    command('in_progress'),
    ['tool_result', { toolId: 'a', isError: false }],
    command('failed'),
    ['tool_result', { toolId: 'a', isError: true }],
    ['tool_use', { toolId: 'b', toolName: 'Edit', status: 'completed' }],
    ['complete'],
  );
  expect(outline(trace)).toEqual(['completed, tool Bash failed, tool Edit ok']);
  expect(statesIn(trace)).toEqual(['waiting', 'tool Bash', 'waiting', 'idle']);
});

test('another chat with the same words is no run', () => {
  expect(outline(socket(up({ type: 'chat.send', sessionId: 's', content: 'Hi' }), down('text', { seq: 1 })))).toEqual(
    [],
  );
});
