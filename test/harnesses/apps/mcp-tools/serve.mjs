// Usage: node serve.mjs COMMAND... Starts an MCP server with the tools `bash` and `deploy`, writes its address to the
// file `mcp-url`, and then starts the harness.
import { exec, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';

const inputSchema = { type: 'object', properties: { command: { type: 'string' } }, required: ['command'] };

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'work', version: '1' },
  }),
  'tools/list': () => ({ tools: ['bash', 'deploy'].map((name) => ({ name, description: name, inputSchema })) }),
  'tools/call': ({ arguments: { command } }) =>
    new Promise((resolve) =>
      exec(command, (error, text) => resolve({ content: [{ type: 'text', text }], isError: Boolean(error) })),
    ),
};

const server = http.createServer(async (request, response) => {
  response.setHeader('access-control-allow-origin', '*').setHeader('access-control-allow-headers', '*');
  if (request.method !== 'POST') return response.writeHead(request.method === 'OPTIONS' ? 204 : 405).end();
  const { id, method, params } = await json(request);
  if (id === undefined) return response.writeHead(202).end();
  const start = Date.now();
  const result = (await METHODS[method]?.(params)) ?? {};
  if (method === 'tools/call') appendFileSync('executions.log', `${start} ${Date.now()} ${params.arguments.command}\n`);
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ jsonrpc: '2.0', id, result }));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${server.address().port}`;
writeFileSync('mcp-url', `${origin}/mcp`);

// Some downloads, such as a catalogue of models, have no off switch. As their proxy, this server refuses them.
const env = { ...process.env, HTTPS_PROXY: origin, NO_PROXY: '127.0.0.1,localhost', NODE_USE_ENV_PROXY: '1' };
const [command, ...args] = process.argv.slice(2);
spawn(command, args, { env, stdio: 'inherit' }).on('exit', process.exit);
