// llama-server is the model as well as the harness. It serves its page and runs its tools here, while completions go
// to the scripted model.
import { spawn } from 'node:child_process';
import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { pipeline } from 'node:stream';
import { blankModel } from './blank-model.mjs';

const { PORT, MODEL_URL } = process.env;
const socketPath = 'llama.sock';

writeFileSync('scripted.gguf', blankModel());
rmSync(socketPath, { force: true });
const flags = `--offline --threads 1 --model scripted.gguf --alias scripted --tools exec_shell_command`;
spawn('llama-server', [...flags.split(' '), '--host', socketPath], { stdio: 'inherit' }).on('exit', process.exit);

/** The server takes up to a tenth of a second longer over a command than the command does. */
function logExecution(request, response) {
  const start = Date.now();
  let body = '';
  request.on('data', (text) => (body += text));
  response.on('finish', () => appendFileSync('executions.log', `${start} ${Date.now()} ${body}\n`));
}

http
  .createServer((request, response) => {
    const { url: path, method, headers } = request;
    const forward =
      MODEL_URL && path === '/v1/chat/completions'
        ? http.request(new URL(path, MODEL_URL), { method, headers })
        : http.request({ socketPath, path, method, headers });
    forward.on('response', (reply) => pipeline(reply, response.writeHead(reply.statusCode, reply.headers), () => {}));
    forward.on('error', () => response.destroy());
    response.on('close', () => forward.destroy());
    request.pipe(forward);
    if (method === 'POST' && path === '/tools') logExecution(request, response);
  })
  .listen(PORT, '127.0.0.1');
