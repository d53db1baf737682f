import { describe, expect, test } from 'vitest';
import type { Session } from '../../lib/model/timeline.ts';
import { sessionsOf } from '../../lib/replay/history.ts';
import { play, replay } from '../../lib/replay/replay.ts';
import type { Trace } from '../../lib/replay/trace.ts';
import { framesOf, outline, readTrace, traceOf, without } from '../support/traces.ts';

const ORIGIN = 'http://127.0.0.1:3080';

describe('a page that opens in the middle of a run', () => {
  test('takes the run up from history, with its true start and the whole of its tool', () => {
    const trace = readTrace('dsh/reload');
    const reloadAt = trace.lines.findLast((line) => line.event === 'open' && line.url.endsWith('.mux'))!.t;
    expect(outline(without(trace, ({ t }) => t < reloadAt))).toEqual(outline(trace));
  });
});

describe('a prompt that begins no turn', () => {
  const answered = (result: object) =>
    traceOf([
      { event: 'open', conn: 1, via: 'fetch', method: 'POST', url: `${ORIGIN}/api/session.prompt` },
      { event: 'send', conn: 1, text: { type: 'client-request', rpcId: 'r', payload: { sessionId: 's' } } },
      { event: 'head', conn: 1, status: 200, type: 'application/json' },
      { event: 'data', conn: 1, text: { result } },
      { event: 'close', conn: 1 },
    ]);

  test('fails if it is refused, and leaves nothing if it is a command', () => {
    expect(outline(answered({ ok: false }))).toEqual(['failed']);
    expect(outline(answered({ ok: true, value: { command: { kind: 'success' } } }))).toEqual([]);
  });
});

// The events here are from real recordings of 0.1.0-rc.8. Only the envelopes are written from the later source.
describe('the later transport', () => {
  const item = (streamId: string, value: object) => ({
    event: 'data',
    conn: 1,
    text: { type: 'item', streamId, value },
  });
  const address = { kind: 'session', sessionId: 's' };
  const OPENING = [
    { event: 'open', conn: 1, via: 'websocket', url: `${ORIGIN.replace('http', 'ws')}/api/remote.mux` },
    { event: 'send', conn: 1, text: { type: 'open', streamId: 'host', endpoint: '$events', payload: { args: {} } } },
    {
      event: 'send',
      conn: 1,
      text: { type: 'open', streamId: 'log', endpoint: 'session/follow', payload: { args: { request: { address } } } },
    },
  ];
  const eventsOf = (trace: Trace) =>
    framesOf(trace).flatMap(({ t, json }) => (json.payload?.event ? [{ t, event: json.payload.event }] : []));
  const inLog = ({ t, event }: any) => ({ ...item('log', { type: 'event', event }), t });
  const besideLog = ({ t, event }: any) => {
    const frame = { type: 'chunk', time: event.time, chunk: event.data.chunk };
    return frame.chunk ? { ...item('log', { type: 'assistant-stream', frame }), t } : inLog({ t, event });
  };

  test.each(['approve', 'abort', 'parallel', 'retry'])('gives the same run for %s', (name) => {
    const trace = readTrace(`dsh/${name}`);
    for (const wrap of [inLog, besideLog]) {
      expect(outline(traceOf([...OPENING, ...eventsOf(trace).map(wrap)], trace.startedAt))).toEqual(outline(trace));
    }
  });

  test('joins a run from its snapshot, and takes a question out of tool time', () => {
    const trace = readTrace('dsh/approve');
    const events = eventsOf(trace).filter(({ event }) => !event.type.startsWith('approval'));
    const cut = events.findIndex(({ event }) => event.type === 'tool/result');
    const { t } = events[cut - 1]!;
    const lines = [
      { ...item('host', { type: 'waterfall', event: 'user-questions/request', eventId: 'q', agentId: 's' }), t },
      { ...item('log', { type: 'snapshot', records: events.slice(0, cut) }), t },
      ...events.slice(cut).map(inLog),
    ];
    const [run] = replay(traceOf([...OPENING, ...lines], trace.startedAt)).sessions[0]!.runs;
    expect(run).toMatchObject({ outcome: 'completed', inputTokens: 200 });
    const spans = run!.spans.filter(({ kind }) => kind === 'approval' || kind === 'tool');
    expect(spans.map(({ kind, durationMs }) => [kind, durationMs > 5000])).toEqual([
      ['approval', true],
      ['tool', false],
    ]);
  });

  test('knows only the start and the end of a session that the page does not follow', () => {
    const host = (event: string, ...args: unknown[]) => item('host', { type: 'emit', event, args });
    const trace = traceOf([
      ...OPENING,
      host('api-session/added', { sessionId: 'child', parentSessionId: 's', origin: 'subagent' }),
      { ...host('api-session/status', 'child', true), t: 100 },
      { ...host('api-session/status', 'child', false), t: 900 },
    ]);
    expect(replay(trace).sessions).toMatchObject([
      { id: 'child', parentId: 's', runs: [{ outcome: 'unknown', durationMs: 800 }] },
    ]);
  });

  const logged = (type: string, data: object = {}) => item('log', { type: 'event', event: { type, data } });

  test.each([
    ['ok', 'out\n[Command finished with exit code 0]'],
    ['ok', '[Command finished with exit code 1]\n[Command finished with exit code 0]'],
    ['ok', '[shell exited: code 0]\nA note on the new shell.'],
    ['failed', 'out\n[Command finished with exit code 2]'],
    ['failed', '[Command finished with exit code 130]'],
    ['failed', '[exit code: 1]'],
    ['failed', 'out\n[Command timed out or OOM]\nA note on the new shell.'],
    ['failed', '[shell exited: code 3]\nA note on the new shell.'],
    ['failed', 'out\n[shell killed by signal: SIGKILL]\nA note on the new shell.'],
  ])('a command in a shell that stays open is %s after %j', (outcome, text) => {
    const trace = traceOf([
      ...OPENING,
      logged('turn/start', { turn: 1 }),
      logged('tool/call', { turn: 1, callId: 'c', name: 'bash' }),
      logged('tool/result', { turn: 1, message: { source: { callId: 'c' }, isError: false, content: [{ text }] } }),
      logged('turn/end', { turn: 1, reason: { kind: 'completed' } }),
    ]);
    expect(outline(trace)).toEqual([`completed, tool bash ${outcome}`]);
  });

  test('doubts only the events that it does not know, and makes no run of those between turns', () => {
    const types = ['action-cards/decision', 'workspace-root/change', 'subagent/catalog', 'turn/paused'];
    const trace = traceOf([...OPENING, ...types.map((type) => logged(type))]);
    expect(play(trace).notices.filter(({ notice }) => notice === 'unknown')).toMatchObject([{ type: 'turn/paused' }]);
    expect(outline(trace)).toEqual([]);
  });
});

test('a session that the page does not follow needs the user from its request until that is withdrawn', () => {
  const trace = readTrace('dsh/remote-off-screen');
  const unfollowed = without(trace, (line) => 'text' in line && line.text.includes('"streamId":"log"'));
  expect(replay(unfollowed).sessions[0]!.runs[0]!.spans).toContainEqual(
    expect.objectContaining({ kind: 'approval', durationMs: 5000 }),
  );
});

test('a reply that is heard only packed in its message has the same phases as one that was heard live', () => {
  const trace = readTrace('dsh/remote-plan-review');
  const packed = without(trace, (line) => 'text' in line && line.text.includes('assistant-stream'));
  expect(replay(packed).sessions).toEqual(replay(trace).sessions);
});

test('queued turns stay apart when one tab follows both, and another opens the session in the second', () => {
  const late = readTrace('dsh/remote-opened-in-queued-turn');
  const [open, events, status, follow, snapshot, ...rest] = late.lines as any[];
  const live = JSON.parse(snapshot.text).value.records.map((value: any) => ({
    ...snapshot,
    t: value.event.time - late.startedAt,
    text: { type: 'item', streamId: 'log', value },
  }));
  const early = traceOf([open, events, { ...follow, t: 0 }, status, ...live, ...rest], late.startedAt);
  const signals = [...play(early, 'early').signals, ...play(late, 'late').signals].sort((a, b) => a.at - b.at);
  const timesOf = ({ runs }: Session) => runs.map(({ startedAt, durationMs }) => [startedAt, durationMs]);
  expect(timesOf(replay(early).sessions[0]!)).toHaveLength(2);
  expect(sessionsOf(ORIGIN, signals).map(timesOf)).toEqual(replay(early).sessions.map(timesOf));
});
