// A page that runs a real client library, its server, and a model and tools that a test plays step by step.
import { EventEmitter, on } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import http from 'node:http';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { MARKER } from '../../harnesses/rig/scripts.ts';
import { bundle } from '../bundle.ts';
import { serve } from '../server.ts';
import { traceOf, TRACES } from '../traces.ts';

/** One thing that the model does. Its reply is complete when the beats end. */
export type Beat =
  | { type: 'reason' | 'write' | 'fail'; text: string }
  | { type: 'call'; id: string; name: string; input: { query: string } }
  | { type: 'refuse'; status: number };

export interface Cast {
  model(): AsyncIterable<Beat>;
  tool(name: string): Promise<string>;
}

export interface Library {
  name: string;
  protocol: string;
  /**
   * The page's source. It exports `ask(prompt, options)`, which runs one turn and gives the answer's text, and may use
   * `signal` among the options and the globals `runTool(name)` and `TOOLS`.
   */
  page: string;
  /** Where the page's imports are installed, if not in the project. */
  folder?(): Promise<string>;
  start(cast: Cast): Promise<{ origin: string; close(): unknown }>;
}

export const MODEL = 'scripted-1';
export const TOOLS = ['search', 'weather', 'deploy'];
export const TOKENS = { input: 120, output: 30 };

const PRELUDE = `const TOOLS = ${JSON.stringify(TOOLS)};
const runTool = async (name) => {
  const response = await fetch('/tool?' + name);
  if (!response.ok) throw new Error(await response.text());
  return response.text();
};`;

export type Stage = Awaited<ReturnType<typeof startStage>>;

export async function startStage(library: Library) {
  const cues = new EventEmitter();
  let steps = on(cues, 'step');
  const running = new Map<string, PromiseWithResolvers<string>>();
  let calls = 0;
  const cast: Cast = {
    model() {
      const beats = new PassThrough({ objectMode: true });
      cues.emit('step', beats);
      return beats;
    },
    tool: (name) => running.set(name, Promise.withResolvers()).get(name)!.promise,
  };

  const folder = await library.folder?.();
  const backend = await library.start(cast);
  const recording = record(backend.origin);
  const script = `${PRELUDE}\n${await bundle(library.page, 'app', folder)}`;
  const front = await serve({
    '/': '<script src="/page.js"></script>',
    '/page.js': script,
    '/favicon.ico': '',
    '/tool': (request, response) =>
      cast.tool(request.url!.split('?')[1]!).then(
        (result) => response.end(result),
        (error) => response.writeHead(500).end(error.message),
      ),
    '*': recording.forward,
  });

  return {
    origin: front.origin,
    script,
    recording,
    /** Forgets what an earlier test left. */
    reset() {
      void steps.return?.();
      steps = on(cues, 'step');
      running.clear();
      recording.restart();
    },
    /** Waits for the next request to reach the model. */
    async nextStep() {
      const [beats] = (await steps.next()).value as [PassThrough];
      const play = (beat: Beat) => void beats.write(beat);
      return {
        reason: (words = `Thinking ${MARKER}. `) => play({ type: 'reason', text: words }),
        write: (words = `Saying ${MARKER}. `) => play({ type: 'write', text: words }),
        call: (name: string) => play({ type: 'call', id: `call_${++calls}`, name, input: { query: MARKER } }),
        end: () => void beats.end(),
        fail: () => void beats.end({ type: 'fail', text: `Broken ${MARKER}` }),
        refuse: (status: number) => void beats.end({ type: 'refuse', status }),
      };
    },
    isRunning: (tool: string) => running.has(tool),
    finishTool(tool: string, isFailed = false) {
      if (isFailed) running.get(tool)!.reject(new Error(`Failed ${MARKER}`));
      else running.get(tool)!.resolve(`Found ${MARKER}`);
      running.delete(tool);
    },
    close: () => Promise.all([front.close(), backend.close()]),
  };
}

/** Passes requests on to `origin`, and keeps them as a trace. */
function record(origin: string) {
  let lines: object[] = [];
  let [startedAt, connections] = [Date.now(), 0];
  const pick = (headers: object) =>
    Object.fromEntries(
      Object.entries(headers).filter((header) =>
        /^(anthropic-version|x-vercel|x-stainless-retry|user-agent ollama)/.test(header.join(' ')),
      ),
    );

  return {
    async forward(request: http.IncomingMessage, response: http.ServerResponse) {
      const { url, method, headers } = request;
      const [conn, own] = [++connections, lines];
      const log = (event: string, fields = {}) => own.push({ t: Date.now() - startedAt, event, conn, ...fields });
      log('open', { via: 'fetch', url, method, headers: pick(headers) });
      const body = await text(request);
      if (body) log('send', { text: body });
      const onward = http.request(origin + url, { method, headers }, (answer) => {
        log('head', { status: answer.statusCode, type: answer.headers['content-type'], headers: pick(answer.headers) });
        response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
        answer.setEncoding('utf8').on('data', (data) => log('data', { text: data }));
        answer.on('error', () => response.destroy()).pipe(response);
      });
      onward.on('error', () => response.destroy()).end(body);
      response.on('close', () => {
        if (response.writableFinished) log('close');
        else log('error', { name: 'AbortError' });
        onward.destroy();
      });
    },
    restart: () => void ([lines, startedAt, connections] = [[], Date.now(), 0]),
    trace: () => traceOf(lines, startedAt),
    /** With `RECORD=1`, writes test/traces/`name`.jsonl. */
    async save(name: string) {
      if (!process.env.RECORD) return;
      const file = path.join(TRACES, `${name}.jsonl`);
      await mkdir(path.dirname(file), { recursive: true });
      await writeFile(file, [{ startedAt }, ...lines].map((line) => `${JSON.stringify(line)}\n`).join(''));
    },
  };
}
