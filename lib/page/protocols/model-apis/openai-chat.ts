// OpenAI's Chat Completions API, which most other vendors and local servers also speak.
import type { Loose } from '../../../model/json';
import type { Frame } from '../../framing/frame';
import { modelApi } from './loop';
import type { Reply } from './loop/reply';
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
  content: string | { type: string; text: string }[];
  refusal: string;
  reasoning: string;
  reasoning_content: string;
  reasoning_text: string;
  reasoning_details: unknown[];
  thinking: string;
  extra_content: { google: { thought: boolean } };
  tool_calls: { index: number; id: string; function: { name: string }; custom: { name: string } }[];
  function_call: { name: string };
  /** Groq's own tools, told once as they start and again with their output. */
  executed_tools: { index: number; type: string; output: unknown }[];
}

interface Usage {
  prompt_tokens: number;
  completion_tokens: number;
  prompt_tokens_details: { cached_tokens: number };
  prompt_cache_hit_tokens: number;
  cost: number;
}

interface Chunk {
  model: string;
  error: unknown;
  usage: Usage;
  /** What llama.cpp's server sends in place of `usage`. */
  timings: { cache_n: number; prompt_n: number; predicted_n: number };
  x_groq: { usage: Usage; error: unknown };
  choices: { index: number; delta: Message; message: Message; finish_reason: string; error: unknown }[];
}

/** With no quote in front of them all, the search can skip ahead, and takes half the time. */
const MORE_THAN_TEXT =
  /(?:finish_reason"|_calls?"|_tools"|"usage"|"error"|"refusal"|"thinking"|"reasoning\w*"): ?["[{]/;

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
  decode: readChunks,
});

export function readChunks(reply: Reply): (frame: Frame) => void {
  const { run } = reply;
  /** Some servers repeat a call's id and name in each of its deltas. */
  const begun = new Set<unknown>();
  let isAnswering = false;
  let isRefused = false;

  function readText({ content, refusal, extra_content: extra, ...delta }: Loose<Message>): void {
    const thought = delta.reasoning_content || delta.reasoning || delta.reasoning_text || delta.thinking;
    const blocks = Array.isArray(content) ? content : [{ type: 'text', text: content || refusal }];
    if (thought || (delta.reasoning_details?.length && !content)) run.phase('reasoning');
    for (const { type, text } of blocks) {
      if (type === 'thinking' || (text && extra?.google?.thought && !text.includes('<thought>')))
        run.phase('reasoning');
      else if (text) run.text(text);
    }
    isRefused ||= Boolean(refusal);
    isAnswering = Boolean(blocks.at(-1)?.text) && !run.needsText;
  }

  function readCalls({
    function_call: only,
    tool_calls: calls = only ? [{ function: only }] : [],
    executed_tools: hosted,
  }: Loose<Message>): void {
    for (const [place, { index = place, id, function: plain, custom = plain }] of (calls ?? []).entries()) {
      if (!custom?.name || begun.has(id || index)) run.beat();
      else reply.call(custom.name, id);
      if (custom?.name) begun.add(id).add(index);
    }
    for (const { index, type, output } of hosted ?? []) {
      run.running(`hosted.${index}`, type, 'provider');
      if (output != null) run.result(`hosted.${index}`, { output });
    }
    if (calls?.length || hosted?.length) isAnswering = false;
  }

  return (frame) => {
    if (frame.text === '[DONE]') return reply.done('stop');
    if (isAnswering && !MORE_THAN_TEXT.test(frame.text)) return run.phase('output');
    const {
      model,
      choices,
      timings,
      x_groq: groq,
      usage = groq?.usage,
      error = groq?.error,
    } = frame.json<Chunk>() ?? {};
    const { message, delta = message, finish_reason: reason, ...choice } = choices?.find(({ index }) => !index) ?? {};
    reply.model(model);
    readText(delta ?? {});
    readCalls(delta ?? {});
    if (usage) {
      const cached = usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens;
      reply.usage({ input: usage.prompt_tokens, output: usage.completion_tokens, cached, cost: usage.cost });
    }
    if (timings?.prompt_n !== undefined && !usage) {
      const { cache_n: cached = 0, prompt_n: fresh, predicted_n: output } = timings;
      reply.usage({ input: cached + fresh, output, cached });
    }
    if (!error && !choice.error && !reason) return;
    isAnswering = false;
    if (reason === 'tool_calls') begun.clear();
    reply.finish(error || choice.error ? 'error' : isRefused ? 'refusal' : reason);
  };
}
