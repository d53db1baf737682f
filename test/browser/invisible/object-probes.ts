import { ask, drain, each, PROMPT } from './probe-kit.ts';

const WRAPPED = [
  ...'Response XMLHttpRequest WebSocket EventSource RTCPeerConnection RTCDataChannel TransformStream'.split(' '),
  ...'WritableStream ReadableStream ReadableStreamDefaultReader ReadableStreamBYOBReader'.split(' '),
];

// Firefox makes some properties on first use, so their order means nothing.
const keysOf = (owner: object) => Reflect.ownKeys(owner).map(String).sort();

const shapeOfValue = (value: any) =>
  typeof value === 'function'
    ? [value.name, value.length, keysOf(value).join(), /\[native code\]/.test(String(value))].join(' ')
    : typeof value;

const shapeOf = (owner: object, keys = Reflect.ownKeys(owner)) =>
  keys.map((key) => {
    const { value, get, set, ...flags } = Object.getOwnPropertyDescriptor(owner, key)!;
    return [String(key), JSON.stringify(flags), ...[value, get, set].map(shapeOfValue)].join(' ');
  });

const next = (target: EventTarget, type: string) =>
  new Promise<any>((resolve) => target.addEventListener(type, resolve, { once: true }));

async function requestWith(path: string, prepare: (xhr: XMLHttpRequest) => void, onHead?: 'abort') {
  const xhr = new XMLHttpRequest();
  const events = new Set<string>();
  for (const type of ['readystatechange', 'loadstart', 'load', 'error', 'abort', 'timeout']) {
    xhr.addEventListener(type, () => events.add(`${type} ${xhr.readyState}`));
  }
  if (onHead) xhr.onprogress = () => xhr.abort();
  xhr.open('POST', path);
  prepare(xhr);
  xhr.send(PROMPT.body);
  await next(xhr, 'loadend');
  return [[...events], xhr.status, xhr.response?.size ?? xhr.response?.byteLength ?? xhr.response];
}

export const OBJECT_PROBES: Record<string, () => unknown> = {
  globals: () => keysOf(globalThis),
  'names, lengths and descriptors': () => [
    shapeOf(globalThis, ['fetch', ...WRAPPED]),
    ...WRAPPED.map((name) => [shapeOf((globalThis as any)[name]), shapeOf((globalThis as any)[name].prototype)]),
    shapeOf(Object.getPrototypeOf(new ReadableStream().values())),
  ],
  identities: () => [
    WRAPPED.map((name) => (globalThis as any)[name].prototype.constructor === (globalThis as any)[name]),
    ReadableStream.prototype.values === ReadableStream.prototype[Symbol.asyncIterator],
    Object.getPrototypeOf(WebSocket) === EventTarget,
    Object.getPrototypeOf(ask()) === Promise.prototype,
    (globalThis as any).webkitRTCPeerConnection === RTCPeerConnection,
  ],
  misuse: () =>
    each(
      () => (WebSocket as any)('ws://localhost'),
      () => new WebSocket('ftp://localhost'),
      () => new (EventSource as any)(),
      () => new TransformStream({ transform: 5 as any }),
      () => XMLHttpRequest.prototype.send.call({}),
      () => new XMLHttpRequest().send(),
      () => Response.prototype.json.call({}),
      () => ReadableStream.prototype.pipeThrough.call({}, new TransformStream()),
    ),
  async 'arguments that count their reads'() {
    const reads: string[] = [];
    const counted = <T extends object>(fields: T) =>
      new Proxy(fields, { get: (target, key) => (reads.push(String(key)), Reflect.get(target, key)) });
    await drain((await ask()).body!.pipeThrough(new TransformStream(counted({ transform() {} }))));
    return reads;
  },
  async 'headers that can be read only once'() {
    const headers = new Map([['x-once', 'sent']]).entries();
    return (await ask('/header', { headers: headers as any })).text();
  },
  async 'a subclass of WebSocket'() {
    class Mine extends WebSocket {
      #own = 'own';
      get own() {
        return this.#own;
      }
    }
    const socket = new Mine(location.origin.replace('http', 'ws'));
    await next(socket, 'open');
    const echoes = [];
    for (const data of [
      JSON.stringify({ type: 'send', requestId: 'r', ...JSON.parse(PROMPT.body) }),
      new Uint8Array(3),
    ]) {
      socket.send(data);
      echoes.push(String((await next(socket, 'message')).data));
    }
    socket.close(1000);
    const { code } = await next(socket, 'close');
    return [socket instanceof Mine, socket instanceof WebSocket, socket.own, Mine.OPEN, echoes, code];
  },
  async 'an EventSource'() {
    const source = new (class extends EventSource {})('/whole');
    const { data, isTrusted } = await next(source, 'message');
    source.close();
    return [data, isTrusted, source.readyState, source instanceof EventSource];
  },
  XMLHttpRequest: () =>
    each(
      ...(['', 'arraybuffer', 'blob', 'json'] as const).map(
        (type) => () => requestWith('/whole', (xhr) => Object.assign(xhr, { responseType: type, timeout: 60_000 })),
      ),
      () => requestWith('/refuse', () => {}),
      () => requestWith('/held?xhr', () => {}, 'abort'),
    ),
  'a synchronous XMLHttpRequest'() {
    const xhr = new XMLHttpRequest();
    xhr.open('POST', '/whole', false);
    xhr.send(PROMPT.body);
    return xhr.responseText;
  },
  async 'a page that wraps fetch after us'() {
    const [native, calls] = [fetch, [] as unknown[]];
    globalThis.fetch = (...args) => (calls.push(args[0]), native(...args));
    const text = await (await ask()).text();
    globalThis.fetch = native;
    return [calls, text];
  },
  async 'forged and malformed signals'() {
    const junk = [
      null,
      5,
      '{',
      '[]',
      '{"type":"tool"}',
      { state: 7 },
      {
        get state() {
          throw new Error('mine');
        },
      },
      () => {
        throw new Error('mine');
      },
    ];
    for (const name of ['', ':signal', ':notice', ':decoders', ':takeover']) {
      for (const detail of junk) dispatchEvent(new CustomEvent(`waitlight${name}`, { detail }));
    }
    return (await ask()).text();
  },
};
