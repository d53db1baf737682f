import type { ChatCompletionChunk, ChatCompletionMessageFunctionToolCall } from 'openai/resources';
import { MODEL, TOKENS, type Library } from './stage.ts';
import { sse, vendor } from './vendor.ts';

const HEAD = { id: 'chatcmpl-1', created: 1, model: MODEL };
const usage = { prompt_tokens: TOKENS.input, completion_tokens: TOKENS.output, total_tokens: 150 };

/** `reasoning_content` is not OpenAI's, but what most other servers of this API use. */
type Delta = ChatCompletionChunk.Choice.Delta & { reasoning_content?: string };
const chunk = (delta: Delta, finish_reason: string | null = null) =>
  sse({ ...HEAD, object: 'chat.completion.chunk', choices: [{ index: 0, delta, finish_reason }], usage: null });

export const openAiChat: Library = {
  name: 'OpenAI Chat Completions',
  protocol: 'openai-chat',
  page: `
    import OpenAI from 'openai';
    const client = new OpenAI({ baseURL: location.origin + '/v1', apiKey: 'none', dangerouslyAllowBrowser: true });
    export const embed = (input) => client.embeddings.create({ model: 'embedder', input });
    export async function ask(content, { signal, stream = true, tools = 'run', maxRetries = 2 }) {
      const request = { model: '${MODEL}', messages: [{ role: 'user', content }], ...(stream && { stream, stream_options: { include_usage: true } }) };
      const options = { signal, maxRetries };
      const declared = TOOLS.map((name) => ({ type: 'function', function: { name, parameters: { type: 'object' }, function: () => runTool(name) } }));
      if (tools === 'run') return client.chat.completions.runTools({ ...request, tools: declared }, options).finalContent();
      if (tools) request.tools = declared;
      if (stream) return client.chat.completions.stream(request, options).finalContent();
      return (await client.chat.completions.create(request, options)).choices[0].message.content;
    }`,
  start: vendor({
    isStreamed: (_, body) => body.stream,
    async *encode(beats) {
      const calls: ChatCompletionMessageFunctionToolCall[] = [];
      let content = '';
      yield chunk({ role: 'assistant', content: '' });
      for await (const beat of beats) {
        if (beat.type === 'call') {
          const call = {
            id: beat.id,
            type: 'function',
            function: { name: beat.name, arguments: JSON.stringify(beat.input) },
          } as const;
          const index = calls.push(call) - 1;
          yield chunk({ tool_calls: [{ ...call, index, function: { name: beat.name, arguments: '' } }] });
          yield chunk({ tool_calls: [{ index, function: { arguments: call.function.arguments } }] });
        } else if (beat.type === 'fail') {
          yield sse({ error: { message: beat.text, type: 'server_error' } });
          return {};
        } else if (beat.type === 'reason') yield chunk({ reasoning_content: beat.text });
        else {
          content += beat.text;
          yield chunk({ content: beat.text });
        }
      }
      const finish_reason = calls.length > 0 ? 'tool_calls' : 'stop';
      yield chunk({}, finish_reason);
      yield sse({ ...HEAD, object: 'chat.completion.chunk', choices: [], usage });
      yield 'data: [DONE]\n\n';
      const message = { role: 'assistant', content, ...(calls.length > 0 && { tool_calls: calls }) };
      return { ...HEAD, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage };
    },
  }),
};
