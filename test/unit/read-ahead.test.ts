import { setImmediate as settle } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CHUNK_COST } from '../../lib/page/network/backlog.ts';
import { Branch, LEAST_AHEAD, MOST_AHEAD } from '../../lib/page/network/branch.ts';
import { ReadAhead } from '../../lib/page/network/read-ahead.ts';

const COST = 16_000;
const CHUNK = COST - CHUNK_COST;

/** The page's stream of a body. */
function readAhead(body: ReadableStream, branch: Branch) {
  const source = new ReadAhead(body, branch);
  const copy = source.copy();
  onTestFinished(() => copy.backlog.clear());
  return source.open(copy);
}

/** A body that always has another chunk ready. Each is filled with its number. */
async function endless({ hasMatch = true, ...state }) {
  // Every read of this body is instant, however slow the machine.
  vi.setSystemTime(0);
  onTestFinished(() => void vi.useRealTimers());
  const heard: (boolean | undefined)[] = [];
  let count = 0;
  const pull = (body: any) => body.enqueue(new Uint8Array(CHUNK).fill(count++));
  const connection: any = { isWanted: true, ...state, chunk: (_: unknown, isLate?: boolean) => heard.push(isLate) };
  const branch = new Branch({ connection, hasMatch: () => hasMatch });
  const stream = readAhead(new ReadableStream({ type: 'bytes', pull }), branch);
  await settle();
  return { heard, reader: stream.getReader() };
}

test.for([
  ['a claimed stream', { isClaimed: true }, MOST_AHEAD],
  ['an unclaimed stream', {}, LEAST_AHEAD],
  ['a stream that nobody wants', { isWanted: false }, 0],
  ['a page with no agent', { hasMatch: false }, 0],
] as const)('reading ahead is bounded for %s', async ([, state, bytes]) => {
  expect((await endless(state)).heard.length * COST).toBe(bytes);
});

test('one read gets 2 MB of what is held, in order, and what follows a full buffer is heard late', async () => {
  const { heard, reader } = await endless({ isClaimed: true });
  const held = heard.length;
  const { value } = await reader.read();
  expect(value).toHaveLength(2 << 20);
  expect(heard.slice(0, 132).every((_, index) => value![index * CHUNK] === index)).toBe(true);
  await settle();
  expect([new Set(heard.slice(0, held)), new Set(heard.slice(held))]).toEqual([new Set([false]), new Set([true])]);
});

test('streams share a bound for the page, past which they are heard late, and a cancel gives room back', async () => {
  const open = () => endless({ isClaimed: true });
  const all = [await open(), await open(), await open()];
  expect(all.map(({ heard }) => heard.length * COST)).toEqual([MOST_AHEAD, MOST_AHEAD, LEAST_AHEAD]);
  await all[0]!.reader.cancel();
  const { reader, heard } = all[2]!;
  await reader.read();
  await settle();
  expect(heard.slice(LEAST_AHEAD / COST)).toEqual(Array(MOST_AHEAD / COST).fill(true));
});

test('the end of a body is heard late if its last chunk filled the buffer', async () => {
  const connection: any = { isWanted: true, isClaimed: true, chunk: vi.fn(), close: vi.fn() };
  vi.setSystemTime(0);
  onTestFinished(() => void vi.useRealTimers());
  const body = new ReadableStream({ start: (each) => (each.enqueue(new Uint8Array(MOST_AHEAD)), each.close()) });
  const stream = readAhead(body, new Branch({ connection, hasMatch: () => true }));
  await settle();
  expect(connection.close).not.toHaveBeenCalled();
  await new Response(stream).arrayBuffer();
  expect(connection.close.mock.calls).toEqual([['ended', true]]);
});

test.for([true, false])('a chunk is taken from its maker only if that is the browser: %s', async (isNative) => {
  const heard: number[][] = [];
  const connection: any = { isWanted: true, isClaimed: true, chunk: (bytes: Uint8Array) => heard.push([...bytes]) };
  let maker!: ReadableStreamDefaultController<Uint8Array>;
  const body = new ReadableStream<Uint8Array>({ start: (controller) => void (maker = controller) });
  const source = new ReadAhead(body, new Branch({ connection, hasMatch: () => true }), isNative);
  const reading = source.open(source.copy()).getReader().read();
  await settle();
  const chunk = Uint8Array.of(1, 2);
  maker.enqueue(chunk);
  expect([[...(await reading).value!], ...heard]).toEqual([
    [1, 2],
    [1, 2],
  ]);
  expect(chunk).toHaveLength(isNative ? 0 : 2);
});

test('a page that stops reading a stream that nobody wants is read ahead by one chunk', async () => {
  const connection: any = { isWanted: false, chunk: vi.fn() };
  const pull = async (body: any) => body.enqueue(await settle(new Uint8Array(1)));
  const branch = new Branch({ connection, hasMatch: () => true });
  const source = new ReadAhead(new ReadableStream({ type: 'bytes', pull }), branch, true);
  const copy = source.copy();
  onTestFinished(() => copy.backlog.clear());
  await source.open(copy).getReader().read();
  for (let turn = 0; turn < 10; turn++) await settle();
  expect(connection.chunk).toHaveBeenCalledTimes(2);
});
