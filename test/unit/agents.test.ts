// Claude Code and Codex, in other envelopes and on other transports than they were recorded in.
import { describe, expect, test } from 'vitest';
import { statusOf } from '../../lib/model/status.ts';
import { play, replay } from '../../lib/replay/replay.ts';
import type { Trace } from '../../lib/replay/trace.ts';
import { framesOf, outline, readTrace, statesIn, traceOf, without } from '../support/traces.ts';

const [CLAUDE, CODEX] = ['claude-code/delegation', 'codex/background'];
const line = (message: object) => JSON.stringify(message);
const sse = (data: string) => `data: ${data}\n\n`;
const socket = (url = '/ws') => [{ conn: 1, event: 'open', via: 'websocket', url: `ws://localhost${url}` }];
const request = (method: string, type: string, headers = {}, url = '/chat') => [
  { conn: 1, event: 'open', via: 'fetch', url, method },
  { conn: 1, event: 'head', status: 200, type, headers },
];

/** What a recording received, on another connection. */
const rewrap = (name: string, opening: object[], wrap: (message: any) => unknown, more: object[] = []): Trace =>
  traceOf(
    [
      ...opening,
      ...framesOf(readTrace(name)).map(({ t, json }) => ({ t, conn: 1, event: 'data', text: wrap(json) })),
      ...more,
    ],
    readTrace(name).startedAt,
  );
const atOnce = (trace: Trace): Trace => ({ ...trace, lines: trace.lines.map((each) => ({ ...each, t: 0 })) });
const heard = (opening: object[], ...texts: unknown[]) =>
  traceOf([...opening, ...texts.map((text, index) => ({ t: 2000 * (index + 1), conn: 1, event: 'data', text }))]);
/** The trace up to its first frame that has these words, and that frame. */
function upTo(trace: Trace, words: string): Trace {
  const { number } = trace.lines.find((each) => 'text' in each && each.text.includes(words))!;
  return without(trace, (each) => each.number > number);
}
const outcomes = (trace: Trace) =>
  replay(trace).sessions.flatMap(({ parentId, runs }) => (parentId ? [] : runs.map(({ outcome }) => outcome)));

describe.each([CLAUDE, CODEX])('%s', (name) => {
  test.each<[string, object[], (message: any) => unknown]>([
    ['an object in an object', socket(), (message) => ({ type: 'event', payload: { agent: { message } } })],
    ['a list', socket(), (message) => [{ ping: 1 }, message]],
    ['a string in a string', socket(), (message) => ({ data: line({ out: `${line(message)}\r\n` }) })],
    ['lines', socket(), (message) => `starting\n${line(message)}\n${line({ other: true })}\n`],
    ['JSON-RPC of its own', socket(), (params) => ({ jsonrpc: '2.0', method: 'agent.output', params })],
    ['socket.io', socket('/socket.io/?EIO=4'), (message) => `42/agents,${line(['output', message])}`],
    ['a feed of named events', request('GET', 'text/event-stream'), (message) => `event: out\n${sse(line(message))}`],
    ['a reply in events', request('POST', 'text/event-stream'), (message) => sse(line({ message }))],
    ['a reply in lines', request('POST', 'application/x-ndjson'), (data) => `${line({ type: 'claude_json', data })}\n`],
  ])('is found in %s', (_, opening, wrap) => {
    const bare = outline(rewrap(name, socket(), (message) => message));
    expect(bare).toEqual([expect.stringMatching(/^completed.*tool/), expect.stringMatching(/^completed.*tool/)]);
    expect(outline(rewrap(name, opening, wrap))).toEqual(bare);
  });

  test.each<[string, object[], (message: any) => unknown]>([
    ['a file', request('GET', 'application/x-ndjson', { 'content-length': '9' }), (message) => `${line(message)}\n`],
    ['a text', request('GET', 'text/plain'), (message) => `${line(message)}\n`],
    ["a person's message", socket(), (message) => ({ type: 'message', text: line(message) })],
    ['a quotation', socket(), (message) => ({ body: `Look at this:\n${line(message)}` })],
  ])('is no run in %s', (_, opening, wrap) => {
    const { signals } = play(rewrap(name, opening, wrap));
    expect(signals.filter(({ protocol }) => name.startsWith(protocol))).toEqual([]);
  });

  test('is no run in a history of turns that are over', () => {
    const messages = framesOf(readTrace(name)).map(({ json }) => json);
    expect(outcomes(heard(socket(), { type: 'message_history', messages }))).toEqual([]);
  });
});

test('a transcript that is shown when a page opens is no run', () => {
  expect(outcomes(atOnce(readTrace('claude-code/transcript-background')))).toEqual([]);
});

test("an ordinary app's threads and users claim nothing", () => {
  const { notices } = play(
    heard(
      socket(),
      { method: 'thread/updated', params: { threadId: 'a' } },
      { type: 'user', uuid: 'u', session_id: 'a', message: { role: 'user', content: 'Hi' } },
      { type: 'result', subtype: 'success', session_id: 'a' },
    ),
  );
  expect(notices.filter((each) => 'protocol' in each && /codex|claude/.test(each.protocol))).toEqual([]);
});

describe('agents in the background', () => {
  test.each([
    ['claude-code/background', 'total_cost_usd'],
    ['claude-code/sdk-background', 'total_cost_usd'],
    ['claude-code/transcript-background', 'end_turn'],
    ['codex/background', 'turn/completed'],
  ])('keep the run of %s open past its turn, and it ends once', (name, turnEnd) => {
    expect(outcomes(upTo(readTrace(name), turnEnd))).toEqual(['running']);
    const ends: string[] = [];
    play(readTrace(name), 'page', (tracker) => {
      tracker.resume([]);
      tracker.listen(({ ended, state }) => ended && !state.parentId && ends.push(ended.outcome));
    });
    expect(ends).toEqual(['completed']);
  });

  test('do not include a command, which may be a server', () => {
    const asCommand = (message: object) =>
      line(message).replace('local_agent', 'local_bash').replace('async_launched', 'started');
    expect(outcomes(upTo(rewrap('claude-code/background', socket(), asCommand), 'total_cost_usd'))).toEqual([
      'completed',
    ]);
  });

  test('leave a run completed when the user prompts again, and hold the next', () => {
    const held = upTo(readTrace('claude-code/background'), 'total_cost_usd');
    const again = held.lines.filter(
      (each) => 'text' in each && /"role":"user","content":"|"init"|total_cost/.test(each.text),
    );
    const later = again.map((each: any) => ({
      ...each,
      t: each.t + 9000,
      text: each.text.replace(/"uuid":"./, '"uuid":"0').replace('written_at', 'x'),
    }));
    expect(outcomes({ ...held, lines: [...held.lines, ...later] })).toEqual(['completed', 'running']);
  });

  test('leave a run unknown when its reply ends before they do', () => {
    const reply = rewrap('claude-code/background', request('POST', 'text/event-stream'), (message) =>
      sse(line(message)),
    );
    const { lines, startedAt } = upTo(reply, 'total_cost_usd');
    expect(outcomes(traceOf([...lines, { t: 4000, conn: 1, event: 'close' }], startedAt))).toEqual(['unknown']);
  });
});

describe('Claude Code', () => {
  const init = (session_id: string) => ({
    type: 'system',
    subtype: 'init',
    claude_code_version: '2',
    session_id,
    uuid: session_id,
  });
  const call = (session_id: string, id: string) => ({
    type: 'assistant',
    message: { content: [{ type: 'tool_use', id, name: 'Bash' }] },
    parent_tool_use_id: null,
    session_id,
  });
  const asking = (trace: Trace) =>
    [...play(trace).tracker.sessions.values()].flatMap(({ id, run }) => (run?.asks[0] ? id : []));

  test.each([
    { type: 'permission_request', request: { request_id: 'request-1', tool_name: 'Bash', tool_use_id: 'c1' } },
    { type: 'permissionRequested', requestId: 'request-1', toolName: 'Bash', toolUseId: 'c1' },
    { type: 'tool-approval-required', id: 'request-1', toolName: 'Bash' },
    `42${line(['permission_requested', { id: 'request-1', toolName: 'Bash' }])}`,
  ])("a UI's own approval is that of its call's session, until an answer names it: %j", (event) => {
    const asked = heard(socket(), init('a'), init('b'), call('a', 'c1'), call('b', 'c2'), event);
    expect(asking(asked)).toEqual(['a']);
    const answer = [
      { t: 20_000, conn: 2, event: 'open', via: 'fetch', url: '/permissions/request-1', method: 'POST' },
      { t: 20_000, conn: 2, event: 'send', text: { action: 'approve' } },
    ];
    expect(statesIn(traceOf([...asked.lines, ...answer])).slice(-2)).toEqual(['approval Bash', 'tool Bash']);
  });

  test("a tool's progress is no subagent, and one whose end was not seen is over with its parent's turn", () => {
    const progress = { type: 'tool_progress', parent_tool_use_id: 'c1', session_id: 'a', uuid: 'u' };
    const result = { type: 'result', subtype: 'success', total_cost_usd: 0, session_id: 'a' };
    const trace = heard(socket(), init('a'), progress, { ...call('a', 'c3'), parent_tool_use_id: 'c2' }, result);
    const runs = replay(trace).sessions.map(({ id, runs }) => `${id} ${runs.map(({ outcome }) => outcome)}`);
    expect(runs.sort()).toEqual(['a completed', 'c2 unknown']);
  });

  test('is one run where a UI leaves the session out of all but the result', () => {
    const stripped = rewrap('claude-code/tool', socket(), (message) =>
      message.type === 'system' ? {} : message.type === 'result' ? message : { ...message, session_id: undefined },
    );
    expect(outline(stripped)).toEqual([expect.stringMatching(/^completed.*tool Bash ok/)]);
  });

  test.each([
    ['reload', 'waiting'],
    ['reload-in-approval', 'approval Bash'],
  ])('a page that opens in mid-run is told of it: %s', (name, state) => {
    const second = without(readTrace(`claude-code/${name}`), (each) => 'conn' in each && each.conn === 1);
    expect(statesIn(upTo(second, 'background_tasks_changed')).at(-1)).toBe(state);
    expect(replay(second).sessions).toMatchObject([{ runs: [{ outcome: 'completed' }] }]);
  });

  test('a page that is reloaded during an approval shows the run that it had', () => {
    const page = (conn: number) =>
      without(readTrace('claude-code/reload-in-approval'), (each) => 'conn' in each && each.conn !== conn);
    const before = [...play(page(1)).tracker.sessions.values()].find(({ run }) => run);
    const { tracker } = play(upTo(page(2), 'background_tasks_changed'), 'reloaded', (reloaded) =>
      reloaded.resume([{ ...before!, run: before!.run!, keys: [] }]),
    );
    expect(tracker.viewed?.session).toBe(before!.id);
    expect(statusOf(tracker.sessions.get(before!.id))).toMatchObject({ state: 'approval', tool: 'Bash' });
  });

  test("a run's cost is that of all its turns", () => {
    const [session] = replay(readTrace('claude-code/background')).sessions;
    expect(JSON.stringify(session!.runs[0])).toMatch(/"cost\w*":0\.00(54|539999)/);
  });
});

describe('Codex', () => {
  test('a thread of which only the status is told still needs the user', () => {
    const status = (activeFlags: string[]) => ({
      method: 'thread/status/changed',
      params: { threadId: 'b', status: { type: 'active', activeFlags } },
    });
    const states = statesIn(heard(socket(), status([]), status(['waitingOnApproval']), status([])));
    expect([states.includes('approval'), states.at(-1)]).toEqual([true, 'idle']);
  });

  test('a prompt that the server refuses has failed', () => {
    const prompt = { t: 1, conn: 1, event: 'send', text: { id: 7, method: 'turn/start', params: { threadId: 'a' } } };
    expect(outcomes(heard([...socket(), prompt], { id: 7, error: { code: -32600 } }))).toEqual(['failed']);
  });
});
