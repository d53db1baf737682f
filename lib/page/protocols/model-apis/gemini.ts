// Google's Gemini API: generateContent, streamed or whole.
import { modelApi } from './loop';

interface Body {
  contents: Content[];
  systemInstruction: Content;
  tools: { functionDeclarations: unknown[] }[];
  generationConfig: { maxOutputTokens: number; responseMimeType: string };
}

interface Content {
  role: string;
  parts: {
    text: string;
    thought: boolean;
    inlineData: object;
    functionCall: { id: string; name: string };
    functionResponse: { id: string; response: { error: unknown } };
    executableCode: object;
    codeExecutionResult: { outcome: string };
  }[];
}

interface Chunk {
  modelVersion: string;
  error: unknown;
  promptFeedback: { blockReason: string };
  candidates: { content: Content; finishReason: string }[];
  usageMetadata: { promptTokenCount: number; candidatesTokenCount: number; thoughtsTokenCount: number };
}

const PATH = /([^/]+):(streamG|g)enerateContent$/;
const CODE = 'code_execution';

export const gemini = modelApi<Body>({
  id: 'gemini',
  name: 'Gemini API',
  patterns: { path: /enerateContent$/, text: /"contents":/ },
  path: PATH,
  isOwn: ({ contents }) => contents,
  signature: /"candidates": ?\[\s*\{\s*"(content|finishReason)"|"(usageMetadata|promptFeedback)"/,
  read: ({ contents = [], generationConfig: config, ...body }, { url }) => ({
    model: PATH.exec(url.pathname)?.[1],
    isStreamed: url.pathname.includes(':stream'),
    system: body.systemInstruction,
    turns: [contents].flat().map(({ role = 'user', parts = [] }) => ({
      role: role === 'model' ? 'assistant' : role,
      content: parts,
      results: [parts]
        .flat()
        .flatMap(({ functionResponse: result }) =>
          result ? [{ call: result.id, failed: Boolean(result.response?.error) }] : [],
        ),
    })),
    tools: body.tools?.length,
    wantsJson: config?.responseMimeType === 'application/json',
    maxTokens: config?.maxOutputTokens,
  }),
  decode: (reply) => (frame) => {
    // Without `alt=sse`, a stream is one array of chunks.
    for (const { candidates, usageMetadata: usage, ...chunk } of [frame.json<Chunk | Chunk[]>() ?? []].flat()) {
      const { content, finishReason } = candidates?.[0] ?? {};
      reply.model(chunk.modelVersion);
      for (const { functionCall, codeExecutionResult: result, ...part } of content?.parts ?? []) {
        if (functionCall?.name) reply.call(functionCall.name, functionCall.id);
        else if (part.executableCode) {
          reply.emit({ type: 'call', call: CODE, tool: CODE });
          reply.emit({ type: 'tool', call: CODE });
        } else if (result)
          reply.emit({ type: 'result', call: CODE, outcome: result.outcome === 'OUTCOME_OK' ? 'ok' : 'failed' });
        else if (part.thought) reply.reasoning();
        else if (part.text || part.inlineData) reply.output();
      }
      if (usage)
        reply.usage(usage.promptTokenCount, (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0));
      if (chunk.error || chunk.promptFeedback?.blockReason) reply.end('failed');
      else if (finishReason === 'CONTINUATION') reply.end('resend');
      else if (finishReason === 'STOP' || finishReason === 'MAX_TOKENS') reply.finish();
      else if (finishReason) reply.end('failed');
    }
  },
});
