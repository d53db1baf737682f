import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFramer, type Framing } from '../../lib/page/framing/framer.ts';
import { Protobuf } from '../../lib/page/framing/protobuf.ts';

function framesOf(framing: Framing, chunks: (string | Uint8Array)[], limit = 1000, deltas?: string[]) {
  const seen: string[] = [];
  const framer = createFramer(
    framing,
    {
      frame: ({ name, text }) => seen.push(name ? `${name}: ${text}` : text),
      keepalive: () => seen.push('(keepalive)'),
      oversize: () => seen.push('(oversize)'),
    },
    limit,
    deltas,
  );
  for (const chunk of chunks) framer.feed(chunk);
  framer.flush();
  return seen;
}

test.for([
  [
    'events',
    ['data: 推理🙂', '', ': ping', 'event: tool', 'data: a', 'data: b', '', 'data: last'],
    ['推理🙂', '(keepalive)', 'tool: a\nb', 'last'],
  ],
  ['lines', ['{"a":"推理🙂"}', '', '{"b":2}'], ['{"a":"推理🙂"}', '{"b":2}']],
] as const)('%s are the same for any split of the bytes, line ending and BOM', async ([framing, lines, frames]) => {
  const cuts = fc.uniqueArray(fc.nat(90), { size: 'max', maxLength: 40 });
  const property = fc.property(fc.constantFrom('\n', '\r\n'), fc.constantFrom('', '\uFEFF'), cuts, (eol, bom, at) => {
    const bytes = new TextEncoder().encode(bom + lines.join(eol));
    const edges = [0, ...at.sort((a, b) => a - b)];
    expect(
      framesOf(
        framing,
        edges.map((from, index) => bytes.subarray(from, edges[index + 1])),
      ),
    ).toEqual(frames);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test.for([
  ['events', 'data: ', '\n\ndata: next\n\n'],
  ['lines', '', '\nnext\n'],
] as const)('an endless one of %s is dropped, and the next is read', ([framing, before, after]) => {
  const frames = framesOf(framing, [before, ...Array<string>(50).fill('x'.repeat(100)), after]);
  expect(new Set(frames)).toEqual(new Set(['(oversize)', 'next']));
});

test('a burst of deltas is cut to its first, and nothing else is ever left out', async () => {
  const thinned = (chunks: Uint8Array[]) => framesOf('events', chunks, 1000, ['say', 'think']);
  const burst = ['start', 'say 1', 'say 2', 'think 3', 'think 4', 'tool', 'say 5', 'say 6', 'end'];
  const bytesOf = (events: string[]) => new TextEncoder().encode(events.map((each) => `${each}\n\n`).join(''));
  expect(thinned([bytesOf(burst.map((data) => `data: ${data}`))]).join()).toBe('start,say 1,think 3,tool,say 5,end');
  expect(thinned(burst.map((data) => bytesOf([`data: ${data}`]))).join()).toBe('start,say 1,think 3,tool,say 5,end');

  const events = [
    'data: say 推理',
    'data: think',
    'data: tool',
    'data: say\ndata: on',
    'event: e\ndata: say',
    ': ping',
    '',
  ];
  const changes = (frames: string[]) =>
    frames.filter((frame, index) => !/^(say 推理|think)$/.test(frame) || frame !== frames[index - 1]);
  const property = fc.property(fc.array(fc.constantFrom(...events), { minLength: 12 }), fc.nat(150), (some, cut) => {
    const bytes = bytesOf(some);
    expect(changes(thinned([bytes.subarray(0, cut), bytes.subarray(cut)]))).toEqual(
      changes(framesOf('events', [bytes])),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a long chunk, which is decoded in slices, gives every frame whole', () => {
  const texts = Array.from({ length: 200 }, (_, index) => '推理🙂'.repeat(index + 1));
  const bytes = new TextEncoder().encode(texts.map((text) => `data: ${text}\r\n\r\n`).join(''));
  expect(framesOf('events', [bytes])).toEqual(texts);
});

test('reading a protobuf field ends on any bytes, and gives only a part of them', async () => {
  const property = fc.property(fc.uint8Array({ size: 'large' }), (bytes) => {
    expect(new Protobuf(bytes).bytes(2)?.length ?? 0).toBeLessThanOrEqual(bytes.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
