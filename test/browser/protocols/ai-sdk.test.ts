import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { pipeUIMessageStreamToResponse, tool, type UIMessageChunk } from 'ai';
import { beforeAll, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { z } from 'zod';
import { createAgent } from '../../demo/agent.ts';
import type { Hold } from '../../demo/model.ts';
import type { Scenes, Step } from '../../demo/scenes.ts';
import { MARKER } from '../../harnesses/rig/scripts.ts';
import { until } from '../../harnesses/rig/until.ts';
import { bundle } from '../../support/bundle.ts';
import { inEachBrowser } from '../../support/each-browser.ts';
import { everythingStored } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';
import { serve } from '../../support/server.ts';
import { callsOf, toolSpansOf } from '../../support/spans.ts';
import { visit } from '../../support/visit.ts';

const say = (ms: number): [string, number] => [`${MARKER} and more`, ms];
const ANSWER: Step = { silence: 150, text: say(150) };
const calling = (...names: string[]): Step[] => [
  { calls: names.map((name) => [name.split('#')[0]!, { gate: name, note: MARKER }]) },
  ANSWER,
];
const SCENES: Scenes = {
  tool: [{ silence: 150, reasoning: say(150), text: say(150), calls: [['bash', { gate: 'bash' }]] }, ANSWER],
  repeated: calling('bash#1', 'bash#2', 'bash#3', 'bash#4'),
  loop: [1, 2, 3, 4].map((step): Step => calling(`bash#${step}`)[0]!).concat(ANSWER),
  long: [ANSWER, ...calling('bash')],
  failure: calling('broken'),
  approval: calling('run_command'),
  question: calling('askForConfirmation'),
  client: calling('getLocation'),
  subagent: calling('delegate'),
  retry: [{ refusals: 1, text: say(150) }],
  error: [{ text: say(100), error: MARKER }],
};

let script: string;
beforeAll(async () => {
  script = await bundle(`
    import * as ai from 'ai';
    import { Chat } from './test/demo/chat';
    const transport = location.search
      ? new ai.WebSocketChatTransport({ url: location.origin + '/socket', body: { model: 'scripted' } })
      : new ai.DefaultChatTransport({ body: { model: 'scripted' } });
    const sendAutomaticallyWhen = (chat) =>
      ai.lastAssistantMessageIsCompleteWithApprovalResponses(chat) || ai.lastAssistantMessageIsCompleteWithToolCalls(chat);
    globalThis.chat = new Chat({ id: 'chat', transport, sendAutomaticallyWhen });
    globalThis.lastCall = () => chat.lastMessage.parts.findLast(ai.isToolUIPart);`);
});

/** The SDK's own agent loop behind both of its transports. Each tool runs until the test opens its gate. */
async function startAgent(hold: Hold, options = {}) {
  const gates = new Map<string, PromiseWithResolvers<void>>();
  const gate = (name: string) => gates.get(name) ?? gates.set(name, Promise.withResolvers()).get(name)!;
  const inputSchema = z.looseObject({ gate: z.string() });
  const gated = tool({ inputSchema, execute: (input) => gate(input.gate).promise.then(() => MARKER) });
  const tools = {
    bash: gated,
    run_command: gated,
    broken: tool({ inputSchema, execute: (): Promise<string> => Promise.reject(new Error(MARKER)) }),
    delegate: tool({
      inputSchema,
      async *execute(input) {
        yield `${MARKER} so far`;
        await gate(input.gate).promise;
        yield MARKER;
      },
    }),
    askForConfirmation: tool({ inputSchema, outputSchema: z.string() }),
    getLocation: tool({ inputSchema, outputSchema: z.string() }),
  };
  const agent = createAgent(SCENES, tools, hold, options);

  let retained: ReadableStream<UIMessageChunk>;
  const served = await serve({
    '/': '<script src="/page.js"></script>',
    '/page.js': script,
    async '/api/chat'(request, response) {
      const [stream, copy] = (await agent(((await json(request)) as any).messages)).tee();
      retained = copy;
      await pipeUIMessageStreamToResponse({ response, stream });
    },
    '/api/chat/chat/stream': (_, response) => pipeUIMessageStreamToResponse({ response, stream: retained }),
  });
  const sockets = new WebSocketServer({ server: served.server }).on('connection', (socket) => {
    socket.on('message', async (data) => {
      const { type, requestId, messages } = JSON.parse(String(data));
      if (type !== 'send') return;
      let sequence = 0;
      for await (const chunk of await agent(messages)) {
        socket.send(JSON.stringify({ type: 'chunk', requestId, sequence: sequence++, chunk }));
      }
      socket.send(JSON.stringify({ type: 'end', requestId }));
    });
  });
  const close = () => (sockets.clients.forEach((socket) => socket.terminate()), served.close());
  return { origin: served.origin, close, open: (name: string) => gate(name).resolve() };
}

inEachBrowser((running) => {
  async function play(scene: string, path = '/', options = {}) {
    const agent = await startAgent(
      (state) => until(state, async () => (await overlayNow(site.page)) === state),
      options,
    );
    const site = await visit(running, agent, path);
    await site.page.evaluate(`void chat.sendMessage({ text: '${scene}' })`);
    const whenPaused = async (action: string) => {
      await expect.poll(() => site.page.evaluate('chat.status')).toBe('ready');
      await site.page.evaluate(`void ${action}`);
    };
    const decide = (approved: boolean) =>
      whenPaused(`chat.addToolApprovalResponse({ id: lastCall().approval.id, approved: ${approved} })`);
    const supply = () => whenPaused(`chat.addToolOutput({ toolCallId: lastCall().toolCallId, output: '${MARKER}' })`);
    return { ...site, agent, decide, supply, whenPaused };
  }
  const TRANSPORTS = [
    ['HTTP', '/'],
    ['a WebSocket', '/?socket'],
  ];

  test.for(TRANSPORTS)('silence, reasoning, text and a tool are one run, over %s', async ([, path]) => {
    const { agent, shows, states, ended } = await play('tool', path);
    await shows('tool bash');
    agent.open('bash');
    const [run] = await ended('completed');
    await expect
      .poll(states)
      .toEqual(['waiting', 'reasoning', 'output', 'call bash', 'tool bash', 'waiting', 'output', 'idle']);
    expect(run).toMatchObject({ model: 'scripted', inputTokens: 240, outputTokens: 60 });
    expect(callsOf(run!)).toEqual(['tool bash ok']);
  });

  test('four calls to one tool keep four durations', async () => {
    const { agent, shows, ended, sessions } = await play('repeated');
    await shows('tool bash');
    for (const [index, call] of [3, 1, 4, 2].entries()) {
      await sleep(100);
      agent.open(`bash#${call}`);
      const closed = async () => toolSpansOf((await sessions())[0]!.runs[0]!).filter(({ open }) => !open);
      await expect.poll(closed).toHaveLength(index + 1);
    }
    const spans = toolSpansOf((await ended('completed'))[0]!).sort((a, b) => a.durationMs - b.durationMs);
    expect(new Set(spans.map(({ callId }) => callId)).size).toBe(4);
    for (const [index, { durationMs }] of spans.entries()) expect(durationMs).toBeGreaterThan(index * 90);
  });

  test.for([true, false])('a tool loop that the page drives is one run, with message ids: %s', async (hasIds) => {
    const { agent, ended } = await play('loop', '/', { steps: 1, hasIds });
    for (const step of [1, 2, 3, 4]) agent.open(`bash#${step}`);
    expect(callsOf((await ended('completed'))[0]!)).toEqual(Array(4).fill('tool bash ok'));
  });

  test('"continue" carries on a run that had ended', async () => {
    const { agent, shows, ended, whenPaused } = await play('long');
    await ended('completed');
    await whenPaused('chat.sendMessage()');
    await shows('tool bash');
    await ended('running');
    agent.open('bash');
    expect(callsOf((await ended('completed'))[0]!)).toEqual(['tool bash ok']);
  });

  test('a tool that throws is failed, and the run goes on', async () => {
    const [run] = await (await play('failure')).ended('completed');
    expect(callsOf(run!)).toEqual(['tool broken failed']);
  });

  test.for(TRANSPORTS)('an approval and the tool after it are two spans of one run, over %s', async ([, path]) => {
    const { agent, shows, ended, decide } = await play('approval', path);
    await shows('approval run_command');
    await decide(true);
    await shows('tool run_command');
    agent.open('run_command');
    const [run] = await ended('completed');
    expect(callsOf(run!)).toEqual(['approval run_command', 'tool run_command ok']);
    const approval = run!.spans.find(({ kind }) => kind === 'approval')!;
    expect(toolSpansOf(run!)[0]!.startMs).toBe(approval.startMs! + approval.durationMs);
  });

  test('a denied call is kept, with no duration', async () => {
    const { shows, ended, decide } = await play('approval');
    await shows('approval run_command');
    await decide(false);
    const [run] = await ended('completed');
    expect(toolSpansOf(run!)).toMatchObject([{ outcome: 'denied', durationMs: 0 }]);
  });

  test.for([
    ['question', 'approval askForConfirmation', ['approval askForConfirmation', 'tool askForConfirmation ok']],
    ['client', 'tool getLocation', ['tool getLocation ok']],
  ] as const)('a %s call that the page answers keeps the run open', async ([scene, state, calls]) => {
    const { shows, ended, supply } = await play(scene);
    await shows(state);
    await supply();
    expect(callsOf((await ended('completed'))[0]!)).toEqual(calls);
  });

  test("a subagent's preliminary results do not end its call", async () => {
    const { agent, page, shows, ended } = await play('subagent');
    await expect.poll(() => page.evaluate('chat.lastMessage && lastCall()?.preliminary')).toBe(true);
    await shows('tool delegate');
    agent.open('delegate');
    expect(callsOf((await ended('completed'))[0]!)).toEqual(['tool delegate ok']);
  });

  test("the server's own retries are not on the wire, and read as waiting", async () => {
    const { states, ended } = await play('retry');
    await ended('completed');
    await expect.poll(states).toEqual(['waiting', 'output', 'idle']);
  });

  test('an error in the stream fails the run', async () => {
    const { ended, shows } = await play('error');
    expect(await ended('failed')).toHaveLength(1);
    await shows('idle');
  });

  test.for(TRANSPORTS)('stop cuts the tool off, over %s', async ([, path]) => {
    const { page, shows, ended } = await play('tool', path);
    await shows('tool bash');
    await page.evaluate('void chat.stop()');
    expect(callsOf((await ended('stopped'))[0]!)).toEqual(['tool bash stopped']);
  });

  test.for(TRANSPORTS)('a server that dies leaves the ending unknown, over %s', async ([, path]) => {
    const { agent, shows, ended } = await play('tool', path);
    await shows('tool bash');
    await agent.close();
    await shows('disconnected');
    expect(callsOf((await ended('unknown'))[0]!)).toEqual(['tool bash unknown']);
  });

  test('a stream that is resumed after a reload carries on the same run, with each call once', async () => {
    const { agent, page, shows, ended, sessions } = await play('repeated');
    await shows('tool bash');
    agent.open('bash#1');
    const stored = async () => callsOf((await sessions())[0]!.runs[0]!);
    await expect.poll(stored).toContain('tool bash ok');
    await page.reload();
    await page.evaluate('void chat.resumeStream()');
    await shows('tool bash');
    await sleep(300);
    for (const call of [2, 3, 4]) agent.open(`bash#${call}`);
    const [run] = await ended('completed');
    expect(callsOf(run!)).toEqual(Array(4).fill('tool bash ok'));
    expect(run!.joined).toBeUndefined();
  });

  test('none of that content was stored', async () => {
    await (await play('failure')).ended('completed');
    const stored = await everythingStored(running);
    expect(stored).toContain('broken');
    expect(stored).not.toContain(MARKER);
  });
});
