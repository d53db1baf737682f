import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import type { Cast, Library } from '../../support/libraries/stage.ts';
import { importerIn, installA2a } from './packages.ts';

/** An agent that writes what the model does. The call `deploy` is a question, and `weather` needs a sign-in. */
function executor(cast: Cast, { TaskState, Task, Message, Artifact }: any, { AgentEvent }: any) {
  const contexts = new Map<string, string>();
  function report(bus: any, taskId: string, state: string, text?: string) {
    const contextId = contexts.get(taskId);
    const message = text && Message.fromJSON({ messageId: crypto.randomUUID(), role: 'ROLE_AGENT', parts: [{ text }] });
    const status = { state: TaskState[`TASK_STATE_${state}`], message, timestamp: new Date().toISOString() };
    bus.publish(AgentEvent.statusUpdate({ taskId, contextId, status }));
  }
  return {
    async execute({ taskId, contextId, task }: any, bus: any) {
      contexts.set(taskId, contextId);
      const status = { state: 'TASK_STATE_SUBMITTED' };
      bus.publish(AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status })));
      report(bus, taskId, 'WORKING');
      for await (const beat of cast.model()) {
        if (beat.type === 'fail') return report(bus, taskId, 'FAILED', beat.text);
        if (beat.type === 'call' && beat.name === 'deploy')
          return report(bus, taskId, 'INPUT_REQUIRED', beat.input.query);
        if (beat.type === 'call') {
          report(bus, taskId, 'AUTH_REQUIRED', beat.input.query);
          await cast.tool(beat.name);
          report(bus, taskId, 'WORKING');
        } else if (beat.type === 'write') {
          const artifact = Artifact.fromJSON({ artifactId: 'answer', parts: [{ text: beat.text }] });
          bus.publish(AgentEvent.artifactUpdate({ taskId, contextId, artifact, append: false, lastChunk: false }));
        }
      }
      return report(bus, taskId, 'COMPLETED');
    },
    cancelTask: async (taskId: string, bus: any) => report(bus, taskId, 'CANCELED'),
  };
}

/** The SDK's client in the page, and its request handler behind Express. */
export const a2a = (version: '1.0' | '0.3', binding: 'JSONRPC' | 'HTTP+JSON'): Library => ({
  name: `A2A ${version}, ${binding}`,
  protocol: 'a2a',
  folder: installA2a,
  page: `
    import { SendMessageRequest, TaskState } from '@a2a-js/sdk';
    import { JsonRpcTransportFactory, RestTransportFactory } from '@a2a-js/sdk/client';
    import { LegacyJsonRpcTransport, LegacyRestTransport } from '@a2a-js/sdk/compat/v0_3/client';
    const [isRest, isOld] = [${binding !== 'JSONRPC'}, ${version === '0.3'}];
    const endpoint = location.origin + (isRest ? '/rest' : '/rpc');
    const connect = () => isOld
      ? new (isRest ? LegacyRestTransport : LegacyJsonRpcTransport)({ endpoint })
      : new (isRest ? RestTransportFactory : JsonRpcTransportFactory)().create(endpoint, {});
    const options = { serviceParameters: { 'A2A-Version': '${version}' } };
    let contextId, latest;
    export const taskId = () => latest;
    export async function rejoin(id) {
      for await (const _ of (await connect()).resubscribeTask({ id }, options));
    }
    export async function ask(text, { signal, mode }) {
      const client = await connect();
      let state, taskId;
      signal.onabort = () => client.cancelTask({ id: taskId }, options);
      const hear = (value) => {
        contextId = value.contextId;
        latest = taskId = value.id ?? value.taskId;
        state = TaskState[value.status?.state] ?? state;
      };
      for (;;) {
        const message = { messageId: crypto.randomUUID(), role: 'ROLE_USER', parts: [{ text }], contextId, taskId };
        const request = SendMessageRequest.fromJSON({ message, configuration: { returnImmediately: mode === 'poll' } });
        if (mode) hear(await client.sendMessage(request, options));
        else for await (const { payload } of client.sendMessageStream(request, options)) hear(payload.value);
        while (mode === 'poll' && /SUBMITTED|WORKING|AUTH/.test(state)) {
          await new Promise((resolve) => setTimeout(resolve, 200));
          hear(await client.getTask({ id: taskId }, options));
        }
        if (state !== 'TASK_STATE_INPUT_REQUIRED') return state;
        await runTool('approval');
      }
    }`,
  async start(cast) {
    const load = await importerIn(await installA2a());
    const names = ['@a2a-js/sdk', '@a2a-js/sdk/server', '@a2a-js/sdk/server/express', 'express'];
    const [core, server, { jsonRpcHandler, restHandler, UserBuilder }, express] = await Promise.all(names.map(load));
    const card = core.AgentCard.fromJSON({
      name: 'Scripted',
      capabilities: { streaming: true },
      supportedInterfaces: [{ url: '/', protocolBinding: binding, protocolVersion: version }],
    });
    const options = {
      requestHandler: new server.DefaultRequestHandler(
        card,
        new server.InMemoryTaskStore(),
        executor(cast, core, server),
      ),
      userBuilder: UserBuilder.noAuthentication,
      legacyCompat: { enabled: true },
    };
    const app = express.default().use('/rpc', jsonRpcHandler(options)).use('/rest', restHandler(options));
    const listening = app.listen(0, '127.0.0.1');
    await once(listening, 'listening');
    return {
      origin: `http://127.0.0.1:${(listening.address() as AddressInfo).port}`,
      close: () => listening.close().closeAllConnections(),
    };
  },
});
