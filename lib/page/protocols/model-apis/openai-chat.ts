// OpenAI's Chat Completions API, which most other vendors and local servers also speak.
import type { ChatCompletionChunk, ChatCompletionCreateParams, CompletionUsage } from 'openai/resources';
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { IGNORED, read, type Table } from '../../decoding/table';
import { modelApi, type Reader } from './loop';
import { costOf, countsOf, readFields, type FieldsOf, type Priced, type UsageTable } from './loop/fields';
import type { Reply } from './loop/reply';
import { turnOf } from './loop/request';

interface Call {
  index: number;
  id: string;
  function: { name: string };
  custom: { name: string };
}

/** The published fields, and those that other servers add. */
interface Delta extends Omit<ChatCompletionChunk.Choice.Delta, 'content' | 'tool_calls'> {
  content: string | { type: string; text: string }[];
  tool_calls: Call[];
  reasoning: string;
  reasoning_content: string;
  reasoning_text: string;
  reasoning_details: unknown[];
  thinking: string;
  extra_content: { google: { thought: boolean } };
  /** Groq's own tools, told once as they start and again with their output. */
  executed_tools: { index: number; type: string; output: unknown }[];
  audio: unknown;
  images: unknown[];
  annotations: unknown;
}

type Usage = CompletionUsage & Priced & { prompt_cache_hit_tokens: number; cached_tokens: number };

export interface Chunk {
  model: string;
  error: unknown;
  usage: Usage;
  /** What llama.cpp's server sends in place of `usage`. */
  timings: object;
  x_groq: { usage: Usage; error: unknown };
  choices: { index: number; delta: Delta; message: Delta; finish_reason: string; error: unknown; usage: Usage }[];
}

const USAGE: UsageTable<CompletionUsage> = {
  prompt_tokens: ['input'],
  completion_tokens: ['output'],
  total_tokens: ['total'],
  prompt_tokens_details: { cached_tokens: ['cached'], cache_write_tokens: ['cacheWrite'], audio_tokens: [] },
  completion_tokens_details: {
    reasoning_tokens: ['reasoning'],
    accepted_prediction_tokens: [],
    rejected_prediction_tokens: [],
    audio_tokens: [],
  },
};
const TIMINGS = { cache_n: ['input', 'cached'], prompt_n: ['input'], predicted_n: ['output'] };

/** Some servers repeat a call's id and name in each of its deltas. `begun` tells those from new calls. */
function* readCalls(calls: Loose<Call>[] = [], reply: Reply, begun: Set<string>): Iterable<Facts> {
  for (const [place, { index = place, id = '', function: plain, custom = plain }] of calls.entries()) {
    const [byId, byName] = [`${index} ${id}`, `${index} ${custom?.name}`];
    if (!custom?.name || begun.has(id ? byId : byName)) yield say.ACTIVITY;
    // Others give one id to all their calls.
    else yield reply.call(begun.has(id) ? undefined : id, custom.name);
    if (custom?.name) begun.add(byId).add(byName).add(id);
  }
}

const BLOCKS: Table<{ text: string }, [Reply]> = {
  text: ({ text }, reply) => !!text && reply.text(text),
  thinking: say.REASONING,
  reference: IGNORED,
};

const DELTA: FieldsOf<Delta, [Reply, Set<string>]> = {
  reasoning: say.REASONING,
  reasoning_content: say.REASONING,
  reasoning_text: say.REASONING,
  thinking: say.REASONING,
  reasoning_details: ({ reasoning_details, content }) => !content && reasoning_details?.length !== 0 && say.REASONING,
  content({ content, extra_content: extra }, reply) {
    if (Array.isArray(content)) return content.map((block) => read(BLOCKS, block.type, block, reply));
    return extra?.google?.thought && !content?.includes('<thought>') ? say.REASONING : reply.text(content);
  },
  refusal: (_, reply) => ((reply.isDeclined = true), say.OUTPUT),
  audio: say.OUTPUT,
  images: ({ images }) => images?.length !== 0 && say.OUTPUT,
  tool_calls: ({ tool_calls }, ...more) => readCalls(tool_calls, ...more),
  function_call: ({ function_call, tool_calls }, ...more) =>
    !tool_calls?.length && readCalls([{ function: function_call }], ...more),
  executed_tools: ({ executed_tools }) =>
    executed_tools?.map(({ index, type, output }) => [
      say.about({ snapshot: output != null }, say.running(`hosted.${index}`, type, { runBy: 'provider' })),
      output != null && say.result(`hosted.${index}`, { output }),
    ]),
  role: IGNORED,
  annotations: IGNORED,
  extra_content: IGNORED,
};

export function chunkReader(reply: Reply): Reader {
  const begun = new Set<string>();
  return function* (frame): Iterable<Facts> {
    if (frame.text === '[DONE]') return yield reply.done();
    const { model, choices, timings, x_groq: groq, ...chunk } = frame.json<Chunk>() ?? {};
    const { message, delta, finish_reason: reason, ...choice } = choices?.find(({ index }) => !index) ?? {};
    yield [reply.model(model), readFields(DELTA, delta ?? message ?? {}, reply, begun)];
    const usage = chunk.usage ?? choice.usage ?? groq?.usage;
    const cached = usage?.prompt_cache_hit_tokens ?? usage?.cached_tokens;
    if (usage) reply.usage({ cached, cost: costOf(usage), ...countsOf(USAGE, usage) });
    else if (timings) reply.usage(countsOf(TIMINGS, timings));
    if (reason === 'tool_calls') begun.clear();
    if (chunk.error || choice.error || groq?.error) yield reply.finish('error');
    else if (reason) yield reply.finish(reason);
  };
}

/** With no quote in front of them all, the search can skip ahead, and takes half the time. */
const MORE_THAN_TEXT =
  /(?:finish_reason"|_calls?"|_tools"|"usage"|"error"|"refusal"|"thinking"|"thought"|"reasoning\w*"): ?(?:[{t]|"[^"]|\[[^\]])/;

const MORE_THAN_A_PIECE = /(?:finish_reason"|_tools"|"usage"|"error"|"refusal"|"name"|"content"): ?(?:[[{]|"[^"])/;

/** Servers order a chunk's fields as they like, so a token is known by what it lacks. */
export function tokenOf(text: string): string | undefined {
  const field = MORE_THAN_TEXT.exec(text)?.[0];
  if (!field) return text.includes('delta"') ? 'text' : undefined;
  if (MORE_THAN_A_PIECE.test(text)) return undefined;
  return text.includes('"arguments"') ? 'arguments' : field.startsWith('"reasoning') ? 'reasoning' : undefined;
}

export const openAiChat = modelApi<ChatCompletionCreateParams>(
  { id: 'openai-chat', name: 'OpenAI Chat Completions', patterns: { path: /\/completions?\/?$/, text: /"messages":/ } },
  {
    path: /\/chat\/completions\/?$/,
    isOwn: ({ messages }) => Array.isArray(messages),
    signature: /"object": ?"chat\.completion|"(delta|message)": ?\{.*"finish_reason"|"choices": ?\[\s*\{[^{]*"delta"/s,
    tokens: tokenOf,
    request: (body) => ({
      model: body.model,
      isStreamed: Boolean(body.stream),
      turns: (body.messages ?? []).map(turnOf),
      tools: body.tools ?? body.functions,
      isForced: typeof body.tool_choice === 'object' && body.tool_choice?.type !== 'allowed_tools',
      wantsJson: body.response_format?.type?.startsWith('json'),
      maxTokens: body.max_completion_tokens ?? body.max_tokens ?? undefined,
    }),
    reader: chunkReader,
  },
);
