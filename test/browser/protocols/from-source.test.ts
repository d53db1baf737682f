// Harnesses that are known only from their source. The frames are ours; the libraries that carry them are theirs.
import { EventEmitter, once } from 'node:events';
import type { RequestListener, ServerResponse } from 'node:http';
import { Server } from 'socket.io';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { MARKER } from '../../harnesses/rig/scripts.ts';
import { bundle } from '../../support/bundle.ts';
import * as claude from '../../support/claude-timeline.ts';
import { inEachBrowser } from '../../support/each-browser.ts';
import { everythingStored } from '../../support/inside.ts';
import { expectNote, expectTexts, openPopup } from '../../support/popup.ts';
import { serve } from '../../support/server.ts';
import { callsOf } from '../../support/spans.ts';
import { visit } from '../../support/visit.ts';

const PAGE = '<script src="/page.js"></script>';
const json =
  (body: object): RequestListener =>
  (_, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/** A route that leaves its responses open. Call `next` before the page asks. */
function streams(type: string) {
  const opened = new EventEmitter();
  const route: RequestListener = (_, response) => {
    response.writeHead(200, { 'content-type': type }).flushHeaders();
    opened.emit('stream', response);
  };
  return { route, next: async () => (await once(opened, 'stream'))[0] as ServerResponse };
}

inEachBrowser((running) => {
  test.for(['websocket', 'polling'])('Open WebUI, over socket.io by %s', async (transport) => {
    const served = await serve({
      '*': PAGE,
      '/api/chat/completions': json({ task_ids: ['task'], chat_id: 'chat1' }),
      '/page.js': await bundle(`
        import { io } from 'socket.io-client';
        const socket = io({ path: '/ws/socket.io', transports: ['${transport}'], auth: { token: '${MARKER}' } });
        socket.on('connect', () => socket.emit('user-join', {}));
        socket.on('events', (_, answer) => (window.answer = answer));
        const body = () => JSON.stringify({ model: 'qwen3', session_id: socket.id, id: 'm1', user_message: '${MARKER}' });
        window.ask = () => fetch('/api/chat/completions', { method: 'POST', body: body() }).then((r) => r.json());`),
    });
    const io = new Server(served.server, { path: '/ws/socket.io' });
    const joined = () => new Promise((resolve) => io.once('connection', (socket) => socket.on('user-join', resolve)));
    const event = (type: string, data: object) => ({ chat_id: 'chat1', message_id: 'm1', data: { type, data } });
    const say = (data: object) => io.emit('events', event('response:completion', data));
    const item = (fields: object) => say({ type: 'response.output_item.done', item: { call_id: 'a', ...fields } });
    const go = (path: string) => page.evaluate(`history.pushState(0, '', '${path}'); document.body.append('.')`);

    const first = joined();
    const { page, shows, ended, sessions } = await visit(running, served);
    onTestFinished(() => void io.engine.close());
    await first;
    await page.evaluate('ask()');
    await shows('waiting');
    await go('/c/chat1');
    say({ type: 'response.reasoning_text.delta', delta: MARKER });
    await shows('reasoning');
    await expect.poll(async () => (await sessions()).map(({ id }) => id)).toEqual(['chat1']);
    // An empty new chat is not the one that was new before.
    await go('/');
    await shows('idle');
    await go('/c/chat1');
    item({ type: 'function_call', name: 'send', status: 'completed', arguments: MARKER });
    await shows('tool send');
    for (const socket of io.sockets.sockets.values()) socket.emit('events', event('confirmation', {}), () => {});
    await shows('approval send');
    await page.waitForFunction('window.answer && !answer(true)');
    await shows('tool send');

    await expect.poll(async () => callsOf((await ended('running'))[0]!)).toContain('approval send');
    await Promise.all([joined(), page.reload()]);
    item({ type: 'function_call_output', status: 'failed', output: MARKER });
    say({ type: 'response.output_text.delta', delta: MARKER });
    await shows('output');
    io.emit('events', event('chat:completion', { done: true, title: MARKER }));
    const [run] = await ended('completed');
    expect([run!.model, ...callsOf(run!)]).toEqual(['qwen3', 'approval send', 'tool send failed']);
    expect(await everythingStored(running)).not.toContain(MARKER);
  });

  test('LibreChat, over sse.js', async () => {
    const { route, next } = streams('text/event-stream');
    const served = await serve({
      '*': PAGE,
      '/api/agents/chat/openAI': json({ streamId: 'conv1' }),
      '/api/agents/chat/stream/conv1': route,
      '/page.js': await bundle(`
        import { SSE } from 'sse.js';
        window.listen = (query = '') => void (window.source = new SSE('/api/agents/chat/stream/conv1' + query, { method: 'GET' }));
        const body = JSON.stringify({ text: '${MARKER}', endpoint: 'openAI', model: 'gpt-5', conversationId: 'new' });
        window.ask = () => fetch('/api/agents/chat/openAI', { method: 'POST', body }).then((r) => r.json());`),
    });
    const { page, shows, ended } = await visit(running, served, '/c/new');
    let [stream] = await Promise.all([next(), page.evaluate('ask().then(() => listen())')]);
    const say = (value: object) => stream.write(`event: message\ndata: ${JSON.stringify(value)}\n\n`);
    const call = { id: 'a', name: 'web_search', args: { query: MARKER } };
    await shows('waiting');
    say({ event: 'on_reasoning_delta', data: MARKER });
    await shows('reasoning');
    say({ event: 'on_run_step', data: { id: 'step', stepDetails: { tool_calls: [call] } } });
    await shows('tool web_search');
    stream.destroy();
    await shows('disconnected');
    [stream] = await Promise.all([next(), page.evaluate(`listen('?resume=true')`)]);
    say({ sync: true, resumeState: { aggregatedContent: [{ tool_call: call }] } });
    await shows('tool web_search');

    // The page stops listening to a chat that the user leaves.
    await page.evaluate(`history.pushState(0, '', '/c/conv1'); history.pushState(0, '', '/c/other'); source.close()`);
    await expectNote(page).toContain('The run you left is no longer followed');
    const popup = await openPopup(running, page);
    await expectTexts(popup, '.state strong').toEqual(['No longer followed']);
    await page.bringToFront();
    [stream] = await Promise.all([next(), page.evaluate(`history.back(); listen('?resume=true')`)]);
    say({ sync: true, resumeState: { aggregatedContent: [{ tool_call: call }] } });
    await shows('tool web_search');
    await expectNote(page).toBe('');

    say({ event: 'on_run_step_completed', data: { result: { tool_call: { ...call, output: MARKER } } } });
    say({ event: 'on_message_delta', data: MARKER });
    await shows('output');
    say({ final: true, title: MARKER });
    const [run] = await ended('completed');
    expect([run!.model, ...callsOf(run!)]).toEqual(['gpt-5', 'tool web_search ok']);
    expect(await everythingStored(running)).not.toContain(MARKER);
  });

  test('OpenHands, over a WebSocket', async () => {
    const served = await serve({
      '*': `<script>socket = new WebSocket('ws://' + location.host + '/sockets/events/conv1')</script>`,
    });
    const connected = once(new WebSocketServer({ server: served.server }), 'connection');
    const { page, shows, ended } = await visit(running, served, '/conversations/conv1');
    const [socket] = await connected;
    const say = (kind: string, fields: object) => socket.send(JSON.stringify({ kind, timestamp: '2027', ...fields }));
    const status = (value: string) => say('ConversationStateUpdateEvent', { key: 'execution_status', value });
    status('idle');
    await page.waitForFunction('socket.readyState === 1');
    await page.evaluate(`socket.send('{"role":"user","content":"${MARKER}"}')`);
    await shows('waiting');
    status('running');
    say('ActionEvent', { tool_call_id: 'a', tool_name: 'terminal', summary: MARKER });
    status('waiting_for_confirmation');
    await shows('approval terminal');
    status('running');
    await shows('tool terminal');
    say('ObservationEvent', { tool_call_id: 'a', observation: { exit_code: 2, content: MARKER } });
    status('finished');
    expect(callsOf((await ended('completed'))[0]!)).toEqual(['approval terminal', 'tool terminal failed']);
    expect(await everythingStored(running)).not.toContain(MARKER);
  });

  test('claude.ai, over a binary stream', async () => {
    const { route, next } = streams(claude.STREAM_TYPE);
    const served = await serve({
      '*': '<p>Chat',
      [`${claude.SERVICE}StreamTimeline`]: route,
      [`${claude.SERVICE}PerformAction`]: (_, response) => response.end(),
    });
    const { page, shows, ended } = await visit(running, served, '/new');
    const post = (method: string, body: Buffer) =>
      page.evaluate(`void fetch('${claude.SERVICE + method}', { method: 'POST', body: Uint8Array.of(${[...body]}) })
        .then(async ({ body }) => { for (const reader = body.getReader(); !(await reader.read()).done; ); })`);
    const [stream] = await Promise.all([next(), post('StreamTimeline', claude.subscription)]);
    const say = (event: claude.Fields) => stream.write(claude.envelope({ 1: event }, true));
    await post('PerformAction', claude.send);
    await shows('waiting');
    say(claude.status(claude.RUNNING));
    say(claude.thinking);
    await shows('reasoning');
    say(claude.tool('a', 'Bash', 1));
    await shows('tool Bash');
    say(claude.tool('a', 'Bash', 2));
    say(claude.settled());
    const [run] = await ended('completed');
    expect([run!.model, ...callsOf(run!)]).toEqual(['claude-opus', 'tool Bash ok']);
    expect(await everythingStored(running)).not.toContain(MARKER);
  });
});
