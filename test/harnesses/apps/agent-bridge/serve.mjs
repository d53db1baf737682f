// A small web UI for a coding agent: serve.mjs AGENT ENVELOPE PORT. It passes the agent's messages on in an envelope.
import { spawn } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import http from 'node:http';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { json } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';

const [agent, envelope, port] = process.argv.slice(2);
const installed = `${process.env.INSTALLED}/node_modules/@anthropic-ai/claude-agent-sdk`;

function program(command, args, tell) {
  const { stdin, stdout } = spawn(command, args.split(' '), { stdio: ['pipe', 'pipe', 'inherit'] });
  createInterface(stdout).on('line', (line) => tell(JSON.parse(line)));
  return (message) => stdin.write(`${JSON.stringify(message)}\n`);
}

/** Each starts an agent that calls `tell` with its messages, and returns a function that takes the page's. */
const AGENTS = {
  codex: (tell) => program('codex', 'app-server', tell),

  'stream-json': (tell) =>
    program(
      globSync(`${installed}-*/claude`)[0],
      '--print --verbose --input-format stream-json --output-format stream-json --include-partial-messages --permission-prompt-tool stdio --permission-mode default',
      tell,
    ),

  /** As most apps use the SDK: whole messages only, and approvals in an event of the app's own. */
  async sdk(tell) {
    const { query } = await import(`${installed}/sdk.mjs`);
    const [prompt, asks] = [new PassThrough({ objectMode: true }), new Map()];
    function canUseTool(toolName, input) {
      const id = crypto.randomUUID();
      tell({ type: 'permission_request', data: { id, toolName, input } });
      return new Promise((resolve) => asks.set(id, resolve));
    }
    const session = query({ prompt, options: { canUseTool, permissionMode: 'default' } });
    void (async () => {
      for await (const message of session) tell(message);
    })();
    return ({ type, id, text, ...decision }) => {
      if (type === 'say') prompt.write({ type: 'user', message: { role: 'user', content: text } });
      else if (type === 'halt') void session.interrupt();
      else asks.get(id)(decision);
    };
  },
};

/** An agent for each chat, which outlives its pages. */
const chats = new Map();
function chatOf({ url }) {
  const id = new URL(url, 'http://localhost').searchParams.get('chat');
  if (chats.has(id)) return chats.get(id);
  const pages = new Set();
  const started = AGENTS[agent]((message) => pages.forEach((page) => page(message)));
  return chats.set(id, { id, pages, write: async (message) => (await started)(message) }).get(id);
}

const page = readFileSync(`${import.meta.dirname}/page.html`, 'utf8').replace('AGENT', agent);
const server = http.createServer(async (request, response) => {
  if (!request.url.startsWith('/api'))
    return response.writeHead(200, { 'content-type': 'text/html' }).end(page.replace('ENVELOPE', envelope));
  const { id, pages, write } = chatOf(request);
  if (request.method === 'POST') {
    await write((await json(request)).body);
    return response.writeHead(204).end();
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  pages.add((event) => response.write(`data: ${JSON.stringify({ kind: 'agent', chat: id, body: [{ event }] })}\n\n`));
});

new WebSocketServer({ server }).on('connection', (socket, request) => {
  const { pages, write } = chatOf(request);
  const isQuoted = envelope === 'quoted';
  const wrap = (line) => (isQuoted ? `42${JSON.stringify(['stdout', { data: `${line}\n` }])}` : line);
  pages.add((message) => socket.send(wrap(JSON.stringify(message))));
  socket.on('message', (text) => write(JSON.parse(isQuoted ? JSON.parse(`${text}`.slice(2))[1].data : text)));
});
server.listen(port, '127.0.0.1');
