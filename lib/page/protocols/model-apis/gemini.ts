// Google's Gemini API: generateContent, streamed or whole.
import type { Content, GenerateContentResponse, GenerateContentResponseUsageMetadata, Part } from '@google/genai';
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { IGNORED } from '../../decoding/table';
import { modelApi } from './loop';
import { countsOf, readFields, type FieldsOf, type UsageTable } from './loop/fields';
import type { Reply } from './loop/reply';
import type { Turn } from './loop/request';

interface Body {
  contents: Content[];
  systemInstruction: Content;
  tools: unknown[];
  generationConfig: { maxOutputTokens: number; responseMimeType: string };
  /** Asks for the rest of a reply, with the same contents as before. */
  continuationToken: string;
}

type Chunk = GenerateContentResponse & { error: unknown };

const PATH = /([^/]+):(streamG|g)enerateContent$/;
const CODE = 'code_execution';
const MORE_THAN_TEXT = /(?:Reason|Call|Code|Result|Response|Data|error)":/;

export const USAGE: UsageTable<GenerateContentResponseUsageMetadata> = {
  promptTokenCount: ['input'],
  toolUsePromptTokenCount: ['input'],
  cachedContentTokenCount: ['cached'],
  candidatesTokenCount: ['output'],
  thoughtsTokenCount: ['output', 'reasoning'],
  totalTokenCount: ['total'],
  initialPromptTokenCount: [],
  cacheTokensDetails: [],
  candidatesTokensDetails: [],
  promptTokensDetails: [],
  toolUsePromptTokensDetails: [],
  trafficType: [],
};

const PARTS: FieldsOf<Part, [Reply]> = {
  thought: say.REASONING,
  text: ({ text, thought }, reply) => !thought && reply.text(text),
  inlineData: ({ thought }) => !thought && say.OUTPUT,
  fileData: ({ thought }) => !thought && say.OUTPUT,
  audioTranscription: say.OUTPUT,
  // Arguments that are streamed follow in parts with no name.
  functionCall: ({ functionCall: call }, reply) => (call?.name ? reply.call(call.id, call.name) : say.ACTIVITY),
  functionResponse: ({ functionResponse: { id, name, response } = {} }, reply) =>
    reply.result(id ?? reply.calls[0], { tool: name, failed: Boolean(response?.error), output: response }),
  executableCode: ({ executableCode }) => say.running(executableCode?.id, CODE, { runBy: 'provider' }),
  codeExecutionResult: ({ codeExecutionResult: { id, outcome } = {} }) =>
    say.result(id, { tool: CODE, failed: outcome !== 'OUTCOME_OK' }),
  toolCall: ({ toolCall: { id, toolType } = {} }) => say.running(id, toolType?.toLowerCase(), { runBy: 'provider' }),
  toolResponse: ({ toolResponse: { id, toolType, response } = {} }) =>
    say.result(id, { tool: toolType?.toLowerCase(), output: response }),
  thoughtSignature: IGNORED,
  mediaProcessing: IGNORED,
  mediaResolution: IGNORED,
  partMetadata: IGNORED,
  speechMetadata: IGNORED,
  videoMetadata: IGNORED,
};

function* readChunk({ candidates, ...chunk }: Loose<Chunk>, reply: Reply): Iterable<Facts> {
  const { content, finishReason: reason } = candidates?.find(({ index }) => !index) ?? {};
  yield [reply.model(chunk.modelVersion), content?.parts?.map((part) => readFields(PARTS, part, reply))];
  if (chunk.usageMetadata) reply.usage(countsOf(USAGE, chunk.usageMetadata));
  if (chunk.error || chunk.promptFeedback?.blockReason || reason === 'OTHER') yield reply.finish('error');
  else if (reason && reason !== 'FINISH_REASON_UNSPECIFIED') yield reply.finish(reason);
}

const turnOf = ({ role = 'user', parts = [] }: Loose<Content>): Turn => ({
  role: role === 'model' ? 'assistant' : role,
  content: parts,
  results: [parts]
    .flat()
    .flatMap(({ functionResponse: result }) =>
      result ? { call: result.id, failed: Boolean(result.response?.error), output: result.response } : [],
    ),
});

export const gemini = modelApi<Body>(
  { id: 'gemini', name: 'Gemini API', patterns: { path: /enerateContent$/, text: /"contents":/ } },
  {
    path: PATH,
    isOwn: ({ contents }) => contents,
    signature: /"candidates": ?\[\s*\{\s*"(content|finishReason)"|"(usageMetadata|promptFeedback)"/,
    tokens: (text) =>
      MORE_THAN_TEXT.test(text) || !text.includes('"text"')
        ? undefined
        : /"thought": ?t/.test(text)
          ? 'thought'
          : 'text',
    request: ({ contents = [], generationConfig: config, ...body }, { url }) => ({
      model: PATH.exec(url.pathname)?.[1],
      isStreamed: url.pathname.includes(':stream'),
      system: body.systemInstruction,
      turns: [contents, body.continuationToken ? { role: 'model' } : []].flat().map(turnOf),
      tools: body.tools,
      wantsJson: config?.responseMimeType === 'application/json',
      maxTokens: config?.maxOutputTokens,
    }),
    // Without `alt=sse`, a stream is one array of chunks.
    reader: (reply) => (frame) => [frame.json<Chunk | Chunk[]>() ?? []].flat().map((chunk) => readChunk(chunk, reply)),
  },
);
