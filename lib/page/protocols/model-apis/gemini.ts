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
    functionResponse: { id: string; response: unknown };
    executableCode: object;
    codeExecutionResult: { outcome: string };
  }[];
}

interface Chunk {
  modelVersion: string;
  error: unknown;
  promptFeedback: { blockReason: string };
  candidates: { content: Content; finishReason: string }[];
  usageMetadata: {
    promptTokenCount: number;
    candidatesTokenCount: number;
    thoughtsTokenCount: number;
    cachedContentTokenCount: number;
  };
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
          result ? [{ call: result.id, failed: false, output: result.response }] : [],
        ),
    })),
    tools: body.tools?.length,
    wantsJson: config?.responseMimeType === 'application/json',
    maxTokens: config?.maxOutputTokens,
  }),
  decode(reply) {
    const { run } = reply;
    let code = CODE;
    return (frame) => {
      // Without `alt=sse`, a stream is one array of chunks.
      for (const { candidates, usageMetadata: usage, ...chunk } of [frame.json<Chunk | Chunk[]>() ?? []].flat()) {
        const { content, finishReason } = candidates?.[0] ?? {};
        reply.model(chunk.modelVersion);
        for (const { functionCall, codeExecutionResult: result, ...part } of content?.parts ?? []) {
          if (functionCall?.name) reply.call(functionCall.name, functionCall.id);
          else if (part.executableCode) {
            // Code has no id, and may have had no result.
            for (let count = 0; run.knows(code); count++) code = `${CODE}.${count}`;
            run.running(code, CODE, 'provider');
          } else if (result) run.result(code, { failed: result.outcome !== 'OUTCOME_OK' });
          else if (part.thought) run.phase('reasoning');
          else if (part.text || part.inlineData) run.text(part.text);
        }
        if (usage) {
          const output = (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0);
          reply.usage({ input: usage.promptTokenCount, output, cached: usage.cachedContentTokenCount });
        }
        if (chunk.error || chunk.promptFeedback?.blockReason) reply.finish('error');
        else if (finishReason && finishReason !== 'FINISH_REASON_UNSPECIFIED')
          reply.finish(finishReason === 'OTHER' ? 'error' : finishReason);
      }
    };
  },
});
