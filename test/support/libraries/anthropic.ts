import type { RawMessageStreamEvent } from '@anthropic-ai/sdk/resources';
import { MODEL, TOKENS, type Library } from './stage.ts';
import { sse, vendor } from './vendor.ts';

const event = (type: RawMessageStreamEvent['type'] | 'error' | 'ping', fields = {}) => sse({ type, ...fields }, type);
const usage = { input_tokens: TOKENS.input - 100, cache_read_input_tokens: 100, output_tokens: 1 };

export const anthropic: Library = {
  name: 'Anthropic Messages',
  protocol: 'anthropic',
  page: `
    import Anthropic from '@anthropic-ai/sdk';
    import { betaTool } from '@anthropic-ai/sdk/helpers/beta/json-schema';
    const base = new Anthropic({ baseURL: location.origin, apiKey: 'none', dangerouslyAllowBrowser: true });
    const model = '${MODEL}';
    export const embed = (content) => base.messages.countTokens({ model, messages: [{ role: 'user', content }] });
    export async function ask(content, { signal, stream = true, tools = 'run', maxRetries = 2 }) {
      const client = base.withOptions({ maxRetries });
      const request = { model, max_tokens: 1000, messages: [{ role: 'user', content }] };
      if (tools) request.tools = TOOLS.map((name) => betaTool({ name, description: name, inputSchema: { type: 'object' }, run: () => runTool(name) }));
      const message = await (tools === 'run' ? client.beta.messages.toolRunner({ ...request, stream }, { signal }).runUntilDone()
        : stream ? client.messages.stream(request, { signal }).finalMessage() : client.messages.create(request, { signal }));
      return message.content.map(({ text = '' }) => text).join('');
    }`,
  start: vendor({
    isStreamed: (_, body) => body.stream,
    async *encode(beats) {
      const content: any[] = [];
      const message = {
        id: 'msg_1',
        type: 'message',
        role: 'assistant',
        model: MODEL,
        content,
        stop_reason: null,
        usage,
      };
      const delta = (delta: object) => event('content_block_delta', { index: content.length - 1, delta });
      function* turnTo(content_block?: object) {
        if (content.length > 0) yield event('content_block_stop', { index: content.length - 1 });
        if (content_block)
          yield event('content_block_start', { index: content.push(content_block) - 1, content_block });
      }

      yield event('message_start', { message });
      yield event('ping');
      for await (const beat of beats) {
        const last = content.at(-1);
        if (last?.type === 'server_tool_use')
          yield* turnTo({ type: 'web_search_tool_result', tool_use_id: last.id, content: [] });
        if (beat.type === 'call') {
          const block =
            beat.name === 'hosted'
              ? { type: 'server_tool_use', name: 'web_search' }
              : { type: 'tool_use', name: beat.name };
          yield* turnTo({ ...block, id: beat.id, input: {} });
          yield delta({ type: 'input_json_delta', partial_json: JSON.stringify(beat.input) });
        } else if (beat.type === 'fail') {
          yield event('error', { error: { type: 'overloaded_error', message: beat.text } });
          return {};
        } else if (beat.type === 'reason') {
          yield* turnTo({ type: 'thinking', thinking: '', signature: '' });
          yield delta({ type: 'thinking_delta', thinking: beat.text });
        } else {
          if (last?.type !== 'text') yield* turnTo({ type: 'text', text: '' });
          content.at(-1).text += beat.text;
          yield delta({ type: 'text_delta', text: beat.text });
        }
      }
      yield* turnTo();
      const stop_reason = content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
      yield event('message_delta', { delta: { stop_reason }, usage: { output_tokens: TOKENS.output } });
      yield event('message_stop');
      return { ...message, stop_reason, usage: { ...usage, output_tokens: TOKENS.output } };
    },
  }),
};
