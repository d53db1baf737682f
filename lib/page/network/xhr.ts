import { Frame } from '../framing/frame';
import type { Closing } from '../protocols/protocol';
import { frameOf, type Connection, type Router } from './connection';
import { afterCall, aroundCall, quietly } from './wrap';

interface Exchange {
  url: URL;
  method: string;
  headers: Headers;
  connection?: Connection;
  /** Characters of the response passed on so far; undefined until its head is. */
  passed?: number;
}

const CLOSINGS: Record<string, Closing> = { abort: 'aborted', error: 'failed', timeout: 'timeout' };

export function tapXhr(route: Router): void {
  const xhr = XMLHttpRequest.prototype;
  const exchanges = new WeakMap<XMLHttpRequest, Exchange>();

  function onEvent(this: XMLHttpRequest, { type }: Event): void {
    const exchange = exchanges.get(this);
    if (exchange?.connection?.isWanted) quietly(() => follow(this, exchange, exchange.connection!, type));
  }

  afterCall(xhr, 'open', (self, [method, url]) => {
    exchanges.get(self)?.connection?.close('aborted');
    const address = new URL(String(url), document.baseURI);
    exchanges.set(self, { url: address, method: String(method).toUpperCase(), headers: new Headers() });
  });
  afterCall(xhr, 'setRequestHeader', (self, [name, value]) => {
    exchanges.get(self)?.headers.append(String(name), String(value));
  });
  // Before the call, since a synchronous request is over when it returns.
  aroundCall(xhr, 'send', (call, self, [body]) => {
    quietly(() => {
      const exchange = exchanges.get(self);
      if (!exchange || exchange.connection) return;
      const { url, method, headers } = exchange;
      exchange.connection = route({ via: 'xhr', url, method, header: (name) => headers.get(name) ?? undefined });
      if (!exchange.connection) return;
      for (const type of ['readystatechange', ...Object.keys(CLOSINGS)]) self.addEventListener(type, onEvent, true);
      const frame = frameOf(body);
      if (frame) exchange.connection.sent(frame);
    });
    return call();
  });
}

function follow(xhr: XMLHttpRequest, exchange: Exchange, connection: Connection, event: string): void {
  if (event in CLOSINGS) return connection.close(CLOSINGS[event]!);
  if (xhr.status === 0) return;
  const header = (name: string): string | undefined =>
    // Asking for a hidden header by name would log an error in the page's console.
    new RegExp(`^${name}: (.*)$`, 'im').exec(xhr.getAllResponseHeaders())?.[1];
  if (exchange.passed === undefined) {
    exchange.passed = 0;
    connection.head({ status: xhr.status, type: header('content-type')?.toLowerCase() ?? '', header });
  }
  if (!connection.isWanted) return;
  const isDone = xhr.readyState === xhr.DONE;
  if (xhr.responseType === '' || xhr.responseType === 'text') {
    const text = xhr.responseText;
    if (text.length > exchange.passed) connection.chunk(text.slice(exchange.passed));
    exchange.passed = text.length;
  } else if (isDone && xhr.responseType === 'json') connection.received(Frame.ofValue(xhr.response));
  else if (isDone && xhr.responseType === 'arraybuffer') connection.chunk(new Uint8Array(xhr.response as ArrayBuffer));
  if (!isDone) return;
  if (xhr.responseType !== 'blob') return connection.close(xhr.responseType === 'document' ? 'unfollowed' : 'ended');
  (xhr.response as Blob).arrayBuffer().then(
    (bytes) => (connection.chunk(new Uint8Array(bytes)), connection.close('ended')),
    () => connection.close('unfollowed'),
  );
}
