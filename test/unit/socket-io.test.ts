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
    received: hear('received'),
    pinged: () => heard.push('pinged'),
    dropped: () => heard.push('dropped'),
  });
  return { heard, listener: listener! };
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
  const { heard, listener } = connect('websocket');
  listener.sent!(new Frame(text));
  expect(heard).toEqual([['sent', ...packet]]);
});

test('splits a poll into its packets, and skips those of the transport', () => {
  const { heard, listener } = connect('xhr');
  listener.received!(new Frame(['0{"sid":"x"}', '42["a",1]', '2', '6', 'bAAEC', '42["b",2]', '41'].join('\x1e')));
  listener.received!(new Frame(new TextEncoder().encode('42["binary"]')));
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
  const { heard, listener } = connect('websocket', 'EIO=4&sid=x');
  listener.closed!('failed');
  expect(heard).toEqual([]);
  listener.sent!(new Frame('5'));
  listener.closed!('failed');
  expect(heard).toEqual(['dropped']);
});
