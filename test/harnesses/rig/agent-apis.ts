// Anthropic's Messages API and OpenAI's Responses API, in front of the scripted model.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { USAGE } from './model.ts';

/** A stretch of one kind of output. `text` is all of it so far, and `delta` its latest piece. */
interface Block {
  kind: 'thought' | 'text' | 'call';
  index: number;
  id: string;
  name?: string;
  text: string;
  delta: string;
}

interface Api {
  /** The request's conversation, with one assistant message for each step. */
  messages(body: any): { role: string; content: unknown }[];
  begin(id: string, model: string): object[];
  open(block: Block): object[];
  piece(block: Block): object[];
  close(block: Block): object[];
  end(id: string, hasCalls: boolean): object[];
}

const [input_tokens, output_tokens] = [USAGE.prompt_tokens, USAGE.completion_tokens];

const MESSAGES: Api = {
  messages: ({ messages }) => messages,
  begin: (id, model) => [
    {
      type: 'message_start',
      message: {
        id,
        type: 'message',
        role: 'assistant',
        model,
        content: [],
        usage: { input_tokens, output_tokens: 1 },
      },
    },
  ],
  open({ kind, index, id, name }) {
    const blocks = {
      thought: { type: 'thinking', thinking: '', signature: 'none' },
      text: { type: 'text', text: '' },
      call: { type: 'tool_use', id, name, input: {} },
    };
    return [{ type: 'content_block_start', index, content_block: blocks[kind] }];
  },
  piece({ kind, index, delta }) {
    const deltas = {
      thought: { type: 'thinking_delta', thinking: delta },
      text: { type: 'text_delta', text: delta },
      call: { type: 'input_json_delta', partial_json: delta },
    };
    return [{ type: 'content_block_delta', index, delta: deltas[kind] }];
  },
  close: ({ index }) => [{ type: 'content_block_stop', index }],
  end: (_, hasCalls) => [
    { type: 'message_delta', delta: { stop_reason: hasCalls ? 'tool_use' : 'end_turn' }, usage: { output_tokens } },
    { type: 'message_stop' },
  ],
};

function itemOf({ kind, id, name = '', text }: Block): object {
  if (kind === 'thought') return { type: 'reasoning', id, summary: [{ type: 'summary_text', text }] };
  if (kind === 'text') return { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text }] };
  const [tool, namespace] = name.split('.').reverse();
  return { type: 'function_call', id, call_id: id, name: tool, namespace, arguments: text };
}

const RESPONSES: Api = {
  messages: ({ input }) =>
    input
      .map(({ type, role, content }: any) => ({
        role: role ?? (/^(reasoning|function_call)$/.test(type) ? 'assistant' : 'tool'),
        content,
      }))
      .filter(({ role }: any, index: number, all: any[]) => role !== 'assistant' || all[index - 1]?.role !== role),
  begin: (id) => [{ type: 'response.created', response: { id } }],
  open: (block) => [{ type: 'response.output_item.added', item: itemOf(block) }],
  piece({ kind, id: item_id, delta }) {
    const types = { thought: 'reasoning_summary_text', text: 'output_text', call: 'function_call_arguments' };
    return [{ type: `response.${types[kind]}.delta`, item_id, summary_index: 0, delta }];
  },
  close: (block) => [{ type: 'response.output_item.done', item: itemOf(block) }],
  end: (id) => [
    {
      type: 'response.completed',
      response: { id, usage: { input_tokens, output_tokens, total_tokens: USAGE.total_tokens } },
    },
  ],
};

async function* eventsOf(api: Api, answer: Response, model: string) {
  const id = crypto.randomUUID();
  let block: Block | undefined;
  yield* api.begin(`msg_${id}`, model);
  const events = answer.body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { data } of events) {
    if (data === '[DONE]') break;
    const { reasoning_content: thought, content, tool_calls: [call] = [] } = JSON.parse(data).choices[0].delta;
    const [kind, delta] = [
      call ? 'call' : thought ? 'thought' : 'text',
      call?.function.arguments ?? thought ?? content,
    ];
    if (!delta) continue;
    if (block?.kind !== kind || call?.id) {
      if (block) yield* api.close(block);
      const index = block ? block.index + 1 : 0;
      block = { kind, index, id: call?.id ?? `item_${id}_${index}`, name: call?.function.name, text: '' } as Block;
      yield* api.open(block);
    }
    yield* api.piece(Object.assign(block, { delta, text: block.text + delta }));
  }
  if (block) yield* api.close(block);
  yield* api.end(`msg_${id}`, block?.kind === 'call');
}

/** Returns the address of both APIs, without `/v1`. It does not keep the process alive. */
export async function speakAgentApis(modelUrl: string): Promise<string> {
  async function translate(request: http.IncomingMessage, response: http.ServerResponse) {
    const path = request.url!.split('?')[0]!;
    const api = { '/v1/messages': MESSAGES, '/v1/responses': RESPONSES }[path];
    if (!api) return void response.writeHead(404);
    const asked: any = await json(request);
    const body = JSON.stringify({ messages: api.messages(asked), tools: asked.tools, stream: true });
    const answer = await fetch(`${modelUrl}/chat/completions`, { method: 'POST', body });
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type')! });
    if (!answer.ok) return void response.write(await answer.text());
    for await (const event of eventsOf(api, answer, asked.model) as AsyncIterable<any>) {
      if (response.destroyed) return;
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
  }

  const server = http.createServer(async (request, response) => {
    await translate(request, response).catch(() => response.destroy());
    response.end();
  });
  server.listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
