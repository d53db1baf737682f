import type { RequestListener, ServerResponse } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createElement } from 'react';
import { renderToString } from 'react-dom/server';
import { WebSocketServer } from 'ws';
import { bundle } from '../../support/bundle.ts';
import { serve } from '../../support/server.ts';
import { UNIT, type Sequence } from './operations.ts';
import { App } from './react-app.ts';

const event = (chunk: object) => `data: ${JSON.stringify(chunk)}\n\n`;
const BEGINNING = event({ type: 'start' }) + event({ type: 'tool-input-available', toolCallId: 'a', toolName: 'bash' });
const ENDING = event({ type: 'tool-output-available', toolCallId: 'a', output: '推理🙂' }) + event({ type: 'finish' });
/** 39 MB, which is more than the tap may hold for one stream. */
const FLOOD = Buffer.from(BEGINNING + event({ type: 'text-delta', delta: 'x'.repeat(65_000) }).repeat(600));
const STREAM = { 'content-type': 'text/event-stream', 'x-content-type-options': 'nosniff' };
/** Firefox asks for a favicon when it likes, and reports a refusal to the page. No other image is allowed. */
const strictPolicy = (host?: string) =>
  `default-src 'none'; script-src 'self'; connect-src 'self'; img-src ${host}/favicon.ico; ` +
  "require-trusted-types-for 'script'; trusted-types 'none'";
const PAGE =
  '<!doctype html><title>Probes</title><button aria-haspopup="listbox">gpt-5</button><script src="/probes.js"></script>';

/** A body's first piece, its later ones and its last. */
const PIECES: Record<Sequence['kind'], [string, (count: number) => string, string]> = {
  agent: [BEGINNING, (count) => event({ type: 'text-delta', delta: `${count}` }), event({ type: 'finish' })],
  events: [event({ price: 0 }), (price) => event({ price }), event({ price: null })],
  json: ['[0', (count) => `,${count}`, ']'],
};

/** Responses that do nothing but what the page's next list of moves says. */
function puppets(): Record<string, RequestListener> {
  const all = new Map<string, (move: unknown) => object>();
  return {
    '/puppet'({ url }, response) {
      const query = new URLSearchParams(url!.split('?')[1]);
      const kind = query.get('kind') as Sequence['kind'];
      const [first, later, last] = PIECES[kind];
      let [count, tail, isOver] = [0, '', false];
      function write(piece: string) {
        const padded = piece.padStart(Math.ceil(piece.length / UNIT) * UNIT, '\n');
        tail = padded.slice(-UNIT);
        response.write(padded);
        // Node would hold it until the next tick, which is after the page has been told of it.
        response.uncork();
      }
      const type = kind === 'json' && { 'content-type': 'application/json' };
      response.writeHead(200, { ...STREAM, ...type, 'access-control-allow-origin': '*' });
      write(first);
      all.set(query.get('id')!, (move) => {
        const isClosed = !isOver && response.destroyed;
        if (isOver || isClosed) return { tail, isClosed };
        if (move === 'send') write(later(++count));
        if (move === 'end') {
          write(last);
          response.end();
        }
        if (move === 'break') response.destroy();
        isOver = move === 'end' || move === 'break';
        return { tail, isClosed };
      });
    },
    async '/moves'(request, response) {
      const moves = (await json(request)) as [id: string, move: unknown][];
      response.end(JSON.stringify(moves.map(([id, move]) => all.get(id)!(move))));
    },
  };
}

/** An agent's server, with every way that a response can go, and a way for a page to ask what the server saw. */
export async function startServer() {
  const streams = new Map<string, { response: ServerResponse; closed: Promise<unknown> }>();
  const named = (url = '') => streams.get(url.split('?')[1]!)!;
  function hold(url: string, response: ServerResponse) {
    streams.set(url.split('?')[1]!, { response, closed: new Promise((resolve) => response.on('close', resolve)) });
    response.writeHead(200, STREAM).write(BEGINNING);
  }

  const served = await serve({
    ...puppets(),
    '/': PAGE,
    '/elsewhere': '<p>Elsewhere',
    '/strict': ({ headers }, response) =>
      response
        .writeHead(200, { 'content-type': 'text/html', 'content-security-policy': strictPolicy(headers.host) })
        .end(PAGE),
    '/probes.js': await bundle(`import './test/browser/invisible/probes';`),
    '/react': `<!doctype html>${renderToString(createElement(App))}`,
    '/react.js': await bundle(
      `import { hydrate } from './test/browser/invisible/react-app'; globalThis.hydrate = hydrate;`,
      undefined,
      undefined,
      'development',
    ),
    async '/whole'(_, response) {
      response.writeHead(200, STREAM).write(BEGINNING);
      await sleep(20);
      response.end(ENDING);
    },
    async '/long'(_, response) {
      response.writeHead(200, STREAM).write(BEGINNING);
      for (let count = 0; count < 2000; count++) {
        response.write(event({ type: 'text-delta', delta: `${count} 推理`.repeat(count % 90) }));
        if (count % 10 === 0) await sleep(1);
      }
      response.end(ENDING);
    },
    '/odd-status': (_, response) => response.writeHead(999, STREAM).end(BEGINNING),
    '/worker.js': 'onmessage = async ({ data }) => postMessage(await new Response(data).text());',
    '/held': ({ url }, response) => hold(url!, response),
    '/flood': (_, response) => response.writeHead(200, STREAM).end(FLOOD),
    async '/closed'({ url }, response) {
      const stream = named(url);
      // Firefox notices that a body was cancelled only when more of it arrives.
      const nudging = setInterval(() => stream.response.write(':\n'), 50);
      await stream.closed;
      clearInterval(nudging);
      response.end('closed');
    },
    '/break': ({ url }, response) => (named(url).response.destroy(), response.end()),
    '/refuse': (request) => request.destroy(),
    '/redirect': (_, response) => response.writeHead(307, { location: '/whole' }).end(),
    '/json': (_, response) => response.writeHead(200, { 'content-type': 'application/json' }).end('{"a":[1]}'),
    '/not-json': (_, response) => response.writeHead(200, { 'content-type': 'application/json' }).end('{"a":'),
    '/echo': async (request, response) => response.end(await text(request)),
    '/header': ({ headers }, response) => response.end(headers['x-once'] ?? 'missing'),
    '/wasm': (_, response) =>
      response.writeHead(200, { 'content-type': 'application/wasm' }).end(Buffer.from([0, 97, 115, 109, 1, 0, 0, 0])),
    '/favicon.ico': (_, response) => response.writeHead(204).end(),
  });
  const sockets = new WebSocketServer({ server: served.server });
  sockets.on('connection', (socket) => socket.on('message', (data, binary) => socket.send(data, { binary })));
  return { ...served, close: () => (sockets.clients.forEach((socket) => socket.terminate()), served.close()) };
}
