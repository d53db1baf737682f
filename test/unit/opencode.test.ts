import { describe, expect, test } from 'vitest';
import type { Stamped } from '../../lib/model/signal.ts';
import { sessionsOf } from '../../lib/replay/history.ts';
import { play, replay } from '../../lib/replay/replay.ts';
import type { Trace } from '../../lib/replay/trace.ts';
import { opencodeEvents } from '../support/opencode-events.ts';
import { outline, readTrace, traceOf, without } from '../support/traces.ts';
import { Net, STARTED_AT } from './conformance/wire.ts';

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

describe('after a reload', () => {
  const message = (info: object, ...parts: object[]) => ({ info, parts });
  const at = (ms: number) => STARTED_AT + ms;
  const typed = (id: string, ms: number) => message({ id, role: 'user', time: { created: at(ms) } }, { type: 'text' });

  /** A page that hears what `script` sends, and first catches up on `history` if there is any. */
  function page(from: number, script: (send: (t: number, event: () => object) => void) => void, history?: object[]) {
    const net = new Net();
    net.t = from;
    net.stream('/global/event');
    net.sse(events.connected());
    if (history) {
      net.request('/session/ses_a/message', undefined, history);
      net.request('/session/status', undefined, { ses_a: { type: 'busy' } });
    }
    script((t, event) => {
      net.t = now = t;
      for (const each of [event()].flat()) net.sse(each);
    });
    return play(net.trace, `page-${from}`).signals;
  }
  let now = 0;
  const events = opencodeEvents(() => at(now));
  const runsOf = (...pages: Stamped[][]) => sessionsOf(ORIGIN, pages.flat())[0]!.runs;

  test('a prompt that was typed just after a run is a run of its own', () => {
    const done = { id: 'a', role: 'assistant', parentID: 'one', finish: 'stop' };
    const history = [
      typed('one', 0),
      message({ ...done, time: { created: at(0), completed: at(1000) } }),
      typed('two', 1200),
      message({ id: 'b', role: 'assistant', parentID: 'two', time: { created: at(1200) } }),
    ];
    const [run] = runsOf(page(3000, (send) => send(4000, () => events.status('idle')), history));
    expect(run).toMatchObject({ id: 'two', startedAt: at(1200) });
  });

  test.for([
    ['is heard late', 6000, (reply: any) => reply],
    ['has no time', 5000, (reply: any) => ({ payload: { ...reply.payload, id: undefined } })],
  ] as const)("an approval whose reply %s is not counted as its tool's time", ([, heardAt, change]) => {
    let running: any;
    const before = page(0, (send) => {
      send(10, () => events.begin('one'));
      send(1000, () => (running = events.call('c', 'bash')));
      send(1100, () => events.event('permission.asked', { id: 'p', permission: 'bash', tool: { callID: 'c' } }));
    });
    const step = { id: 'one.0', role: 'assistant', parentID: 'one', time: { created: at(10) } };
    const history = [typed('one', 10), message(step, running.payload.properties.part)];
    const after = page(
      2000,
      (send) => {
        now = 5000;
        const reply = events.event('permission.replied', { requestID: 'p', reply: 'once' });
        send(heardAt, () => change(reply));
        // The tool's progress repeats its start, which is from before the approval.
        send(7100, () => running);
        send(8000, () => [events.result('c', false, 'bash'), events.status('idle')]);
      },
      history,
    );
    const spans = runsOf(before, after)[0]!.spans.filter(({ callId }) => callId);
    expect(spans.map(({ kind, durationMs }) => [kind, durationMs])).toEqual([
      ['approval', 3900],
      ['tool', 3000],
    ]);
  });
});
