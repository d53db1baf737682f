import { WebSocketServer, type WebSocket } from 'ws';
import { MARKER } from '../../harnesses/rig/scripts.ts';
import { serve } from '../../support/server.ts';

const WORKER = `const socket = new WebSocket(location.origin.replace('http', 'ws'));
const opened = new Promise((resolve) => (socket.onopen = resolve));
socket.onmessage = ({ data }) => postMessage(JSON.parse(data));
onmessage = ({ data }) => opened.then(() => socket.send(data));`;

const CHAT = `<div id="log"></div><form><textarea aria-label="Message"></textarea>
<button id="send">Send</button> <button id="halt" type="button" hidden>Stop</button></form>`;

/**
 * `?sign=` says how the page shows that it is at work: `stop`, `busy` or `none`. `?shadow` puts it in a shadow root, and
 * `?echo` answers Enter by clicking the send button.
 */
const PAGE = `<!doctype html><html lang="en"><title>Chat</title><body style="font: 15px system-ui"><main></main><script>
const query = new URLSearchParams(location.search);
const main = document.querySelector('main');
const root = query.has('shadow') ? main.attachShadow({ mode: 'open' }) : main;
root.innerHTML = ${JSON.stringify(CHAT)};
const [log, field, form, halt] = ['#log', 'textarea', 'form', '#halt'].map((css) => root.querySelector(css));
const worker = new Worker('/worker.js');
let bubble, reply, part;

function work(isAtWork) {
  if (query.get('sign') === 'stop') halt.hidden = !isAtWork;
  if (query.get('sign') === 'busy') bubble.ariaBusy = isAtWork;
}
form.onsubmit = (event) => {
  event.preventDefault();
  log.appendChild(document.createElement('p')).textContent = field.value;
  reply = bubble = log.appendChild(document.createElement('div'));
  if (query.get('sign') === 'busy') bubble.className = 'assistant';
  if (query.has('shadow')) reply = bubble.attachShadow({ mode: 'open' });
  worker.postMessage(field.value);
  field.value = '';
  work(true);
};
field.onkeydown = (event) => event.key !== 'Enter' || (query.has('echo') ? root.querySelector('#send').click() : form.requestSubmit(), false);
halt.onclick = () => work(false);
worker.onmessage = ({ data: { add, write, state, remove, end } }) => {
  if (add) reply.append((part = document.createRange().createContextualFragment(add).firstChild));
  if (write) (part.lastElementChild ?? part).textContent += write;
  if (state) part.dataset.state = state;
  if (remove) part.remove();
  if (end) work(false);
};
</script>`;

/** A chat whose connection is held by a worker, where no tap can see it. Its server draws what a test tells it to. */
export async function startWorkerChat() {
  const served = await serve({
    '/worker.js': WORKER,
    '/framed': '<iframe src="/?sign=stop" width="600" height="400"></iframe>',
    '/api/chat': (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write('data: {"type":"start"}\n\ndata: {"type":"reasoning-delta","id":"r","delta":"…"}\n\n');
      endDecoded = () => response.end('data: {"type":"finish"}\n\n');
    },
    '*': PAGE,
  });
  const sockets = new WebSocketServer({ server: served.server });
  let socket: WebSocket | undefined;
  let writing: NodeJS.Timeout | undefined;
  let endDecoded: () => void;
  const prompts: string[] = [];
  sockets.on('connection', (opened) => opened.on('message', (text) => ((socket = opened), prompts.push(`${text}`))));
  function send(message: object) {
    clearInterval(writing);
    socket!.send(JSON.stringify(message));
  }

  return {
    origin: served.origin,
    prompts,
    add: (html: string) => send({ add: html }),
    /** Adds an element, and writes in it until the next order. */
    stream(html: string) {
      send({ add: html });
      writing = setInterval(() => socket!.send(JSON.stringify({ write: `Words ${MARKER}. ` })), 60);
    },
    setState: (state: string) => send({ state }),
    remove: () => send({ remove: true }),
    end: () => send({ end: true }),
    endDecoded: () => endDecoded(),
    close() {
      clearInterval(writing);
      for (const client of sockets.clients) client.terminate();
      return served.close();
    },
  };
}
