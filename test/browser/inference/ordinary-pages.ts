// Pages with no agent that look, to the tap or to inference, a little like one. Each sets `done` when it has played.
import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import os from 'node:os';
import path from 'node:path';
import type { Page } from 'puppeteer-core';
import { createServer } from 'vite';
import { WebSocketServer } from 'ws';
import { serve } from '../../support/server.ts';

export interface Ordinary {
  start(): Promise<{ origin: string; close(): Promise<void>; play?(page: Page): Promise<void> }>;
  /** What the user does. */
  use?(page: Page): Promise<void>;
  /** That may be a prompt, so the page is watched for a while. */
  isWatched?: boolean;
}

const HELPERS = `<script>
const $ = (css) => document.querySelector(css);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const add = (css, html) => ($(css).insertAdjacentHTML('beforeend', html), $(css).lastElementChild);
const post = (url, body) => fetch(url, { method: 'POST', body: JSON.stringify(body) });
/** Takes the text out of the field. */
const take = () => [$('#field').value, ($('#field').value = '')][0];
const onSubmit = (play) => ($('form').onsubmit = (event) => (event.preventDefault(), play().then(() => (done = true))));
var done = false;
</script>`;

const html = (body: string, script: string) =>
  `<!doctype html><title>Ordinary</title>${HELPERS}<body>${body}<script type="module">${script}</script>`;
const site =
  (body: string, script: string, routes: Record<string, RequestListener> = {}) =>
  () =>
    serve({ '/': html(body, script), ...routes });

const json =
  (body: () => object, delayMs = 0): RequestListener =>
  (request, response) => {
    const reply = () => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body()));
    request.resume().on('end', () => setTimeout(reply, delayMs));
  };

const LOG = ['Build started', 'Running tool: tsc', 'Thinking about caches', 'error: no such file', 'Retrying', 'done'];
const events =
  (frame: (line: string, index: number) => string): RequestListener =>
  (_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const frames = [...LOG, ...LOG].map(frame);
    const timer = setInterval(
      () => (frames.length > 0 ? response.write(`${frames.shift()}\n\n`) : response.end()),
      150,
    );
    response.on('close', () => clearInterval(timer));
  };

const send = (text: string) => async (page: Page) => {
  await page.type('#field', text);
  await page.keyboard.press('Enter');
};
const fillAndClick = (text: string) => async (page: Page) => {
  await page.type('#field', text);
  await page.click('form button');
};

const FORM = '<form><input id="field"><button>Send</button></form>';

async function startVite() {
  const root = await realpath(await mkdtemp(path.join(os.tmpdir(), 'waitlight-vite-')));
  const source = (text: string) => `document.body.dataset.text = '${text}'; import.meta.hot.accept();`;
  await writeFile(path.join(root, 'index.html'), '<body><script type="module" src="/main.js"></script>');
  await writeFile(path.join(root, 'main.js'), source('first'));
  const vite = await createServer({
    root,
    configFile: false,
    logLevel: 'silent',
    server: { host: '127.0.0.1', port: 0 },
  });
  await vite.listen();
  return {
    origin: new URL(vite.resolvedUrls!.local[0]!).origin,
    /** A hot update, a syntax error and its repair. */
    async play(page: Page) {
      async function edit(code: string, shown: string) {
        // The watcher may not be ready for the first save.
        const saving = setInterval(() => writeFile(path.join(root, 'main.js'), code), 500);
        await page.waitForSelector(shown).finally(() => clearInterval(saving));
      }
      await page.waitForSelector('[data-text=first]');
      await edit(source('second'), '[data-text=second]');
      await edit('import {', 'vite-error-overlay');
      await edit(`${source('third')} window.done = true;`, '[data-text=third]');
    },
    async close() {
      await vite.close();
      await rm(root, { recursive: true });
    },
  };
}

/** Each message is answered by people, one of whom types slowly and repeats herself. */
async function startPeopleChat(extras = '') {
  const served = await site(
    `${extras}<div id="log" role="log"></div><p id="typing" role="status"></p>${FORM}`,
    `const socket = new WebSocket(location.origin.replace('http', 'ws'));
    let mine;
    socket.onmessage = ({ data }) => {
      const { type, user, messages: [{ content }] } = JSON.parse(data);
      mine.ariaBusy = false;
      $('#typing').textContent = type === 'typing' ? user + ' is typing…' : '';
      if (type === 'message') add('#log', '<p class="message"><b>' + user + '</b> ' + content + '</p>');
      done = content === 'bye';
    };
    $('form').onsubmit = async (event) => {
      event.preventDefault();
      const content = take();
      mine = add('#log', '<p class="message pending" aria-busy="true"><b>Me</b> ' + content + '</p>');
      while (socket.readyState !== 1) await sleep(20);
      socket.send(JSON.stringify({ type: 'message', threadId: 't', messages: [{ role: 'user', content }] }));
    };`,
  )();
  const sockets = new WebSocketServer({ server: served.server });
  const said = [
    'well',
    'well maybe',
    'well maybe later',
    'well maybe later today',
    'well maybe later today then',
    'bye',
  ];
  sockets.on('connection', (socket) =>
    socket.on('message', () => {
      const frames = said.flatMap((content) =>
        ['typing', 'message'].map((type) => ({ type, user: 'Ann', messages: [{ role: 'user', content }] })),
      );
      frames.forEach((frame, index) => setTimeout(() => socket.send(JSON.stringify(frame)), 600 + 150 * index));
    }),
  );
  return { ...served, close: () => (sockets.clients.forEach((client) => client.terminate()), served.close()) };
}

/** Someone speaks from the moment that a message is sent. */
const captions = (attributes: string) =>
  `<div ${attributes}></div><script>addEventListener('submit', async () => {
    const line = add('div', '<p>Welcome</p>');
    for (const word of 'everyone joining our quarterly review today'.split(' ')) (await sleep(200), line.append(' ' + word));
    done = true;
  })</script>`;

let polls = 0;

export const ORDINARY: Record<string, Ordinary> = {
  'a WebSocket chat between people': { start: () => startPeopleChat(), use: send('Lunch today?'), isWatched: true },

  'a live stream’s chat, beside the player’s Stop button': {
    start: () => startPeopleChat('<video></video><button onclick="this.remove()">Stop</button>'),
    use: send('Great show'),
    isWatched: true,
  },

  'a chat between people, beside live captions': {
    start: () => startPeopleChat(captions('aria-live="polite"')),
    use: send('Can you share the slides?'),
    isWatched: true,
  },

  'a question sent to a speaker, beside captions that are marked as such': {
    start: site(captions('class="live-captions"') + FORM, `$('form').onsubmit = () => (take(), false)`),
    use: send('Can you share the slides?'),
    isWatched: true,
  },

  'a help desk that posts a message to one of its agents': {
    start: site(
      FORM,
      `onSubmit(async () => (await post('/api/agents/alice/send-message', { threadId: 't1', message: take() })).json())`,
      { '/api/agents/alice/send-message': json(() => ({ id: 7, delivered: true })) },
    ),
    use: send('My printer is broken'),
    isWatched: true,
  },

  'a progress stream that begins with a bare start': {
    start: site('<p>', `for await (const _ of (await post('/import', { file: 'a.csv' })).body); done = true;`, {
      '/import': events((message, step) =>
        step === 0
          ? 'data: {"type":"start"}'
          : `data: ${JSON.stringify({ type: step < 11 ? 'progress' : 'finish', message })}`,
      ),
    }),
  },

  'a chat between people that previews the next message as it is typed': {
    start: () =>
      startPeopleChat('<p id="preview"></p><script>oninput = () => (preview.textContent = field.value)</script>'),
    async use(page) {
      await send('First')(page);
      await page.type('#field', 'and then a second message, typed slowly', { delay: 40 });
    },
    isWatched: true,
  },

  'a file sent to a chat, with a caption, a Cancel button and aria-busy': {
    start: site(
      `<div id="log" role="log"></div>${FORM}`,
      `onSubmit(async () => {
        const row = add('#log', '<p aria-busy="true">' + take() + '<progress></progress></p>');
        const cancel = add('form', '<button type="button">Cancel</button>');
        await fetch('/upload', { method: 'POST', body: new Blob([new Uint8Array(1e6)]) });
        row.ariaBusy = false;
        cancel.remove();
      })`,
      { '/upload': json(() => ({ id: 'f1', status: 'done' }), 1500) },
    ),
    use: send('Holiday photos'),
    isWatched: true,
  },

  'a comment form': {
    start: site(
      '<ul></ul><form><textarea id="field"></textarea><button>Submit answer</button></form>',
      `onSubmit(async () => {
        const text = take();
        add('ul', '<li class="answer pending"><p>' + text + '</p><i class="spinner"></i></li>');
        const cancel = add('form', '<button type="button">Cancel</button>');
        $('#field').disabled = $('form').ariaBusy = $('ul').ariaBusy = true;
        await (await post('/responses', { input: text })).json();
        $('#field').disabled = $('form').ariaBusy = $('ul').ariaBusy = false;
        cancel.remove();
      })`,
      { '/responses': json(() => ({ id: 7, status: 'completed' }), 1500) },
    ),
    use: fillAndClick('Have you tried turning it off?'),
    isWatched: true,
  },

  'a console whose command prints lines': {
    start: site(
      `<pre></pre>${FORM}`,
      `onSubmit(async () => {
        $('pre').textContent += '$ ' + take() + '\\n';
        const { body } = await post('/run', { command: 'make' });
        for await (const text of body.pipeThrough(new TextDecoderStream())) $('pre').textContent += text;
      })`,
      { '/run': events((line) => `data: ${JSON.stringify({ type: 'stdout', name: 'make', text: line })}`) },
    ),
    use: send('make all'),
    isWatched: true,
  },

  'a player that shows Stop once an address is entered': {
    start: site(
      `<video></video>${FORM}`,
      `onSubmit(async () => {
        take();
        const stop = add('form', '<button type="button">Stop</button>');
        await sleep(1500);
        stop.remove();
      })`,
    ),
    use: send('films/holiday.webm'),
    isWatched: true,
  },

  'a time tracker that adds a row with a Stop button': {
    start: site(
      '<form><input id="field" placeholder="What are you working on?"><button>Start</button></form><ul></ul>',
      `onSubmit(async () => {
        const row = add('ul', '<li data-state="running"><p>' + take() + '</p><time></time><button>Stop</button></li>');
        for (let tick = 0; tick < 6; tick++, await sleep(250)) row.children[1].textContent = tick + ' seconds';
        row.remove();
      })`,
    ),
    use: send('Writing the quarterly report'),
    isWatched: true,
  },

  'a time tracker whose Start button turns into Stop': {
    start: site(
      '<ul></ul><form><input id="field" placeholder="Task"><button>Start</button></form>',
      `onSubmit(async () => {
        add('ul', '<li class="running">' + take() + '</li>');
        $('button').textContent = 'Stop';
        await sleep(1500);
        $('button').textContent = 'Start';
      })`,
    ),
    use: send('Fix the login page'),
    isWatched: true,
  },

  'a command runner with a log, a Stop button and output that grows within a line': {
    start: site(
      '<div role="log"></div><form class="prompt"><input id="field" placeholder="Command"><button>Run</button></form>',
      `onSubmit(async () => {
        const job = add('div', '<section aria-busy="true"><b>$ ' + take() + '</b><i class="spinner"></i><pre></pre></section>');
        const stop = add('form', '<button type="button">Stop</button>');
        for (const word of 'fetch unpack configure compile link install'.split(' ')) (job.lastChild.append(word + ' '), await sleep(250));
        job.ariaBusy = false;
        stop.remove();
      })`,
    ),
    use: send('make install'),
    isWatched: true,
  },

  'a message sent to a list, in a row with a Stop button': {
    start: site(
      '<ul></ul><form><textarea id="field" placeholder="Message"></textarea><button>Send</button></form>',
      `onSubmit(async () => {
        const row = add('ul', '<li><p>' + take() + '</p><i class="spinner"></i><button>Stop</button></li>');
        await sleep(1500);
        row.lastChild.remove();
      })`,
    ),
    use: fillAndClick('The shop is closed on Monday'),
    isWatched: true,
  },

  'a chat between people where a click begins a call that has a Stop button': {
    start: site(
      `<div role="log"></div><button id="call">Start a call</button>${FORM}`,
      `$('#call').onclick = async () => {
        const stop = add('form', '<button type="button">Stop</button>');
        await sleep(1500);
        stop.remove();
        done = true;
      }`,
    ),
    use: (page) => page.click('#call'),
    isWatched: true,
  },

  'a build page whose Retry button turns into Stop': {
    start: site(
      '<textarea placeholder="Notes"></textarea><button>Retry build</button>',
      `$('button').onclick = async ({ target }) => {
        target.textContent = 'Stop';
        await sleep(1000);
        done = target.textContent = 'Retry build';
      }`,
    ),
    use: (page) => page.click('button'),
  },

  'a new line in a text area': {
    start: site('<textarea id="field"></textarea>', `$('#field').onkeyup = ({ key }) => (done ||= key === 'Enter')`),
    use: send('Dear diary'),
    isWatched: true,
  },

  'a search box with aria-busy': {
    start: site(
      '<form><input id="field" placeholder="Search"><button>Go</button></form><div role="log"></div>',
      `onSubmit(async () => {
        const results = add('div', '<p>' + take() + '</p><ul aria-busy="true"></ul>');
        const stop = add('form', '<button type="button">Stop</button>');
        await sleep(1000);
        results.ariaBusy = false;
        stop.remove();
      })`,
    ),
    use: send('red shoes'),
  },

  'a file upload with a Cancel button and aria-busy': {
    start: site(
      '<form><input type="file"><button>Upload</button></form>',
      `onSubmit(async () => {
        const [request, body] = [new XMLHttpRequest(), new FormData()];
        body.append('file', new File([new Uint8Array(3e6)], 'big.bin'));
        add('form', '<p><progress></progress><button type="button">Cancel</button></p>');
        $('form').ariaBusy = true;
        request.open('POST', '/upload');
        await new Promise((resolve) => ((request.onload = resolve), request.send(body)));
        $('form').ariaBusy = false;
      })`,
      { '/upload': json(() => ({ id: 'f1', status: 'processing', trace: [{ name: 'scan', ms: 12 }] }), 1000) },
    ),
    use: (page) => page.click('form button'),
  },

  'a loading spinner': {
    start: site(
      '<main aria-busy="true"><div class="spinner" role="status">Loading</div></main>',
      `for (const word of ' your data, nearly there now'.split(' ')) ($('.spinner').append(' ' + word), await sleep(150));
      $('main').ariaBusy = false;
      done = true;`,
    ),
  },

  'a log tail over SSE': {
    start: site(
      '<pre role="log" aria-busy="true"></pre><button>Stop</button>',
      `await Promise.all(['/plain', '/json', '/named'].map((url) => new Promise((resolve) => {
        const source = new EventSource(url);
        for (const name of ['message', 'step', 'result']) source.addEventListener(name, ({ data }) => $('pre').append(data + '\\n'));
        source.onerror = () => resolve(source.close());
      })));
      done = true;`,
      {
        '/plain': events((line) => `data: ${line}`),
        '/json': events((message, id) => {
          const type = ['start', 'step', 'check', 'error', 'run', 'done'][id % 6];
          return `data: ${JSON.stringify({ type, id, tool: 'tsc', level: 'info', message })}`;
        }),
        '/named': events(
          (name, id) => `event: ${id % 2 ? 'result' : 'step'}\ndata: ${JSON.stringify({ name, ms: 5 })}`,
        ),
      },
    ),
  },

  'JSON polling': {
    start: site(
      '<output></output>',
      `await (await post('/jobs', { messages: ['nightly'] })).json();
      for (let count = 0; count < 8; count++, await sleep(150)) {
        for (const url of ['/jobs/j1', '/current?session=1', '/session/status']) $('output').value = await (await fetch(url)).text();
      }
      done = true;`,
      {
        '/jobs': json(() => ({ id: 'j1', status: 'queued' })),
        '/jobs/j1': json(() => ({ status: ++polls % 4 ? 'running' : 'done', trace: [{ name: 'db', ms: 4 }] })),
        '/current': json(() => ({ state: polls % 2 ? 'running' : 'idle', since: 1, temperature: polls })),
        '/session/status': json(() => ({ user: { type: 'busy' }, expires: 60 })),
      },
    ),
  },

  'a Vite dev page with hot updates': { start: startVite },
};
