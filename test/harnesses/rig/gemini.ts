import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { EventSourceParserStream } from 'eventsource-parser/stream';

/** Turns the scripted model's deltas into Gemini's parts. Gemini sends calls whole, with the step's end. */
async function* responsesOf(answer: Response) {
  const calls: { name: string; arguments: string }[] = [];
  const events = answer.body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { data } of events) {
    if (data === '[DONE]') return;
    const { choices, usage } = JSON.parse(data);
    const { reasoning_content: thought, content: text, tool_calls: [call] = [] } = choices[0].delta;
    if (thought || text) yield { parts: [thought ? { text: thought, thought: true } : { text }] };
    if (call?.id) calls.push(call.function);
    else if (call) calls[call.index]!.arguments += call.function.arguments;
    if (!usage) continue;
    yield {
      parts: calls.map(({ name, arguments: text }) => ({ functionCall: { name, args: JSON.parse(text) } })),
      usageMetadata: { promptTokenCount: usage.prompt_tokens, candidatesTokenCount: usage.completion_tokens },
    };
  }
}

function spell({ parts, usageMetadata }: { parts: object[]; usageMetadata?: object }): string {
  const content = { role: 'model', parts: parts.length > 0 ? parts : [{ text: '' }] };
  const candidates = [{ content, finishReason: usageMetadata && 'STOP' }];
  return JSON.stringify({ candidates, usageMetadata, modelVersion: 'gemini-scripted' });
}

/** Puts Gemini's API in front of the scripted model, and returns its address. It does not keep the process alive. */
export async function speakGemini(modelUrl: string): Promise<string> {
  async function translate(request: http.IncomingMessage, response: http.ServerResponse) {
    const { contents, tools }: any = await json(request);
    const messages = contents.map(({ role, parts }: any) => ({
      role: role === 'model' ? 'assistant' : role,
      content: parts.map(({ text }: any) => text).join(' '),
    }));
    const body = JSON.stringify({ messages, tools, stream: true });
    const answer = await fetch(`${modelUrl}/chat/completions`, { method: 'POST', body });
    const isStream = answer.ok && request.url!.includes('alt=sse');
    response.writeHead(answer.status, { 'content-type': isStream ? 'text/event-stream' : 'application/json' });
    if (!answer.ok) return void response.write(await answer.text());
    const parts: object[] = [];
    for await (const piece of responsesOf(answer)) {
      parts.push(...piece.parts);
      if (isStream) response.write(`data: ${spell(piece)}\n\n`);
      else if (piece.usageMetadata) response.write(spell({ ...piece, parts }));
    }
  }

  const server = http.createServer((request, response) =>
    translate(request, response).then(
      () => response.end(),
      () => response.destroy(),
    ),
  );
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
