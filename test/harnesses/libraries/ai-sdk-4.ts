import { json } from 'node:stream/consumers';
import { MODEL, TOKENS, TOOLS, type Cast, type Library } from '../../support/libraries/stage.ts';
import { serve } from '../../support/server.ts';
import { importerIn, installAiSdk4 } from './packages.ts';

async function* parts(cast: Cast) {
  let finishReason = 'stop';
  for await (const beat of cast.model()) {
    if (beat.type === 'call') {
      const call = { toolCallType: 'function', toolCallId: beat.id, toolName: beat.name };
      yield { ...call, type: 'tool-call-delta', argsTextDelta: JSON.stringify(beat.input) };
      yield { ...call, type: 'tool-call', args: JSON.stringify(beat.input) };
      finishReason = 'tool-calls';
    } else if (beat.type === 'reason') yield { type: 'reasoning', textDelta: beat.text };
    else if (beat.type === 'write') yield { type: 'text-delta', textDelta: beat.text };
    else return yield { type: 'error', error: beat };
  }
  yield { type: 'finish', finishReason, usage: { promptTokens: TOKENS.input, completionTokens: TOKENS.output } };
}

/** `useChat` in the page, which runs `deploy`, and `streamText` on the server, which runs the other tools. */
export const aiSdk4: Library = {
  name: 'AI SDK 4',
  protocol: 'ai-sdk-4',
  folder: installAiSdk4,
  page: `
    import { useChat } from '@ai-sdk/react';
    import { createElement } from 'react';
    import { flushSync } from 'react-dom';
    import { createRoot } from 'react-dom/client';
    let chat, answer;
    function Chat() {
      chat = useChat({ maxSteps: 5, body: { model: '${MODEL}' }, onFinish: (message) => (answer = message.content) });
      return null;
    }
    flushSync(() => createRoot(document.createElement('div')).render(createElement(Chat)));
    export async function ask(content, { signal }) {
      signal.onabort = () => chat.stop();
      await chat.append({ role: 'user', content });
      return answer;
    }
    export async function answerCall() {
      const result = await runTool('deploy');
      chat.addToolResult({ toolCallId: chat.messages.at(-1).toolInvocations.at(-1).toolCallId, result });
    }`,
  async start(cast) {
    const { streamText, jsonSchema } = await (await importerIn(await installAiSdk4()))('ai');
    const model = {
      specificationVersion: 'v1',
      provider: 'scripted',
      modelId: MODEL,
      doStream: async () => ({ stream: ReadableStream.from(parts(cast)), rawCall: {} }),
    };
    const tool = (name: string) => ({
      parameters: jsonSchema({ type: 'object' }),
      execute: name === 'deploy' ? undefined : () => cast.tool(name),
    });
    const tools = Object.fromEntries(TOOLS.map((name) => [name, tool(name)]));
    return serve({
      async '/api/chat'(request, response) {
        const { messages }: any = await json(request);
        const result = streamText({ model, messages, tools, maxSteps: 5, toolCallStreaming: true, onError() {} });
        result.pipeDataStreamToResponse(response, { sendReasoning: true });
      },
    });
  },
};
