import type { ServerResponse } from 'node:http';
import { DataPacket, DataStream_Chunk, UserPacket } from '@livekit/protocol';
import { describe, expect, test } from 'vitest';
import { keptSessionId } from '../../../lib/model/names.ts';
import { MARKER } from '../../harnesses/rig/scripts.ts';
import { inEachBrowser } from '../../support/each-browser.ts';
import { everythingStored } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';
import { serve } from '../../support/server.ts';
import { callsOf, toolSpansOf } from '../../support/spans.ts';
import { visit } from '../../support/visit.ts';

const reply = (response: ServerResponse, body: object) =>
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/** Two peers in one page. `say` sends from the agent's side. */
const CALL_PAGE = `<script>
  async function dial() {
    const [caller, agent] = [new RTCPeerConnection(), new RTCPeerConnection()];
    const gathered = async (peer) => {
      await peer.setLocalDescription();
      while (peer.iceGatheringState !== 'complete') await new Promise((next) => (peer.onicegatheringstatechange = next));
      return peer.localDescription;
    };
    const channel = agent.createDataChannel('_reliable');
    await caller.setRemoteDescription(await gathered(agent));
    await agent.setRemoteDescription(await gathered(caller));
    await new Promise((open) => (caller.ondatachannel = open));
    while (channel.readyState !== 'open') await new Promise((open) => (channel.onopen = open));
    window.say = (data) => channel.send(typeof data === 'string' ? data : new Uint8Array(data));
    window.hangUp = () => channel.close();
  }
</script>`;

const utf8 = (text: string) => new TextEncoder().encode(text);
const inPacket = (value: DataPacket['value']) => [
  ...new DataPacket({ participantIdentity: 'agent', value }).toBinary(),
];
const WRAPPINGS = {
  'plain JSON': (text: string) => text,
  'a LiveKit user packet': (text: string) =>
    inPacket({ case: 'user', value: new UserPacket({ topic: 'tool-status', payload: utf8(text) }) }),
  'a LiveKit text stream': (text: string) =>
    inPacket({
      case: 'streamChunk',
      value: new DataStream_Chunk({ streamId: 's', chunkIndex: 300n, content: utf8(text) }),
    }),
};

inEachBrowser((running) => {
  test('a page announces its own states', async () => {
    const { page, shows, ended } = await visit(running, await serve({ '/': '<p>Agent' }));
    async function announce(detail: Record<string, string>) {
      await page.evaluate(`dispatchEvent(new CustomEvent('waitlight', { detail: ${JSON.stringify(detail)} }))`);
      await shows([detail.state, detail.tool].filter(Boolean).join(' '));
    }
    await announce({ state: 'reasoning', model: 'mine', prompt: MARKER });
    await announce({ state: 'approval', tool: 'rm' });
    await announce({ state: 'call', tool: 'grep', outcome: 'denied' });
    await announce({ state: 'tool', tool: 'grep' });
    await announce({ state: 'tool', tool: 'cat', outcome: 'failed' });
    await announce({ state: 'output' });
    await announce({ state: 'idle' });
    const [run] = await ended('completed');
    expect(run!.model).toBe('mine');
    expect(callsOf(run!)).toEqual(['approval rm', 'tool rm denied', 'tool grep failed', 'tool cat ok']);
  });

  test('a page that calls a model’s API and announces its state has one run', async () => {
    const call = { id: 'c1', type: 'function', function: { name: 'rm', arguments: '{}' } };
    const choice = { index: 0, message: { role: 'assistant', tool_calls: [call] }, finish_reason: 'tool_calls' };
    const served = await serve({
      '/': '<script>const say = (detail) => dispatchEvent(new CustomEvent("waitlight", { detail }))</script>',
      '/v1/chat/completions': (_, response) => reply(response, { object: 'chat.completion', choices: [choice] }),
    });
    const { page, shows, ended } = await visit(running, served);
    const body = JSON.stringify({ model: 'm1', messages: [{ role: 'user', content: MARKER }] });
    await page.evaluate(`fetch('/v1/chat/completions', { method: 'POST', body: '${body}' }).then((r) => r.json())`);
    await shows('tool rm');
    await page.evaluate(`say({ state: 'approval', tool: 'rm', id: 1 })`);
    await shows('approval rm');
    await page.evaluate(`say({ state: 'tool', id: 1 }); say({ id: 1, outcome: 'error' }); say({ state: 'idle' })`);
    await page.evaluate(`say({ state: 'tool', id: 1, outcome: 'ok' })`);
    await shows('idle');
    expect((await ended('completed')).map(callsOf)).toEqual([['approval rm', 'tool rm failed']]);
  });

  test('a status board is timed by its own `since`, across a reload', async () => {
    let current: object = { state: 'idle', tool_name: null, since: null };
    const served = await serve({
      '/': `<script>setInterval(() => fetch('/current?session=s1').then((r) => r.json()).catch(() => {}), 100)</script>`,
      '/current': (_, response) => reply(response, current),
    });
    const { page, shows, ended, sessions } = await visit(running, served);
    const began = Math.floor(Date.now() / 1000) - 30;
    /** Returns when the state began, in milliseconds after the run did. */
    async function show(state: string, tool_name: string | null, since = Date.now() / 1000) {
      current = { state, tool_name, since };
      await shows([state, tool_name].filter(Boolean).join(' '));
      return Math.round((since - began) * 1000);
    }
    await show('reasoning', null, began);
    const search = await show('tool', 'search');
    await page.reload();
    await shows('tool search');
    const fetch = await show('tool', 'fetch');
    const output = await show('output', null);
    current = { state: 'idle', tool_name: null, since: null };
    const [run] = await ended('completed');
    expect((await sessions())[0]).toMatchObject({ id: keptSessionId('status-board', 's1'), protocol: 'status-board' });
    expect(run!.startedAt).toBe(began * 1000);
    expect(run!.spans.slice(0, 3)).toMatchObject([
      { kind: 'reasoning', startMs: 0, durationMs: search },
      { kind: 'tool', tool: 'search', startMs: search, durationMs: fetch - search, timing: 'reported' },
      { kind: 'tool', tool: 'fetch', startMs: fetch, durationMs: output - fetch, timing: 'reported' },
    ]);

    await show('reasoning', null);
    await served.close();
    await shows('disconnected');
  });

  test.for(Object.entries(WRAPPINGS))('a voice agent says tool-status in %s', async ([, wrap]) => {
    const { page, shows, ended } = await visit(running, await serve({ '/': CALL_PAGE }));
    await page.evaluate('dial()');
    const say = (tool: string, status: string) =>
      page.evaluate(
        `say(${JSON.stringify(wrap(JSON.stringify({ type: 'tool-status', tool, status, result: MARKER })))})`,
      );
    await say('weather', 'started');
    await shows('tool weather');
    await say('calendar', 'started');
    await say('weather', 'completed');
    await shows('tool calendar');
    await say('calendar', 'failed');
    await shows('idle');
    await say('book', 'started');
    await shows('tool book');
    await page.evaluate('hangUp()');
    const runs = await ended('completed', 'unknown');
    expect(runs.map(callsOf)).toEqual([['tool weather ok', 'tool calendar failed'], ['tool book unknown']]);
  });

  describe('a polling agent', () => {
    const trace = [
      { tool: 'search', success: true, ms: 40, result: MARKER },
      { name: 'send_mail', status: 'error', duration_ms: 15, error: MARKER },
    ];

    test('gives reported durations with no start, once however often it is polled', async () => {
      let isDone = false;
      let polls = 0;
      const served = await serve({
        '/': `<script>async function ask() {
          const { job_id } = await (await fetch('/ask', { method: 'POST', body: '{}' })).json();
          await fetch('/analytics', { method: 'POST', body: '{}' });
          clearInterval(window.timer);
          window.timer = setInterval(() => fetch('/jobs/' + job_id).then((r) => r.json()), 50);
        }</script>`,
        '/ask': (_, response) => reply(response, { job_id: crypto.randomUUID() }),
        '/analytics': (_, response) => reply(response, { ok: true }),
        '*': (_, response) => reply(response, (polls++, isDone) ? { reply: MARKER, trace } : { status: 'running' }),
      });
      const { page, shows, ended } = await visit(running, served);
      const morePolls = () => expect.poll(() => polls).toBeGreaterThan(polls + 4);
      await page.evaluate('ask()');
      await morePolls();
      expect(await overlayNow(page)).toBe('none');
      isDone = true;
      await morePolls();
      const [run] = await ended('completed');
      expect(toolSpansOf(run!).map((span) => ({ ...span, callId: undefined }))).toEqual([
        { kind: 'tool', tool: 'search', durationMs: 40, outcome: 'ok', timing: 'reported' },
        { kind: 'tool', tool: 'send_mail', durationMs: 15, outcome: 'failed', timing: 'reported' },
      ]);

      await page.evaluate('clearInterval(timer)');
      isDone = false;
      await page.evaluate('ask()');
      await shows('waiting');
      isDone = true;
      await ended('completed', 'completed');
    });

    test('may answer the prompt itself, over XHR', async () => {
      const served = await serve({ '/': '<p>', '/chat': (_, response) => reply(response, { trace }) });
      const { page, ended, sessions } = await visit(running, served);
      await page.evaluate(
        `{ const x = new XMLHttpRequest(); x.open('POST', '/chat'); x.send('{"session_id":"s2"}'); }`,
      );
      expect(callsOf((await ended('completed'))[0]!)).toEqual(['tool search ok', 'tool send_mail failed']);
      expect((await sessions())[0]!.id).toBe(keptSessionId('polled-trace', 's2'));
    });
  });

  test.for([
    [
      'typed events over fetch',
      `void fetch('/steps', { method: 'POST', body: '{}' }).then(async ({ body }) => { for await (const _ of body); })`,
      (type: string, fields: object) => `data: ${JSON.stringify({ type: `tool_${type}`, ...fields })}\n\n`,
    ],
    [
      'named events of an EventSource',
      `void new EventSource('/steps')`,
      (type: string, fields: object) => `event: ${type}\ndata: ${JSON.stringify(fields)}\n\n`,
    ],
  ] as const)('a step stream keeps its refused calls, as %s', async ([, connect, format]) => {
    const connected = Promise.withResolvers<ServerResponse>();
    const served = await serve({ '/': '<p>', '/steps': (_, response) => connected.resolve(response) });
    const { page, shows, ended } = await visit(running, served);
    await page.evaluate(connect);
    const stream = (await connected.promise).writeHead(200, { 'content-type': 'text/event-stream' });
    const step = (type: string, fields: object) => stream.write(format(type, { ...fields, args: MARKER }));

    step('proposed', { tool: 'drop_table' });
    await shows('call drop_table');
    step('checked', { tool: 'drop_table', decision: 'refused' });
    step('proposed', { tool: 'refund' });
    step('checked', { tool: 'refund', decision: 'approval_required' });
    await shows('approval refund');
    step('checked', { tool: 'refund', decision: 'allowed' });
    await shows('tool refund');
    step('executed', { tool: 'refund', duration_ms: 12 });
    step('proposed', { tool: 'notify' });
    step('executed', { tool: 'notify', ok: false, duration_ms: 3 });
    step('done', {});
    const [run] = await ended('completed');
    expect(callsOf(run!)).toEqual([
      'tool drop_table denied',
      'approval refund',
      'tool refund ok',
      'tool notify failed',
    ]);
    expect(toolSpansOf(run!)[1]).toMatchObject({ durationMs: 12, timing: 'reported' });
    expect(await everythingStored(running)).not.toContain(MARKER);
  });
});
