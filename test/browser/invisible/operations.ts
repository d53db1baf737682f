// Page code. It plays drawn sequences of operations, each on a response of its own, and notes what comes of every one.
import { pause, PROMPT } from './probe-kit.ts';

/** What a sequence has got hold of. An operation takes one, counting back from the latest. */
interface Held {
  control: AbortController;
  responses: Response[];
  streams: ReadableStream[];
  readers: (ReadableStreamDefaultReader | ReadableStreamBYOBReader)[];
  /** How the bytes that the server has sent so far end. */
  tail: string;
  note(name: string, action: () => unknown): void;
}

/** Every piece of a body is a multiple of this long, so a BYOB read gives the same bytes however they were chunked. */
export const UNIT = 8;

const pick = <T>(list: T[], back: number) => list.at(-1 - (back % list.length))!;
const text = (bytes?: ArrayBuffer | ArrayBufferView) => new TextDecoder().decode(bytes);

function body({ responses, streams }: Held, back: number) {
  const stream = pick(responses, back).body!;
  if (!streams.includes(stream)) streams.push(stream);
  return streams.indexOf(stream);
}

const streamOf = (held: Held, back: number) => (held.streams.length || body(held, 0), pick(held.streams, back));

function getReader(held: Held, back: number, mode?: 'byob') {
  const reader = streamOf(held, back).getReader({ mode });
  held.readers.push(reader);
  held.note('closed', () => reader.closed);
}

const readerOf = (held: Held, back: number) => (held.readers.length || getReader(held, 0), pick(held.readers, back));

/** Chunks may be cut anywhere, so this reads on until it has all that was sent. */
async function catchUp(held: Held, read: () => Promise<IteratorResult<any> | ReadableStreamReadResult<any>>) {
  let all = '';
  do {
    const { done, value } = await read();
    if (done) return `${all} done`;
    all += text(value);
  } while (!all.endsWith(held.tail));
  return all;
}

function readAnd(held: Held, back: number, stop: () => unknown) {
  const reading = readerOf(held, back).read(new Uint8Array(UNIT));
  held.note('stop', stop);
  return reading.then(({ done, value }) => [done, text(value).slice(0, UNIT)]);
}

export const OPERATIONS = {
  body,
  clone: ({ responses }, back) => void responses.push(pick(responses, back).clone()),
  rebuild: (held, back) => void held.responses.push(new Response(streamOf(held, back))),
  tee: (held, back) => void held.streams.push(...streamOf(held, back).tee()),
  reader: (held, back) => getReader(held, back),
  byobReader: (held, back) => getReader(held, back, 'byob'),
  release: (held, back) => readerOf(held, back).releaseLock(),
  cancel: (held, back) => streamOf(held, back).cancel('why'),
  cancelBody: ({ responses }, back) => pick(responses, back).body!.cancel(),
  cancelReader: (held, back) => readerOf(held, back).cancel('why'),
  abort: ({ control }, which) => control.abort([undefined, new TypeError('mine'), 'mine'][which]),
  forgeAbort: ({ control }) => control.signal.dispatchEvent(new Event('abort')),
  text: ({ responses }, back) => pick(responses, back).text(),
  json: ({ responses }, back) => pick(responses, back).json(),
  bytes: ({ responses }, back) => pick(responses, back).bytes().then(text),
  formData: ({ responses }, back) => pick(responses, back).formData(),
  // Firefox has no `textStream`.
  textStream: ({ responses }, back) => (pick(responses, back) as any).textStream?.().cancel(),
  blob: async ({ responses }, back) => (await pick(responses, back).blob()).text(),
} satisfies Record<string, (held: Held, back: number) => unknown>;

/** These take chunks one by one. Nothing else is done in the same task, as its effect would depend on their sizes. */
export const READINGS = {
  read(held, back) {
    const reader = readerOf(held, back);
    if (reader instanceof ReadableStreamDefaultReader) return catchUp(held, () => reader.read());
    return reader.read(new Uint8Array(UNIT)).then(({ done, value }) => [done, text(value)]);
  },
  readAndAbort: (held, back) => readAnd(held, back, () => held.control.abort()),
  readAndCancel: (held, back) => readAnd(held, back, () => readerOf(held, back).cancel()),
  async leaveLoop({ responses }, back) {
    for await (const chunk of pick(responses, back).body!) {
      // Leaving at once would race with news of a broken connection.
      await pause(5);
      return text(chunk).slice(0, UNIT);
    }
    return 'empty';
  },
  pipeThrough(held, back) {
    const takesAll = new TransformStream({}, {}, { highWaterMark: Infinity });
    held.streams.push(streamOf(held, back).pipeThrough(takesAll));
  },
  async pipeTo(held, back) {
    let all = '';
    await streamOf(held, back).pipeTo(new WritableStream({ write: (chunk) => void (all += text(chunk)) }));
    return all;
  },
} satisfies Record<string, (held: Held, back: number) => unknown>;

export type Operation = [name: keyof typeof OPERATIONS | keyof typeof READINGS, back: number];
export type Move = 'send' | 'end' | 'break';

export interface Sequence {
  kind: 'agent' | 'events' | 'json';
  /** A step is the server's move, or what the page does in one task. */
  steps: (Move | Operation[])[];
}

/** Plays the sequences side by side, with a pause after each step, and gives each one's notes. */
export async function play(sequences: Sequence[], pauseMs: number): Promise<string[][]> {
  let step = 0;
  const players = await Promise.all(
    sequences.map(async ({ kind, steps }, index) => {
      const [id, control] = [crypto.randomUUID(), new AbortController()];
      // A browser opens only six connections to a host.
      const url = `//s${index}.localhost:${location.port}/puppet?id=${id}&kind=${kind}`;
      const response = await fetch(url, { ...PROMPT, ...(kind === 'events' && { body: '' }), signal: control.signal });
      const notes: string[] = [];
      function note(name: string, action: () => unknown) {
        const at = notes.push(`${step} ${name}: pending`) - 1;
        const settle = (how: string) => (result: unknown) => {
          const isReason = control.signal.aborted && result === control.signal.reason;
          const shown = isReason ? 'the reason' : result instanceof Error ? result : JSON.stringify(result);
          notes[at] = notes[at]!.replace(/pending$/, () => `${how} in ${step}: ${shown}`);
        };
        try {
          Promise.resolve(action()).then(settle('gave'), settle('rejected'));
        } catch (error) {
          settle('threw')(error);
        }
      }
      const held: Held = { control, responses: [response], streams: [], readers: [], tail: '', note };
      return { id, steps, held, notes };
    }),
  );

  async function move(moveOf: (steps: Sequence['steps']) => unknown) {
    const moves = players.map(({ id, steps }) => [id, moveOf(steps)]);
    // It is synchronous, so that every tail is known before the bytes are read.
    const request = new XMLHttpRequest();
    request.open('PUT', '/moves', false);
    request.send(JSON.stringify(moves));
    const states: { tail: string; isClosed: boolean }[] = JSON.parse(request.responseText);
    players.forEach(({ held }, index) => (held.tail = states[index]!.tail));
    // Several short pauses, so that a busy page gets through the tasks that earlier ones have queued.
    for (let count = 0; count < 4; count++) await pause(pauseMs / 4);
    step++;
    return states;
  }

  const length = Math.max(...sequences.map(({ steps }) => steps.length));
  await move(() => undefined);
  for (let index = 0; index < length; index++) {
    for (const { steps, held } of players) {
      const operations = steps[index];
      if (!Array.isArray(operations)) continue;
      for (const [name, back] of operations) held.note(name, () => ({ ...OPERATIONS, ...READINGS })[name](held, back));
      held.note('used and locked', () => [
        held.responses.map(({ bodyUsed }) => bodyUsed),
        held.streams.map(({ locked }) => locked),
      ]);
    }
    await move((steps) => steps[index]);
  }
  // Firefox notices that a body was cancelled only when more of it arrives.
  await move(() => 'send');
  const states = await move(() => 'end');
  return players.map(({ notes }, index) => [...notes, `closed early: ${states[index]!.isClosed}`]);
}
