import { describe, expect, test } from 'vitest';
import { play, replay } from '../../../lib/replay/replay.ts';
import { MARKER } from '../../harnesses/rig/scripts.ts';
import { outline, statesIn, traceOf } from '../../support/traces.ts';
import { Net } from '../conformance/wire.ts';

type Line = { up: object } | { at: number } | Record<string, unknown>;

/** A socket's messages, a second apart. A POST that is answered by a stream has loaded the decoders. */
function socket(...frames: Line[]) {
  return traceOf([
    { conn: 0, event: 'open', via: 'fetch', method: 'POST', url: '/feed' },
    { conn: 0, event: 'head', status: 200, type: 'text/event-stream' },
    { conn: 1, event: 'open', via: 'websocket', url: '/ws' },
    ...frames.map(({ at, up, ...down }: any, index) => ({
      t: at ?? 1000 * (index + 1),
      conn: 1,
      event: up ? 'send' : 'data',
      text: up ?? down,
    })),
  ]);
}

const prompt = (sessionId = 'a') => ({ up: { type: 'send_prompt', sessionId, text: MARKER } });
const of = (type: string, more = {}, sessionId = 'a') => ({ type, sessionId, ...more });
const text = (sessionId = 'a') => of('text_delta', { delta: MARKER }, sessionId);
const call = of('tool_call', { toolCallId: 'c', toolName: '读取 文件', args: { type: 'permission_request', MARKER } });
const result = of('tool_result', { toolCallId: 'c', output: MARKER });
const ASKED = ['waiting', 'tool 读取 文件', 'approval 读取 文件'];

describe('an agent with no decoder', () => {
  test.each([
    of('permission_request', { requestId: 'r' }),
    of('approvalRequired', { id: 'r' }),
    of('status', { status: 'waiting_for_confirmation', toolCallId: 'c' }),
    of('state', { agent: { requests: { c: { tool: '读取 文件' } } } }),
    { sessionId: 'a', data: JSON.stringify({ method: 'item/requestApproval', id: 0 }) },
  ])('needs the user after %j, until the call has its result', (ask) => {
    const trace = socket(prompt(), call, ask, result, text(), of('turn_end'));
    expect(statesIn(trace)).toEqual([...ASKED, 'waiting', 'output', 'idle']);
    expect(outline(trace)).toEqual([expect.stringMatching(/^completed, /)]);
    expect(JSON.stringify(play(trace).signals)).not.toContain(MARKER);
  });

  test.each([
    ['a queued prompt', prompt()],
    ['another request’s answer', of('permission_resolved', { requestId: 'other' })],
    ['a note that it is busy', of('session_status', { running: true })],
    ['the end of its reply', of('done')],
    ['an error that names no session', { type: 'error', message: MARKER }],
    ['another session’s end', of('turn_end', {}, 'b')],
  ])('still needs the user after %s', (_, frame) => {
    expect(statesIn(socket(prompt(), call, of('permission_request', { requestId: 'r' }), frame))).toEqual(ASKED);
  });

  test.each(['permission_mode_changed', 'suggested_questions', 'approval_policy'])('does not after %s', (type) => {
    expect(statesIn(socket(prompt(), text(), of(type)))).toEqual(['waiting', 'output']);
  });

  test('reads a thought that names a tool, a request for human input, and a message with an answer', () => {
    const query = { up: { type: 'chat', sessionId: 'a', query: MARKER } };
    const thought = (observation = '') => of('agent_thought', { id: 't', tool: 'find', tool_input: '{}', observation });
    expect(statesIn(socket(query, thought(), thought(MARKER)))).toEqual(['waiting', 'tool find', 'waiting']);
    expect(statesIn(socket(query, of('human_input_required')))).toEqual(['waiting', 'approval']);
    expect(statesIn(socket(query, of('message', { answer: MARKER })))).toEqual(['waiting', 'output']);
    expect(statesIn(socket(query, of('message', { text: MARKER })))).toEqual([]);
  });

  test('goes on through a call that the page runs between two requests', () => {
    const net = new Net();
    function reply(messages: object[], ...events: [name: string, data: unknown][]) {
      net.stream('/api/chat/acme', { model: 'm', messages });
      for (const [name, data] of events) {
        net.t += 1000;
        net.line('data', { text: `event: ${name}\ndata: ${JSON.stringify(data)}\n\n` });
      }
      net.line('close');
      net.t += 5000;
    }
    const asked = { role: 'user', content: MARKER };
    reply([asked], ['text', MARKER], ['tool_calls', [{ id: 'c', type: 'function', function: { name: 'find' } }]]);
    reply([asked, { role: 'tool', tool_call_id: 'c', content: MARKER }], ['text', MARKER], ['usage', {}]);
    expect(statesIn(net.trace)).toEqual(['waiting', 'output', 'tool find', 'waiting', 'output', 'idle']);
    expect(replay(net.trace).sessions[0]!.runs[0]!.spans[2]).toMatchObject({ durationMs: 5000, batched: true });
  });

  test('is not finished until its subagent is', () => {
    const yielded = [prompt(), text(), of('run_started', { parentSessionId: 'a' }, 'b'), of('turn_end')];
    const later = { type: 'ping', at: 60_000 };
    expect(outline(socket(...yielded, later))).toEqual([expect.stringMatching(/^running/)]);
    const ended = socket(...yielded, { ...of('run_completed', {}, 'b'), at: 30_000 }, later);
    expect(outline(ended)).toEqual([expect.stringMatching(/^completed/)]);
  });

  test('has a run for a compaction between two prompts, and is not finished by one within a turn', () => {
    const compaction = [of('compaction_start'), of('compaction_end'), { type: 'ping' }];
    const after = (...frames: Line[]) =>
      outline(
        socket(prompt(), text(), of('done'), ...frames.map((each, index) => ({ ...each, at: 9000 * (index + 1) }))),
      );
    expect(after(...compaction)).toEqual(['completed, output', expect.stringMatching(/^completed.*compaction/)]);
    expect(after(of('turn_start'), ...compaction)).toEqual(['completed, output']);
  });

  test('hears all that differs from the tokens just before it', () => {
    const burst = (...frames: object[]) => socket(prompt(), ...frames.map((frame) => ({ ...frame, at: 2000 })));
    const piece = (type: string, more: object) => of(type, { seq: 1, text: MARKER, ...more });
    expect(statesIn(burst(piece('thinking_delta', {}), piece('text_delta', {})))).toEqual([
      'waiting',
      'reasoning',
      'output',
    ]);
    const ending = (...frames: object[]) => outline(burst(...frames))[0]!.split(',')[0];
    const said = (content: string) => of('assistant', { content });
    expect(ending(text(), piece('message_delta', { done: false }), piece('message_delta', { done: true }))).toBe(
      'completed',
    );
    expect(ending(text(), said(MARKER), said('API Error: 500'), of('done'))).toBe('failed');
    expect(ending(text(), of('chat_stream', { data: 'a b' }), of('chat_stream', { data: 'done' }))).toBe('completed');
  });

  test('hears an event by its name, though its data is like a token’s', () => {
    const event = (name: string) => `event: ${name}\ndata: {"sessionId":"a","text":"${MARKER}"}\n\n`;
    const names = ['text_delta', 'text_delta', 'permission_request'];
    const { lines } = socket(prompt());
    const trace = traceOf([...lines, { t: 2000, conn: 0, event: 'data', text: names.map(event).join('') }]);
    expect(statesIn(trace)).toEqual(['waiting', 'output', 'approval']);
  });

  test('has each session’s run apart', () => {
    const trace = socket(prompt(), text(), prompt('b'), text('b'), of('error'), of('done', {}, 'b'));
    expect(outline(trace)).toEqual(['failed, output', 'completed, output']);
  });

  test('has a failed run for an error that comes at once, and a new run for the same prompt', () => {
    const trace = socket(prompt(), of('error'), of('done'), prompt(), text(), of('done'), prompt(), text(), of('done'));
    expect(outline(trace)).toEqual(['failed', 'completed, output', 'completed, output']);
  });

  test('is taken up after a reload, but history that is told again is no run', () => {
    expect(outline(socket(result, text(), of('done')))).toEqual([
      expect.stringMatching(/^completed, joined|^completed joined/),
    ]);
    expect(outline(socket(...[call, result, text(), of('done')].map((frame) => ({ ...frame, at: 5 }))))).toEqual([]);
  });

  test('keeps its ask when one of two streams that tell of it closes', () => {
    const { lines } = socket(prompt(), call, of('permission_request', { requestId: 'r' }));
    const second = [
      { t: 4000, conn: 2, event: 'open', via: 'eventsource', url: '/events' },
      { t: 4100, conn: 2, event: 'data', text: of('session_updated') },
    ];
    const closing = (conn: number) => ({ t: 5000, conn, event: 'close' });
    expect(statesIn(traceOf([...lines, ...second, closing(1)]))).toEqual(ASKED);
    expect(statesIn(traceOf([...lines, closing(1)]))).toEqual([...ASKED, 'disconnected']);
  });

  test('gives way to a decoder that tells of a run', () => {
    const acp = { up: { jsonrpc: '2.0', id: 1, method: 'session/prompt', params: { sessionId: 's', prompt: [] } } };
    const { sessions } = replay(socket(prompt(), text(), acp, call));
    expect(sessions.map(({ protocol }) => protocol)).toEqual(['acp']);
  });
});

test.each<[string, Line[]]>([
  ['a chat', [{ up: { type: 'chat_message', text: 'hi' } }, { type: 'message', text: 'hi' }, { type: 'error' }]],
  [
    'a support desk',
    [{ up: { type: 'message', text: 'hi' } }, { type: 'agent_typing' }, { type: 'agent_message', text: 'hi' }],
  ],
  [
    'a build',
    [{ up: { type: 'run', command: 'make' } }, { type: 'run_started' }, { type: 'approval_required', id: 1 }],
  ],
  ['a deployment', [{ type: 'status', sessionId: 'a', running: true, pendingApproval: true }]],
  ['a database', [{ type: 'compaction_start' }, { type: 'compaction_end' }]],
  ['a shop', [{ up: { type: 'order', message: 'gift' } }, { type: 'confirmation', id: 1 }, { type: 'done' }]],
  ['a quiz', [{ type: 'turn_start' }, { type: 'question', id: 1, text: 'Why?' }, { type: 'turn_end' }]],
  ['a whiteboard', [{ type: 'tool_selected', tool: 'pen' }, { type: 'text', text: 'hi' }, { type: 'tool_end' }]],
  ['a terminal', [{ up: { type: 'input', data: 'ls' } }, { type: 'stream', text: 'a' }, { type: 'done' }]],
  [
    'a page that is sent its conversation, and then edits to it,',
    [
      { up: { type: 'predict', data: [[{ role: 'user', content: 'hi' }]] } },
      { data: [[{ role: 'user' }, { role: 'assistant', content: 'Hello' }, { role: 'user' }]], is_generating: true },
      { data: [[['add', [3], { role: 'assistant', content: 'Again' }]]], is_generating: true },
    ],
  ],
  ['a notebook', [{ up: { msg_type: 'execute_request', content: { code: '1' } } }, { msg_type: 'input_request' }]],
])('%s gets no run', (_, frames) => {
  expect(play(socket(...frames)).signals).toEqual([]);
});
