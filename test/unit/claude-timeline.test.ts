// A trace holds only text, so claude.ai's binary transport is tested here.
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createConnectReader } from '../../lib/page/framing/connect.ts';
import { play as playTrace } from '../../lib/replay/replay.ts';
import type { Trace } from '../../lib/replay/trace.ts';
import { MARKER } from '../harnesses/rig/scripts.ts';
import * as wire from '../support/claude-timeline.ts';
import { outline, traceOf } from '../support/traces.ts';

const { IDLE, RUNNING, FAILED, status, tool, settled } = wire;
/** An event, the bytes of an action, or how the stream closes before the page opens the next. */
type Step = wire.Fields | Buffer | 'close' | 'error';

function play(steps: Step[], cut = (bytes: Buffer) => [bytes]): Trace {
  let stream = 0;
  const request = (conn: string, method: string, bytes: Buffer, type: string) => [
    { conn, event: 'open', via: 'fetch', method: 'POST', url: wire.SERVICE + method },
    { conn, event: 'send', bytes },
    { conn, event: 'head', status: 200, type },
  ];
  const subscribe = () => request(`s${++stream}`, 'StreamTimeline', wire.subscription, wire.STREAM_TYPE);
  function linesOf(step: Step, index: number): object[] {
    if (typeof step === 'string') return [{ conn: `s${stream}`, event: step }, ...subscribe()];
    if (Buffer.isBuffer(step)) return request(`a${index}`, 'PerformAction', step, 'application/proto');
    return cut(wire.envelope({ 1: step }, index % 3 === 0)).map((bytes) => ({
      conn: `s${stream}`,
      event: 'data',
      bytes,
    }));
  }
  const lines: any[] = [
    ...subscribe(),
    ...steps.flatMap((step, index) => linesOf(step, index).map((line) => ({ ...line, t: index * 100 }))),
  ];
  const trace = traceOf(lines.map((line) => ({ ...line, text: '' })));
  // Replay hands a frame's text on as it is, and frames take bytes as well.
  return { ...trace, lines: trace.lines.map((line, index) => ({ ...line, text: lines[index].bytes })) };
}

const TURN: Step[] = [
  wire.action({ 15: { 1: MARKER } }),
  wire.send,
  status(IDLE, { 1: 1 }),
  status(RUNNING),
  status(RUNNING, {}, { 57: 1 }),
  status(RUNNING),
  wire.thinking,
  wire.text('thought'),
  tool('a', 'Web search', 1, { 27: 1 }),
  tool('a', 'Web search', 1),
  tool('b', 'Bash', 1),
  'close',
  tool('b', 'Bash', 3),
  tool('a', 'Web search', 2),
  ...[1, 2].flatMap((verdict) => [
    tool(`c${verdict}`, 'Send', 4),
    wire.asked(`c${verdict}`),
    wire.answered(`c${verdict}`, verdict),
    tool(`c${verdict}`, 'Send', verdict === 1 ? 2 : 5),
  ]),
  wire.text(),
  settled(),
];

test('a turn goes on over a reopened stream, however it is split, and lets no content out', async () => {
  const property = fc.property(fc.integer({ min: 1, max: 200 }), (size) => {
    const trace = play(TURN, (bytes) =>
      Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size)),
    );
    expect(outline(trace)).toEqual([
      'completed claude-opus, retry, reasoning, call Web_search, tool Web_search ok, tool Bash failed, ' +
        'call Send, approval Send, tool Send ok, call Send, approval Send, tool Send denied, output',
    ]);
    const { signals, faults } = playTrace(trace);
    expect(JSON.stringify(signals)).not.toContain(MARKER);
    expect(faults).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

const history = { 1: 1, 3: { 1: 'old', 6: 1, 7: 10 }, 5: { 1: 'old', 8: 2, 15: 'Bash' } };
test.for<[string, Step[], string[]]>([
  ['history alone', [status(IDLE, history)], []],
  ['a compressed prompt', [gzipSync(wire.send), settled()], ['completed claude-opus']],
  ['a stop', [wire.send, status(RUNNING), settled(10)], ['stopped claude-opus']],
  ['a stop before the server began', [wire.send, wire.action({ 3: {} })], ['stopped']],
  ['an error', [wire.send, status(RUNNING), status(FAILED)], ['failed claude-opus']],
  ['a refused prompt', [wire.send, { 5: { 3: { 2: MARKER } } }], ['failed']],
  ['a lost stream', [wire.send, status(RUNNING), 'error'], ['unknown claude-opus']],
  ['a stream that comes back', [wire.send, status(RUNNING), 'error', { 6: {} }], ['running claude-opus']],
  ['a turn under way', [status(RUNNING, history), wire.text(), status(IDLE)], ['completed claude-opus joined, output']],
])('%s', ([, steps, runs]) => {
  expect(outline(play(steps))).toEqual(runs);
});

test('a broken, empty or closing envelope does not cost the next message', () => {
  const broken = wire.envelope({ 1: 'x'.repeat(50) }, true).fill(255, 15);
  const trailer = Buffer.from([2, 0, 0, 0, 2, 123, 125]);
  const messages = createConnectReader()(Buffer.concat([broken, wire.envelope({}), trailer, wire.envelope({ 1: 7 })]));
  expect(messages.map((bytes) => [...bytes])).toEqual([[], [], [8, 7]]);
});
