// An agent and a page, both built on ACP's own library. The test speaks for the model and the tools.
import type { Socket } from 'node:net';
import { createNodeHttpHandler, createNodeWebSocketUpgradeHandler } from '@agentclientprotocol/sdk/experimental/node';
import { AcpServer } from '@agentclientprotocol/sdk/experimental/server';
import * as v2 from '@agentclientprotocol/sdk/experimental/v2/unstable';
import * as v1 from '@agentclientprotocol/sdk/unstable';
import { WebSocketServer } from 'ws';
import { bundle } from '../../support/bundle.ts';
import { serve } from '../../support/server.ts';

export const SECRET = 'secret-7f3a91';
export const SESSION = 'chat';
export const words = { messageId: 'm', content: { type: 'text', text: SECRET } };

const info = { name: 'test', version: '1' };
const MODEL = { name: 'Model', category: 'model', type: 'select' as const, currentValue: 'scripted', options: [] };
const USAGE = { totalTokens: 150, inputTokens: 120, outputTokens: 30 };

const client = (version: number, transport: string) => `
  import * as acp from '@agentclientprotocol/sdk/${version === 1 ? 'unstable' : 'experimental/v2/unstable'}';
  import { ${transport === 'http' ? 'createHttpStream' : 'createWebSocketStream'} as open }
    from '@agentclientprotocol/sdk/experimental/${transport}-client';
  const byUser = () => new Promise((resolve) => (window.reply = (answer) => (delete window.reply, resolve(answer))));
  const { agent } = acp.client()
    .onNotification('session/update', () => {})
    .onRequest('session/request_permission', byUser)
    .onRequest('elicitation/create', byUser)
    .connect(open('${transport}://' + location.host + '/acp'));
  const capabilities = { elicitation: { form: {} } };
  const hello = { protocolVersion: ${version}, info: ${JSON.stringify(info)}, capabilities, clientCapabilities: capabilities };
  window.ready = agent.request('initialize', hello);
  window.agent = agent;`;

export async function startAgent(version: 1 | 2, transport: 'ws' | 'http') {
  /** The library's handle on the latest connection, loosely typed so that one test can drive both versions. */
  let peer: {
    notify(method: string, params: object): Promise<void>;
    request(method: string, params: object): Promise<unknown>;
  };
  let turn: PromiseWithResolvers<v1.PromptResponse> | undefined;
  const arrived = new Set<'prompt' | 'cancel'>();

  const update = (fields: object, sessionId = SESSION) => peer.notify('session/update', { sessionId, update: fields });
  const state = (name: string, more = {}) => update({ sessionUpdate: 'state_update', state: name, ...more });
  async function replay() {
    await update({ sessionUpdate: 'agent_message_chunk', ...words });
    await update({ sessionUpdate: 'tool_call_update', toolCallId: 'old', name: 'old', status: 'completed' });
  }

  const first = () =>
    v1
      .agent()
      .onRequest('initialize', () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }))
      .onRequest('session/new', () => ({ sessionId: SESSION, configOptions: [{ id: 'model', ...MODEL }] }))
      .onRequest('session/load', (context) => ((peer = context.client), replay().then(() => ({}))))
      .onNotification('session/cancel', () => void arrived.add('cancel'))
      .onRequest('session/prompt', (context) => {
        [peer, turn] = [context.client, Promise.withResolvers()];
        arrived.add('prompt');
        return turn.promise;
      });
  const second = () =>
    v2
      .agent()
      .onRequest('initialize', () => ({ protocolVersion: 2, info, capabilities: { session: {} } }))
      .onRequest('session/new', () => ({ sessionId: SESSION, configOptions: [{ configId: 'model', ...MODEL }] }))
      .onRequest('session/resume', async (context) => {
        peer = context.client as typeof peer;
        await replay();
        await update({ sessionUpdate: 'replay_complete' });
        await state('running');
        return {};
      })
      .onNotification('session/cancel', () => void arrived.add('cancel'))
      .onRequest('session/prompt', async (context) => {
        peer = context.client as typeof peer;
        await state('running');
        arrived.add('prompt');
        return { messageId: 'prompt' };
      });

  const acp = new AcpServer({ createAgent: version === 1 ? first : second });
  const served = await serve({
    '/': '<!doctype html><script src="/client.js"></script>',
    '/client.js': await bundle(client(version, transport)),
    '/acp'(request, response) {
      // Firefox holds a response back until its first byte, which would be the library's first keepalive.
      if (request.method === 'GET') response.flushHeaders = () => void response.write(':\n\n');
      createNodeHttpHandler(acp)(request, response);
    },
  });
  served.server.on('upgrade', createNodeWebSocketUpgradeHandler(acp, new WebSocketServer({ noServer: true })));
  const sockets: Socket[] = [];
  served.server.on('connection', (socket) => sockets.push(socket));
  const die = () => sockets.forEach((socket) => socket.destroy());

  return {
    origin: served.origin,
    update,
    /** True once for each that has arrived. */
    take: (what: 'prompt' | 'cancel') => arrived.delete(what),
    call: (toolCallId: string, fields: object, sessionId?: string) =>
      update(
        {
          sessionUpdate: version === 1 ? 'tool_call' : 'tool_call_update',
          toolCallId,
          title: SECRET,
          rawInput: { SECRET },
          ...fields,
        },
        sessionId,
      ),
    progress: (toolCallId: string, status: string, sessionId?: string) =>
      update({ sessionUpdate: 'tool_call_update', toolCallId, status, rawOutput: SECRET }, sessionId),
    askLeave(toolCallId: string, sessionId = SESSION) {
      const toolCall = { toolCallId, title: SECRET };
      const options = [
        { optionId: 'a', name: SECRET, kind: 'allow_once' },
        { optionId: 'b', name: SECRET, kind: 'reject_once' },
      ];
      const about = version === 1 ? { toolCall } : { title: SECRET, subject: { type: 'tool_call', toolCall } };
      return peer.request('session/request_permission', { sessionId, options, ...about });
    },
    askQuestion: () =>
      peer.request('elicitation/create', {
        sessionId: SESSION,
        mode: 'form',
        message: SECRET,
        requestedSchema: { type: 'object', properties: {} },
      }),
    async end(stopReason: 'end_turn' | 'cancelled' | 'error') {
      if (version === 2) await state('idle', { stopReason, usage: USAGE, error: { code: -32603, message: SECRET } });
      else if (stopReason === 'error') turn!.reject(new Error(SECRET));
      else turn!.resolve({ stopReason, usage: USAGE });
    },
    die,
    async close() {
      die();
      await Promise.all([acp.close(), served.close()]);
    },
  };
}
