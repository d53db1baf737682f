// OpenAI's Chat Completions API, which most other vendors and local servers also speak.
import { modelApi } from './loop';
import { turnOf, type ChatMessage } from './loop/request';

interface Body {
  model: string;
  stream: boolean;
  messages: ChatMessage[];
  tools: unknown[];
  tool_choice: string | object;
  response_format: { type: string };
  max_tokens: number;
  max_completion_tokens: number;
}

interface Message {
  content: string;
  refusal: string;
  reasoning: string;
  reasoning_content: string;
  tool_calls: { index: number; id: string; function: { name: string }; custom: { name: string } }[];
}

interface Chunk {
  model: string;
  error: unknown;
  usage: { prompt_tokens: number; completion_tokens: number };
  choices: { index: number; delta: Message; message: Message; finish_reason: string }[];
}

/** With no quote in front of them all, the search can skip ahead, and takes half the time. */
const MORE_THAN_TEXT = /(?:finish_reason"|tool_calls"|"usage"|"error"|"reasoning\w*"): ?["[{]/;

export const openAiChat = modelApi<Body>({
  id: 'openai-chat',
  name: 'OpenAI Chat Completions',
  patterns: { path: /\/completions?\/?$/, text: /"messages":/ },
  path: /\/chat\/completions\/?$/,
  isOwn: ({ messages }) => Array.isArray(messages),
  signature: /"object": ?"chat\.completion|"(delta|message)": ?\{.*"finish_reason"|"choices": ?\[\s*\{[^{]*"delta"/s,
  read: (body) => ({
    model: body.model,
    isStreamed: body.stream,
    turns: (body.messages ?? []).map(turnOf),
    tools: body.tools?.length,
    isForced: typeof body.tool_choice === 'object',
    wantsJson: body.response_format?.type?.startsWith('json'),
    maxTokens: body.max_completion_tokens ?? body.max_tokens,
  }),
  decode(reply) {
    /** Some servers repeat a call's id and name in each of its deltas. */
    const begun = new Set<unknown>();
    let isAnswering = false;
    return (frame) => {
      if (frame.text === '[DONE]') return reply.end();
      if (isAnswering && !MORE_THAN_TEXT.test(frame.text)) return reply.output();
      const { model, error, usage, choices } = frame.json<Chunk>() ?? {};
      const { message, delta = message, finish_reason: reason } = choices?.find(({ index }) => !index) ?? {};
      reply.model(model);
      if (delta?.reasoning_content || delta?.reasoning) reply.reasoning();
      const text = delta?.content || delta?.refusal;
      isAnswering = text ? reply.text(String(text)) : false;
      for (const [place, { index = place, id, function: plain, custom = plain }] of (
        delta?.tool_calls ?? []
      ).entries()) {
        isAnswering = false;
        if (!custom?.name || begun.has(id || index)) reply.emit({ type: 'beat' });
        else reply.call(custom.name, id);
        if (custom?.name) begun.add(id).add(index);
      }
      if (usage) reply.usage(usage.prompt_tokens, usage.completion_tokens);
      if (error || reason === 'error') reply.end('failed');
      else if (reason) {
        isAnswering = false;
        begun.clear();
        reply.finish();
      }
    };
  },
});
