import type { ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createElement } from 'react';
import { renderToString } from 'react-dom/server';
import { WebSocketServer } from 'ws';
import { bundle } from '../../support/bundle.ts';
import { serve } from '../../support/server.ts';
import { FLOOD_PIECES } from './probe-kit.ts';
import { App } from './react-app.ts';

const event = (chunk: object) => `data: ${JSON.stringify(chunk)}\n\n`;
const BEGINNING = event({ type: 'start' }) + event({ type: 'tool-input-available', toolCallId: 'a', toolName: 'bash' });
const ENDING = event({ type: 'tool-output-available', toolCallId: 'a', output: '推理🙂' }) + event({ type: 'finish' });
const STREAM = { 'content-type': 'text/event-stream', 'x-content-type-options': 'nosniff' };
/** Firefox asks for a favicon when it likes, and reports a refusal to the page. No other image is allowed. */
const strictPolicy = (host?: string) =>
  `default-src 'none'; script-src 'self'; connect-src 'self'; img-src ${host}/favicon.ico; ` +
  "require-trusted-types-for 'script'; trusted-types 'none'";
const PAGE =
  '<!doctype html><title>Probes</title><button aria-haspopup="listbox">gpt-5</button><script src="/probes.js"></script>';

/** An agent's server, with every way that a response can go, and a way for a page to ask what the server saw. */
export async function startServer() {
  const streams = new Map<string, { response: ServerResponse; closed: Promise<unknown>; written: number }>();
  const named = (url = '') => streams.get(url.split('?')[1]!)!;
  function hold(url: string, response: ServerResponse) {
    const stream = { response, closed: new Promise((resolve) => response.on('close', resolve)), written: 0 };
    streams.set(url.split('?')[1]!, stream);
    response.writeHead(200, STREAM).write(BEGINNING);
    return stream;
  }

  const served = await serve({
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
    '/held': ({ url }, response) => void hold(url!, response),
    '/flood'({ url }, response) {
      const stream = hold(url!, response);
      const piece = event({ type: 'text-delta', delta: 'x'.repeat(65_000) });
      const pump = () => {
        while (stream.written++ < FLOOD_PIECES && response.write(piece));
      };
      response.on('drain', pump);
      pump();
    },
    async '/closed'({ url }, response) {
      const stream = named(url);
      // Firefox notices that a body was cancelled only when more of it arrives.
      const nudging = setInterval(() => stream.response.write(':\n'), 50);
      await stream.closed;
      clearInterval(nudging);
      response.end('closed');
    },
    '/written': ({ url }, response) => response.end(String(named(url).written)),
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
