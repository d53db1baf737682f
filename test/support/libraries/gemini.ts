import type { Part } from '@google/genai';
import { MODEL, TOKENS, type Library } from './stage.ts';
import { sse, vendor } from './vendor.ts';

const usageMetadata = {
  promptTokenCount: TOKENS.input,
  candidatesTokenCount: TOKENS.output - 10,
  thoughtsTokenCount: 10,
};
const reply = (parts: Part[], finishReason?: string) => ({
  candidates: [{ content: { role: 'model', parts }, finishReason, index: 0 }],
  usageMetadata: finishReason ? usageMetadata : { promptTokenCount: TOKENS.input },
  modelVersion: MODEL,
});
const chunk = (parts: Part[], finishReason?: string) => sse(reply(parts, finishReason)).replaceAll('\n', '\r\n');

export const gemini: Library = {
  name: 'Gemini',
  protocol: 'gemini',
  page: `
    import { GoogleGenAI } from '@google/genai';
    const client = (attempts) => new GoogleGenAI({ apiKey: 'none', httpOptions: { baseUrl: location.origin, retryOptions: { attempts, initialDelay: 0.4 } } });
    export const embed = (contents) => client(1).models.embedContent({ model: 'embedder', contents });
    export async function ask(contents, { signal, stream = true, tools = 'run', maxRetries = 2 }) {
      const declared = { functionDeclarations: TOOLS.map((name) => ({ name })) };
      const answer = async ({ name }) => ({ functionResponse: { name, response: await runTool(name).then((output) => ({ output }), ({ message }) => ({ error: message })) } });
      const callable = { tool: async () => declared, callTool: (calls) => Promise.all(calls.map(answer)) };
      const request = { model: '${MODEL}', contents, config: { abortSignal: signal, tools: tools ? [tools === 'run' ? callable : declared] : undefined } };
      const { models } = client(maxRetries + 1);
      if (!stream) return (await models.generateContent(request)).text;
      let text = '';
      for await (const chunk of await models.generateContentStream(request)) text += chunk.text ?? '';
      return text;
    }`,
  start: vendor({
    isStreamed: (url) => url.includes(':streamGenerateContent'),
    async *encode(beats) {
      const [parts, calls]: [Part[], Part[]] = [[], []];
      for await (const beat of beats) {
        // Calls come whole, together, and with no ids.
        if (beat.type === 'call') calls.push({ functionCall: { name: beat.name, args: beat.input } });
        else if (beat.type === 'fail') {
          yield chunk([], 'SAFETY');
          return {};
        } else {
          parts.push({ text: beat.text, thought: beat.type === 'reason' || undefined });
          yield chunk(parts.slice(-1));
        }
      }
      yield chunk(calls.length > 0 ? calls : [{ text: '' }], 'STOP');
      return reply([...parts, ...calls], 'STOP');
    },
  }),
};
