import { ask, closing, drain, each, pause, PROMPT, settled, textOf } from './probe-kit.ts';

async function readAll(read: () => Promise<ReadableStreamReadResult<any>>) {
  const chunks = [];
  for (let next = await read(); !next.done; next = await read()) chunks.push(next.value);
  return textOf(chunks);
}

const passOn = () => new TransformStream({ transform: (chunk, stream) => stream.enqueue(chunk) });

const pipeInto = async ({ body }: Response, { writable, readable }: ReadableWritablePair) =>
  (await Promise.all([drain(readable), body!.pipeTo(writable)]))[0];

const fieldsOf = ({ url, type, redirected, status, statusText, ok, headers }: Response) =>
  each(
    () => [url, type, redirected, status, statusText, ok, headers.get('content-type')],
    () => headers.set('x-mine', '1'),
  );

/** Every way to read a response to its end. Waitlight should see the run in each. */
export const READS: Record<string, (response: Response) => Promise<unknown>> = {
  'a reader'({ body }) {
    const reader = body!.getReader();
    return readAll(() => reader.read());
  },
  'a BYOB reader'({ body }) {
    const reader = body!.getReader({ mode: 'byob' });
    return readAll(() => reader.read(new Uint8Array(7)));
  },
  'two readers in turn': async ({ body }) => {
    const reader = body!.getReader();
    const { value } = await reader.read();
    reader.releaseLock();
    return textOf([value!, ...(await Array.fromAsync(body!))]);
  },
  iteration: ({ body }) => drain(body!),
  text: (response) => response.text(),
  arrayBuffer: async (response) => (await response.arrayBuffer()).byteLength,
  bytes: async (response) => (await response.bytes()).length,
  clone: (response) => Promise.all([drain(response.clone().body!), response.text()]),
  tee: ({ body }) => Promise.all(body!.tee().map(drain)),
  'a text decoder': ({ body }) => drain(body!.pipeThrough(new TextDecoderStream())),
  'a transform': ({ body }) => drain(body!.pipeThrough(passOn())),
  'an identity transform': ({ body }) => drain(body!.pipeThrough(new TransformStream())),
  'a rebuilt response': (response) => drain(new Response(response.body, response).body!),
  blob: async (response) => (await response.blob()).text(),
  // Firefox has no `textStream`.
  textStream: (response: any) => drain(response.textStream?.() ?? response.body),
  "a new response's text": ({ body }) => new Response(body).text(),
  'a pipe into a text decoder': (response) => pipeInto(response, new TextDecoderStream()),
  'a pipe into an identity transform': (response) => pipeInto(response, new TransformStream()),
  'a transfer': ({ body }) => drain(structuredClone(body!, { transfer: [body!] })),
  async 'a worker'({ body }) {
    const worker = new Worker('/worker.js');
    worker.postMessage(body, [body!]);
    return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data))).finally(() => worker.terminate());
  },
  async 'the cache'(response) {
    const cache = await caches.open('probes');
    await cache.put('/kept', response);
    const kept = (await cache.match('/kept'))!;
    return [kept.status, kept.headers.get('content-type'), await kept.text(), response.bodyUsed];
  },
  'a late reader': ({ body }) => pause(200).then(() => drain(body!)),
  async 'a slow BYOB reader'({ body }) {
    const reader = body!.getReader({ mode: 'byob' });
    return readAll(() => pause(10).then(() => reader.read(new Uint8Array(50))));
  },
  async 'several reads at once'({ body }) {
    const reader = body!.getReader();
    const reads = await Promise.all(Array.from({ length: 9 }, () => reader.read()));
    await reader.closed;
    return textOf(reads.flatMap(({ value }) => value ?? []));
  },
  'nothing but its status': async ({ status }) => status,
  async pipeTo({ body }) {
    const chunks: any[] = [];
    await body!.pipeTo(new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
    return textOf(chunks);
  },
};

export const BODY_PROBES: Record<string, () => unknown> = {
  ...Object.fromEntries(Object.entries(READS).map(([way, read]) => [`read by ${way}`, () => ask().then(read)])),
  'blob, json and formData': () =>
    each(
      async () => (await (await ask()).blob()).size,
      async () => (await ask('/json')).json(),
      async () => (await ask('/not-json')).json(),
      async () => (await ask()).formData(),
    ),
  // The tap answers a reader's later reads itself.
  async 'the shape and the bytes of later reads'() {
    const reader = (await ask('/long')).body!.getReader();
    const shapes = new Set<string>();
    const text = await readAll(async () => {
      const result = await reader.read();
      shapes.add(`${Object.keys(result)} ${result.value?.constructor.name}`);
      return result;
    });
    return [[...shapes], text];
  },
  async 'what becomes of a later read that is waiting'() {
    type Stop = (reader: ReadableStreamDefaultReader, control: AbortController, id: string) => unknown;
    const stops: Stop[] = [
      (reader) => reader.cancel(),
      (reader) => reader.releaseLock(),
      (_, control) => control.abort(),
      (reader, control) => [settled(() => reader.read()), control.abort()][0],
      (_, __, id) => fetch(`/break?${id}`).then(() => {}),
    ];
    const results = [];
    for (const stop of stops) {
      const waiting = async ({ body }: Response, control: AbortController, id: string) => {
        const reader = body!.getReader();
        await reader.read();
        const closed = settled(() => reader.closed);
        const waited = await each(
          () => reader.read(),
          () => stop(reader, control, id),
        );
        return [waited, await closed, await settled(() => reader.read()), control.abort()];
      };
      results.push(await closing(waiting));
    }
    return results;
  },
  async 'locks and used bodies'() {
    const response = await ask();
    const before = [response.bodyUsed, response.body!.locked, response.body === response.body];
    const reader = response.body!.getReader();
    const refused = await each(
      () => response.text(),
      () => response.clone(),
      () => response.body!.getReader(),
      () => response.body!.cancel(),
      () => response.body!.pipeThrough(passOn()),
    );
    return [before, refused, await readAll(() => reader.read()), response.bodyUsed];
  },
  async "a redirected response's fields"() {
    const response = await ask('/redirect');
    return Promise.all([response, response.clone(), response.clone().clone()].map(fieldsOf));
  },
  async 'a status that no script can give a response'() {
    const response = await ask('/odd-status');
    return [response.status, await drain(response.body!)];
  },
  async 'JSON that is cloned, cached or streamed'() {
    const [response, cache] = [await ask('/json'), await caches.open('probes')];
    await cache.put('/kept', response.clone());
    return [(await cache.match('/kept'))!.url, await drain(response.clone().body!), await response.json()];
  },
  'caching JSON unread': async () => (await caches.open('probes')).put('/kept', await ask('/json')),
  async "a polyfill in the place of the browser's streams"() {
    const native = ReadableStream;
    globalThis.ReadableStream = class {} as any;
    return (await ask().finally(() => (globalThis.ReadableStream = native))).text();
  },
  async 'releasing a reader in mid-read'() {
    const { body } = await ask();
    const reader = body!.getReader();
    const first = await reader.read();
    const second = reader.read().catch(() => ({ value: undefined }));
    reader.releaseLock();
    const rest = [(await second).value ?? [], await Array.fromAsync(body!)];
    return textOf([first.value!, ...rest.flat()]);
  },
  async 'a long stream that is read slowly'() {
    const reader = (await ask('/long')).body!.getReader();
    const text = await readAll(() => pause(5).then(() => reader.read()));
    return [
      text.length,
      [...new Uint8Array(await crypto.subtle.digest('SHA-1', new TextEncoder().encode(text)))].join(),
    ];
  },
  async 'a Request object'() {
    const request = new Request('/echo', PROMPT);
    const echoed = await (await fetch(request)).text();
    return [echoed, request.bodyUsed, await settled(() => fetch(request))];
  },
  'streaming compilation': async () => String(await WebAssembly.compileStreaming(fetch('/wasm'))),
  async 'compiling a module whose body was looked at'() {
    const response = await ask('/wasm');
    return [response.body!.locked, String(await WebAssembly.compileStreaming(response))];
  },
  'cancelling a body': () => closing(({ body }) => body!.cancel()),
  'cancelling a reader': () =>
    closing(async ({ body }) => {
      const reader = body!.getReader();
      await reader.read();
      return [await reader.cancel('why'), await reader.read()];
    }),
  'leaving an iteration': () =>
    closing(async ({ body }) => {
      for await (const _ of body!) break;
    }),
  'cancelling both halves of a tee': () => closing(({ body }) => Promise.all(body!.tee().map((half) => half.cancel()))),
  'cancelling after a transform': () => closing(({ body }) => body!.pipeThrough(passOn()).cancel()),
  'cancelling after a text decoder': () => closing(({ body }) => body!.pipeThrough(new TextDecoderStream()).cancel()),
  'cancelling a rebuilt response': () => closing(({ body }) => new Response(body).body!.cancel()),
  'cancelling a response and its clone': () =>
    closing((response) => Promise.all([response.clone(), response].map(({ body }) => body!.cancel()))),
  'cancelling while behind': () => closing(({ body }) => pause(100).then(() => body!.cancel())),
  ...Object.fromEntries(
    (['text', 'json', 'blob', 'arrayBuffer'] as const).map((name) => [
      `aborting ${name}`,
      () =>
        Promise.all(
          [undefined, new RangeError('enough')].map((reason) =>
            closing((response, control) => {
              setTimeout(() => control.abort(reason), 50);
              return response[name]().catch((error) => [error.name, error === reason]);
            }),
          ),
        ),
    ]),
  ),
  async 'aborting after all has arrived'() {
    const read = async (how: (response: Response) => Promise<unknown>) => {
      const control = new AbortController();
      const response = await ask('/whole', { signal: control.signal });
      await pause(200);
      control.abort();
      return how(response).catch(({ name }) => name);
    };
    return Promise.all([read(({ body }) => drain(body!)), read((response) => response.text())]);
  },
  'a time limit': async () =>
    (await ask('/held?limit', { signal: AbortSignal.timeout(1500) })).text().catch(({ name }) => name),
  'a connection that breaks while the page is behind': () =>
    closing(async ({ body }, _, id) => {
      await fetch(`/break?${id}`);
      await pause(300);
      const reader = body!.getReader();
      return each(
        async () => (await reader.read()).done,
        () => reader.read(),
      );
    }),
  'a connection that breaks during a whole read': () =>
    closing(
      async (response, _, id) =>
        (await Promise.all([response.text().catch(({ name }) => name), fetch(`/break?${id}`)]))[0],
    ),
  "a connection that breaks during a rebuilt response's whole read": () =>
    closing(
      async ({ body }, _, id) =>
        (await Promise.all([new Response(body).text().catch(({ name }) => name), fetch(`/break?${id}`)]))[0],
    ),
  "a reader's closing": () =>
    closing(async ({ body }, control) => {
      const reader = body!.getReader();
      await reader.read();
      setTimeout(() => control.abort(), 20);
      await reader.closed;
    }),
  'aborting a read': () =>
    closing(async ({ body }, control) => {
      const reading = drain(body!);
      control.abort(new RangeError('enough'));
      await reading;
    }),
  'aborting a pipe': () =>
    closing(({ body }) => body!.pipeTo(new WritableStream({ write() {} }), { signal: AbortSignal.abort() })),
  'a transform that throws': () =>
    closing(({ body }) => drain(body!.pipeThrough(new TransformStream({ transform: () => Promise.reject('no') })))),
  'a connection that breaks': () =>
    closing(
      async ({ body }, _, id) =>
        (
          await each(
            () => drain(body!),
            () => fetch(`/break?${id}`),
          )
        )[0],
    ),
  "a body that is read through another's response": () =>
    ask().then(async (response) => [await new Response(response.body).text(), response.bodyUsed]),
  'aborting while a body is cached': () =>
    closing(async (response, control) => {
      const putting = (await caches.open('probes')).put('/kept', response);
      setTimeout(() => control.abort(), 50);
      return putting.catch(({ name }) => name);
    }),
  'requests that are refused': () =>
    each(
      () => ask('/refuse'),
      () => ask('/whole', { signal: AbortSignal.abort() }),
      () => ask('/whole', { method: 'GET' }),
      () => ask('http://['),
      () => (fetch as any)(),
      () => fetch.call({}, '/whole'),
      () => (fetch as any)('/json', null).then(({ status }: Response) => status),
    ),
  async 'rejections that nobody handles'() {
    const unhandled = () => new Promise((resolve) => addEventListener('unhandledrejection', resolve, { once: true }));
    void ask('/refuse');
    await unhandled();
    await closing(async ({ body }, control) => {
      const reader = body!.getReader();
      await reader.read();
      void reader.read();
      control.abort();
      await unhandled();
    });
  },
};
