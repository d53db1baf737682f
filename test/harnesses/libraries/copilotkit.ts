import { MODEL, TOKENS, type Cast, type Library } from '../../support/libraries/stage.ts';
import { serve } from '../../support/server.ts';
import { importerIn, installCopilotKit } from './packages.ts';

async function* parts(cast: Cast) {
  const id = crypto.randomUUID();
  let [open, reason] = [undefined as string | undefined, 'stop'];
  for await (const beat of cast.model()) {
    const kind = beat.type === 'reason' ? 'reasoning' : beat.type === 'write' ? 'text' : undefined;
    if (open && open !== kind) yield { type: `${open}-end`, id: open + id };
    if (kind && open !== kind) yield { type: `${kind}-start`, id: kind + id };
    open = kind;
    if (beat.type === 'call') {
      yield { type: 'tool-input-start', id: beat.id, toolName: beat.name };
      yield { type: 'tool-call', toolCallId: beat.id, toolName: beat.name, input: JSON.stringify(beat.input) };
      reason = 'tool-calls';
    } else if (kind && 'text' in beat) yield { type: `${kind}-delta`, id: kind + id, delta: beat.text };
    else return yield { type: 'error', error: new Error(JSON.stringify(beat)) };
  }
  if (open) yield { type: `${open}-end`, id: open + id };
  const usage = { inputTokens: { total: TOKENS.input }, outputTokens: { total: TOKENS.output } };
  yield { type: 'finish', finishReason: { unified: reason }, usage };
}

/** CopilotKit's core in the page, which runs `deploy`, and its runtime with the built-in agent, which runs the other tools. */
export const copilotKit = (transport: 'rest' | 'single'): Library => ({
  name: `CopilotKit, ${transport}`,
  protocol: 'ag-ui',
  folder: installCopilotKit,
  page: `
    import { CopilotKitCore } from '@copilotkit/core';
    const tools = [{ name: 'deploy', description: 'deploy', handler: () => runTool('deploy') }];
    const core = new CopilotKitCore({ runtimeUrl: location.origin + '/api/copilotkit', runtimeTransport: '${transport}', tools });
    const ready = new Promise((resolve) => core.subscribe({ onAgentsChanged: ({ agents }) => agents.default && resolve(agents.default) }));
    export const threadId = async () => (await ready).threadId;
    export const connect = async (threadId) => core.connectAgent({ agent: Object.assign(await ready, { threadId }) });
    export async function suggest() {
      await ready;
      core.addSuggestionsConfig({ instructions: 'Offer next steps', available: 'always' });
      core.reloadSuggestions('default');
    }
    export async function ask(content, { signal }) {
      const agent = await ready;
      signal.onabort = () => core.stopAgent({ agent });
      agent.addMessage({ id: crypto.randomUUID(), role: 'user', content });
      await core.runAgent({ agent });
      return agent.messages.at(-1).content;
    }`,
  async start(cast) {
    process.env.COPILOTKIT_TELEMETRY_DISABLED = 'true';
    const load = await importerIn(await installCopilotKit());
    const { BuiltInAgent, CopilotRuntime, defineTool } = await load('@copilotkit/runtime/v2');
    const { createCopilotNodeListener } = await load('@copilotkit/runtime/v2/node');
    const { z } = await load('zod');
    const model = {
      specificationVersion: 'v3',
      provider: 'scripted',
      modelId: MODEL,
      supportedUrls: {},
      doStream: async () => ({ stream: ReadableStream.from(parts(cast)) }),
    };
    const tools = ['search', 'weather'].map((name) =>
      defineTool({
        name,
        description: name,
        parameters: z.object({ query: z.string() }),
        execute: () => cast.tool(name),
      }),
    );
    const runtime = new CopilotRuntime({ agents: { default: new BuiltInAgent({ model, tools, maxSteps: 5 }) } });
    const mode = transport === 'single' ? 'single-route' : 'multi-route';
    return serve({ '*': createCopilotNodeListener({ runtime, basePath: '/api/copilotkit', mode }) });
  },
});
