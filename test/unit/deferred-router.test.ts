import { expect, test } from 'vitest';
import { Frame } from '../../lib/page/framing/frame.ts';
import { PROTOCOLS } from '../../lib/page/protocols/index.ts';
import type { Via } from '../../lib/page/protocols/protocol.ts';
import { createDeferredRouter } from '../../lib/page/network/deferred-router.ts';
import { createDecoders } from '../../lib/page/decoding/last-resort.ts';

function startPage() {
  const page = { now: 1000, signals: [] as any[], notices: [] as string[] };
  const { route, attach } = createDeferredRouter({
    pageSession: 'page',
    now: () => page.now,
    signal: (signal) => page.signals.push(signal),
    notice: ({ notice }) => page.notices.push(notice),
  });
  const open = (via: Via, method: string, path: string) => route({ via, method, url: new URL(path, 'http://x') })!;
  function request(method: string, path: string, type: string, body?: string) {
    const connection = open('fetch', method, path);
    if (body) connection.sent(new Frame(body));
    connection.head({ status: 200, type, header: () => undefined });
    return connection;
  }
  return Object.assign(page, {
    open,
    request,
    attach: () => attach((host) => createDecoders(PROTOCOLS, host, { address: () => '', stored: () => undefined })),
  });
}

const PROMPT = '{"id":"chat","messages":[{"role":"user"}],"trigger":"submit-message"}';

test('what came before the decoders reaches them in order, saying how late it is', () => {
  const page = startPage();
  const chat = page.request('POST', '/talk', 'text/event-stream', PROMPT);
  expect(page.notices).toEqual(['match']);
  page.now += 100;
  const buffer = new TextEncoder().encode('data: {"type":"reasoning-start"}\n\n');
  chat.chunk(buffer);
  buffer.fill(0);
  page.now += 50;
  page.attach();
  chat.chunk('data: {"type":"finish"}\n\n');
  expect(page.signals.map(({ type, lateMs }) => [type, lateMs])).toEqual([
    ['prompt', 150],
    ['phase', 50],
    ['finish', undefined],
  ]);
});

test('deltas that come one by one still show that the run is alive', () => {
  const page = startPage();
  const chat = page.request('POST', '/talk', 'text/event-stream', PROMPT);
  page.attach();
  for (let token = 0; token < 400; token++, page.now += 25)
    chat.chunk(new TextEncoder().encode('data: {"type":"reasoning-delta","delta":"a"}\n\n'));
  expect(page.signals.filter(({ type }) => type === 'phase')).toHaveLength(5);
});

test('what a late chunk says is marked as late, and so is a late end', () => {
  const page = startPage();
  const chat = page.request('POST', '/talk', 'text/event-stream', PROMPT);
  page.attach();
  chat.chunk('data: {"type":"reasoning-start"}\n\ndata: {"type":"finish","finishReason":"stop"}\n\n', true);
  chat.close('ended', true);
  page.request('POST', '/talk', 'text/event-stream', PROMPT);
  const lateness = (type: string) => page.signals.filter((signal) => signal.type === type).map(({ late }) => late);
  expect(['phase', 'close', 'prompt'].map(lateness)).toEqual([[true], [true], [undefined, undefined]]);
});

test('a match is found across two chunks', () => {
  const page = startPage();
  const events = page.request('GET', '/global/event', 'text/event-stream');
  events.chunk('data: {"payload":{"type":"server.con');
  expect(page.notices).toEqual([]);
  events.chunk('nected"}}\n\n');
  expect(page.notices).toEqual(['match']);
});

test('ordinary traffic asks for no decoders, and is let go', () => {
  const page = startPage();
  expect(page.request('GET', '/api/items', 'application/json').isWanted).toBe(false);
  expect(page.request('POST', '/api/items', 'image/png', '{"name":"a"}').isWanted).toBe(false);
  const tail = page.request('GET', '/logs/stream', 'text/event-stream');
  const socket = page.open('websocket', 'GET', '/hmr');
  for (let line = 0; line < 600; line++) {
    tail.chunk(`data: {"level":"info","line":${line}}\n\n`);
    socket.received(new Frame('{"type":"update"}'));
  }
  expect([tail.isWanted, socket.isWanted, page.notices]).toEqual([false, false, []]);
});

test('requests that never close do not pile up', () => {
  const page = startPage();
  const unread = Array.from({ length: 5000 }, () => page.request('POST', '/ping', 'application/json', '{}'));
  expect(unread.filter(({ isWanted }) => isWanted).length).toBeLessThanOrEqual(1000);
});

test('a stream is let go in the end if the decoders never come', () => {
  const chat = startPage().request('POST', '/talk', 'text/event-stream', PROMPT);
  const megabyte = 'x'.repeat(1e6);
  for (let count = 0; count < 70; count++) chat.chunk(megabyte);
  expect(chat.isWanted).toBe(false);
});

test.each([
  [10_000, true],
  [10, false],
])('a socket with nothing but a heartbeat every %i ms is still listened to: %s', (everyMs, isWanted) => {
  const page = startPage();
  const socket = page.open('websocket', 'GET', '/ws');
  for (let count = 0; count < 1200; count++, page.now += everyMs) socket.received(new Frame('{"type":"ping"}'));
  expect([socket.isWanted, page.notices]).toEqual([isWanted, []]);
});

test('a stream may be read ahead in full until the decoders come, and then only if one claims it', () => {
  const page = startPage();
  const feed = page.request('POST', '/prices', 'text/event-stream');
  expect(feed.isClaimed).toBe(true);
  page.attach();
  expect(feed.isClaimed).toBe(false);
});
