import { ask, closing, drain, each, pause, PROMPT, settled, textOf } from './probe-kit.ts';

async function readAll(read: () => Promise<ReadableStreamReadResult<any>>) {
  const chunks = [];
  for (let next = await read(); !next.done; next = await read()) chunks.push(next.value);
  return textOf(chunks);
}

const passOn = () => new TransformStream({ transform: (chunk, stream) => stream.enqueue(chunk) });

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
    const { url, type, redirected, status } = await ask('/redirect');
    return [url, type, redirected, status];
  },
  async 'a Request object'() {
    const request = new Request('/echo', PROMPT);
    const echoed = await (await fetch(request)).text();
    return [echoed, request.bodyUsed, await settled(() => fetch(request))];
  },
  'streaming compilation': async () => String(await WebAssembly.compileStreaming(fetch('/wasm'))),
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
  async 'back-pressure'() {
    const id = crypto.randomUUID();
    const reader = (await ask(`/flood?${id}`)).body!.pipeThrough(passOn()).getReader();
    await reader.read();
    await pause(1000);
    const written = Number(await (await fetch(`/written?${id}`)).text());
    await reader.cancel();
    // Firefox buffers a response without limit.
    return navigator.userAgent.includes('Firefox') || (written < 1500 ? 'held back' : 'read on');
  },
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
