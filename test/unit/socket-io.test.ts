import { expect, test } from 'vitest';
import { Frame } from '../../lib/page/framing/frame';
import { socketIo, type Packet } from '../../lib/page/framing/socket-io';
import type { Link, Via } from '../../lib/page/protocols/protocol';

function connect(via: Via, query = 'EIO=4') {
  const heard: unknown[] = [];
  const hear = (side: string) => (packet: Packet) =>
    void heard.push([side, packet.type, packet.name, packet.id, packet.data()]);
  const listener = socketIo({ via, url: new URL(`http://localhost/socket.io/?${query}`) } as Link, {
    sent: hear('sent'),
    tokens: /token/,
    received: hear('received'),
    pinged: () => void heard.push('pinged'),
    dropped: () => void heard.push('dropped'),
  });
  // A frame is read only as its facts are taken.
  const pass = (side: 'sent' | 'received', data: string | Uint8Array) => [
    ...(listener![side]!(new Frame(data)) as Iterable<unknown>),
  ];
  return { heard, pass, listener: listener! };
}

test('leaves other connections alone', () => {
  expect(connect('websocket', 'room=1').listener).toBeUndefined();
});

test.each([
  ['42["say",{"a":1}]', ['event', 'say', undefined, { a: 1 }]],
  ['42["stop"]', ['event', 'stop', undefined, undefined]],
  ['4217["ask",null]', ['event', 'ask', '17', undefined]],
  ['42/admin,0["ask",5]', ['event', 'ask', '0', 5]],
  ['451-["file",{"num":0}]', ['event', 'file', undefined, { num: 0 }]],
  ['4317["yes"]', ['ack', undefined, '17', 'yes']],
  ['40{"sessionId":"s"}', ['connect', undefined, undefined, { sessionId: 's' }]],
  ['40', ['connect', undefined, undefined, undefined]],
  ['42["cut",{"a":', ['event', 'cut', undefined, undefined]],
])('reads %s', (text, packet) => {
  const { heard, pass } = connect('websocket');
  pass('sent', text);
  expect(heard).toEqual([['sent', ...packet]]);
});

test('splits a poll into its packets, and skips those of the transport', () => {
  const { heard, pass } = connect('xhr');
  pass('received', ['0{"sid":"x"}', '42["a",1]', '2', '6', 'bAAEC', '42["b",2]', '41'].join('\x1e'));
  pass('received', new TextEncoder().encode('42["binary"]'));
  expect(heard).toEqual([
    ['received', 'event', 'a', undefined, 1],
    'pinged',
    ['received', 'event', 'b', undefined, 2],
    'dropped',
  ]);
});

test('a poll drops the socket only by failing', () => {
  const { heard, listener } = connect('xhr', 'EIO=4&sid=x');
  listener.closed!('ended');
  expect(heard).toEqual([]);
  listener.closed!('failed');
  listener.rejected!({ status: 400, type: '', header: () => undefined });
  expect(heard).toEqual(['dropped', 'dropped']);
});

test('a WebSocket drops the socket only once it carries it', () => {
  const { heard, pass, listener } = connect('websocket', 'EIO=4&sid=x');
  listener.closed!('failed');
  expect(heard).toEqual([]);
  pass('sent', '5');
  listener.closed!('failed');
  expect(heard).toEqual(['dropped']);
});

test('a poll is never left out as a token, since other packets may follow in it', () => {
  expect([connect('websocket').listener.tokens, connect('xhr').listener.tokens]).toEqual([/token/, undefined]);
});
