import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFramer, type Framing } from '../../lib/framing/framer.ts';
import { Protobuf } from '../../lib/framing/protobuf.ts';

function framesOf(framing: Framing, chunks: (string | Uint8Array)[], limit = 1000) {
  const seen: string[] = [];
  const framer = createFramer(
    framing,
    {
      frame: ({ name, text }) => seen.push(name ? `${name}: ${text}` : text),
      keepalive: () => seen.push('(keepalive)'),
      oversize: () => seen.push('(oversize)'),
    },
    limit,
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
] as const)('%s are the same for any split of the bytes, line ending and BOM', ([framing, lines, frames]) => {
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
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.for([
  ['events', 'data: ', '\n\ndata: next\n\n'],
  ['lines', '', '\nnext\n'],
] as const)('an endless one of %s is dropped, and the next is read', ([framing, before, after]) => {
  const frames = framesOf(framing, [before, ...Array<string>(50).fill('x'.repeat(100)), after]);
  expect(new Set(frames)).toEqual(new Set(['(oversize)', 'next']));
});

test('reading a protobuf field ends on any bytes, and gives only a part of them', () => {
  const property = fc.property(fc.uint8Array({ size: 'large' }), (bytes) => {
    expect(new Protobuf(bytes).bytes(2)?.length ?? 0).toBeLessThanOrEqual(bytes.length);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
