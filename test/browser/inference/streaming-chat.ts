import type { ServerResponse } from 'node:http';
import { WebSocketServer, type WebSocket } from 'ws';
import { MARKER } from '../../harnesses/rig/scripts.ts';
import { serve } from '../../support/server.ts';

/**
 * It draws only the answer. `?frames` draws in animation frames, `?socket` uses a WebSocket for a streamed response, and
 * `?bare` has no stop button.
 */
const PAGE = `<!doctype html><html lang="en"><title>Chat</title><body style="font: 15px system-ui; margin: 0; display: flex">
<nav style="width: 200px"><button aria-haspopup="menu">Claude vs GPT notes</button></nav>
<main style="flex: 1"><div id="log" style="height: 400px"></div>
<p><span id="chip" style="cursor: pointer">Plan a trip</span> <button id="again" title="Regenerate">↻</button></p>
<form><textarea style="width: 95%"></textarea>
<p style="text-align: right; width: 95%; margin: 0"><button type="button" id="which">acme-large-2</button>
<button id="send">Send</button><button id="halt" type="button" hidden>Stop</button></p></form></main><script>
const query = new URLSearchParams(location.search);
const [field, form] = [document.querySelector('textarea'), document.querySelector('form')];
const draw = (change) => (query.has('frames') ? requestAnimationFrame(change) : change());
const work = (isAtWork) => query.has('bare') || ([halt.hidden, send.hidden] = [!isAtWork, isAtWork]);
const socket = query.has('socket') && new WebSocket(location.origin.replace('http', 'ws'));
let answer;

function take(line) {
  const { kind, piece } = JSON.parse(line);
  if (kind === 'answer.piece') draw(() => (answer.textContent += piece));
  if (kind === 'over') draw(() => work(false));
}
async function ask(text) {
  if (text) log.appendChild(document.createElement('p')).textContent = text;
  answer = log.appendChild(document.createElement('p'));
  work(true);
  if (socket) return socket.send(text);
  const { body } = await fetch('/talk', { method: 'POST', body: text });
  void fetch('/saved');
  for await (const lines of body.pipeThrough(new TextDecoderStream())) lines.trim().split('\\n').forEach(take);
}
if (socket) socket.onmessage = ({ data }) => take(data);
form.onsubmit = (event) => (event.preventDefault(), ask(field.value), (field.value = ''));
field.onkeydown = (event) => event.key !== 'Enter' || (form.requestSubmit(), false);
chip.onclick = () => ask(chip.textContent);
again.onclick = () => (answer.remove(), ask(''));
</script>`;

/** A chat with a format of its own, which no decoder knows. Its server sends what a test tells it to. */
export async function startStreamingChat() {
  let to: ServerResponse | WebSocket | undefined;
  let writing: NodeJS.Timeout | undefined;
  const served = await serve({
    '/talk': (_, response) => {
      to = response.writeHead(200, { 'content-type': 'application/x-ndjson' });
      response.flushHeaders();
    },
    '/saved': '{}',
    '*': PAGE,
  });
  const sockets = new WebSocketServer({ server: served.server });
  sockets.on('connection', (socket) => socket.on('message', () => (to = socket)));
  const write = (frame: object) =>
    'send' in to! ? to.send(JSON.stringify(frame)) : to!.write(`${JSON.stringify(frame)}\n`);
  function send(frame: object) {
    clearInterval(writing);
    write(frame);
  }

  return {
    origin: served.origin,
    isAsked: () => to !== undefined,
    send,
    /** Sends pieces of one kind until the next order. */
    stream(kind: 'thinking.piece' | 'answer.piece') {
      clearInterval(writing);
      writing = setInterval(() => write({ kind, piece: `Words ${MARKER}. ` }), 60);
    },
    /** Returns when it ended. */
    end() {
      send({ kind: 'over' });
      if ('end' in to!) to.end();
      to = undefined;
      return Date.now();
    },
    close() {
      clearInterval(writing);
      for (const client of sockets.clients) client.terminate();
      return served.close();
    },
  };
}
