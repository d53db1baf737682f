import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { MARKER } from '../rig/scripts.ts';
import { MODEL, TOKENS, TOOLS, type Cast, type Library } from '../../support/libraries/stage.ts';
import { importerIn, installLangGraph } from './packages.ts';

/** A tool-calling agent. `deploy` interrupts the graph for approval. */
async function graphOf(load: (name: string) => Promise<any>, cast: () => Cast) {
  const { BaseChatModel } = await load('@langchain/core/language_models/chat_models');
  const { AIMessageChunk } = await load('@langchain/core/messages');
  const { ChatGenerationChunk } = await load('@langchain/core/outputs');
  const { tool } = await load('@langchain/core/tools');
  const { interrupt, MessagesAnnotation, StateGraph } = await load('@langchain/langgraph');
  const { ToolNode, toolsCondition } = await load('@langchain/langgraph/prebuilt');

  async function* chunks() {
    let index = 0;
    for await (const beat of cast().model()) {
      if (beat.type === 'call')
        yield {
          tool_call_chunks: [{ id: beat.id, name: beat.name, args: JSON.stringify(beat.input), index: ++index }],
        };
      else if (beat.type === 'reason') yield { content: [{ type: 'reasoning', reasoning: beat.text, index: 0 }] };
      else if (beat.type === 'write') yield { content: beat.text };
      else throw new Error(JSON.stringify(beat));
    }
    yield { usage_metadata: { input_tokens: TOKENS.input, output_tokens: TOKENS.output, total_tokens: 150 } };
  }
  class Scripted extends BaseChatModel {
    _llmType() {
      return 'scripted';
    }
    getLsParams = () => ({ ls_model_type: 'chat', ls_model_name: MODEL });
    async *_streamResponseChunks(_: unknown, __: unknown, callbacks: any) {
      for await (const fields of chunks()) {
        const text = typeof fields.content === 'string' ? fields.content : '';
        const chunk = new ChatGenerationChunk({ text, message: new AIMessageChunk({ content: '', ...fields }) });
        yield chunk;
        await callbacks?.handleLLMNewToken(text, undefined, undefined, undefined, undefined, { chunk });
      }
    }
  }
  const model = new (Scripted as any)({});
  const run = (name: string) =>
    name === 'deploy' && !interrupt(`Deploy ${MARKER}?`).approved ? 'Declined' : cast().tool(name);
  const tools = TOOLS.map((name) => tool(() => run(name), { name, description: name, schema: { type: 'object' } }));
  return new StateGraph(MessagesAnnotation)
    .addNode('agent', async ({ messages }: any) => ({ messages: [await model.invoke(messages)] }))
    .addNode('tools', new ToolNode(tools))
    .addEdge('__start__', 'agent')
    .addConditionalEdges('agent', toolsCondition)
    .addEdge('tools', 'agent')
    .compile();
}

let current: Cast;
let server: Promise<{ host: string; close(): Promise<void> }> | undefined;

/** The server that `langgraph dev` runs. It keeps global state, so a process has one. */
async function startServer() {
  Object.assign(process.env, { LANGSMITH_TRACING: 'false', LANGGRAPH_CLI_NO_ANALYTICS: '1', LOG_LEVEL: 'error' });
  const load = await importerIn(await installLangGraph());
  const cwd = await mkdtemp(path.join(os.tmpdir(), 'waitlight-langgraph-'));
  Object.assign(globalThis, { scriptedGraph: await graphOf(load, () => current) });
  await writeFile(path.join(cwd, 'graph.mjs'), 'export default globalThis.scriptedGraph;\n');
  const api = await load('@langchain/langgraph-api/server');
  const { host, cleanup } = await api.startServer({
    host: '127.0.0.1',
    port: 0,
    nWorkers: 2,
    cwd,
    graphs: { agent: 'graph.mjs' },
  });
  return { host, close: () => cleanup().then(() => rm(cwd, { recursive: true, force: true })) };
}

export const stopLangGraph = async () => (await server)?.close();

const langGraph = (name: string, source: string): Library => ({
  name: `LangGraph, ${name}`,
  protocol: 'langgraph',
  folder: installLangGraph,
  page: `
    import { Client } from '@langchain/langgraph-sdk';
    const client = new Client({ apiUrl: location.origin, apiKey: null });
    const decide = () => runTool('approval').then(() => ({ approved: true }), () => ({ approved: false }));
    const textOf = ({ content }) => (typeof content === 'string' ? content : content.map(({ text = '' }) => text).join(''));
    ${source}`,
  async start(cast) {
    current = cast;
    return { origin: `http://${(await (server ??= startServer())).host}`, close() {} };
  },
});

export const runStream = (streamMode: string[]) =>
  langGraph(
    streamMode.join(' and '),
    `let thread;
    export async function ask(content, { signal }) {
      thread ??= (await client.threads.create()).thread_id;
      let payload = { input: { messages: [{ role: 'user', content }] } };
      for (;;) {
        const options = { ...payload, signal, streamMode: ${JSON.stringify(streamMode)}, onDisconnect: 'cancel', multitaskStrategy: 'interrupt' };
        for await (const { event } of client.runs.stream(thread, 'agent', options)) if (event === 'error') return 'threw';
        if (signal.aborted) return 'threw';
        const { values, next } = await client.threads.getState(thread);
        if (next.length === 0) return textOf(values.messages.at(-1));
        payload = { command: { resume: await decide() } };
      }
    }`,
  );

export const threadStream = langGraph(
  'thread protocol',
  `let thread;
    export async function open(id = crypto.randomUUID()) {
      thread = client.threads.stream(id, { assistantId: 'agent' });
      void thread.subscribe(['values', 'messages', 'tools', 'lifecycle', 'input']);
    }
    export const threadId = () => thread.threadId;
    export async function ask(content, { signal }) {
      if (!thread) await open();
      const over = Promise.withResolvers();
      signal.addEventListener('abort', () => client.runs.cancel(thread.threadId, run.run_id, true).then(over.resolve));
      const leave = thread.onEvent(async ({ method, params: { namespace, data } }) => {
        if (method === 'input.requested') thread.respondInput({ namespace, interrupt_id: data.interrupt_id, response: await decide() });
        if (method === 'lifecycle' && namespace.length === 0 && /completed|failed/.test(data.event)) over.resolve();
      });
      const run = await thread.submitRun({ input: { messages: [{ role: 'user', content }] } });
      await over.promise.finally(leave);
      return textOf((await client.threads.getState(thread.threadId)).values.messages.at(-1));
    }`,
);
