// Ollama's own API: /api/chat and /api/generate.
import type { ChatResponse, GenerateRequest, GenerateResponse, Message } from 'ollama';
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { IGNORED } from '../../decoding/table';
import { modelApi } from './loop';
import { countsOf, readFields, type FieldsOf, type UsageTable } from './loop/fields';
import type { Reply } from './loop/reply';
import { turnOf, type ChatMessage } from './loop/request';

type Body = GenerateRequest & { messages: ChatMessage[]; tools: unknown[] };
type Line = ChatResponse & GenerateResponse & { error: string };

const USAGE: UsageTable<Pick<Line, keyof Line & `${string}_count`>> = {
  prompt_eval_count: ['input'],
  eval_count: ['output'],
};

/** The server gives calls an id, which the client's types lack. */
const MESSAGE: FieldsOf<Message, [Reply]> = {
  thinking: say.REASONING,
  content: ({ content }, reply) => reply.text(content),
  images: say.OUTPUT,
  tool_calls: ({ tool_calls }, reply) =>
    tool_calls?.map((call) => reply.call((call as { id?: string }).id, call.function?.name)),
  role: IGNORED,
  tool_name: IGNORED,
};

function* readLine(line: Loose<Line>, reply: Reply): Iterable<Facts> {
  const { thinking, response: content, completed, message = { thinking, content, images: completed } } = line;
  yield [reply.model(line.model), readFields(MESSAGE, message, reply), !!line.error && reply.finish('error')];
  if (line.done) yield [reply.usage(countsOf(USAGE, line)), reply.finish(line.done_reason || 'stop'), reply.done()];
}

export const ollama = modelApi<Body>(
  { id: 'ollama', name: 'Ollama', patterns: { path: /\/api\/(chat|generate)\/?$/ } },
  {
    path: /\/api\/(chat|generate)$/,
    // Many an app has an /api/chat of its own that takes a model and messages, so the request must show more than that.
    isOwn: (body, link) =>
      body.model &&
      (link.header('user-agent')?.startsWith('ollama') ||
        link.url.port === '11434' ||
        'keep_alive' in body ||
        'think' in body),
    // A to-do item has `created_at` and `done` too.
    signature: /^(?=.*"created_at")(?=.*"done": ?[tf])(?=.*"model": ?").*"(response": ?"|message": ?\{)/s,
    tokens: /"(response|content|thinking)":"(?:[^"\\]|\\.){1,200}"\}?,"done":false/,
    request: ({ prompt, messages = prompt ? [{ role: 'user', content: prompt }] : [], ...body }) => ({
      model: body.model,
      isStreamed: body.stream !== false,
      // With nothing to answer, the request only loads or unloads the model.
      isWarmUp: Boolean(body.model) && messages.length === 0,
      system: body.system,
      turns: messages.map(turnOf),
      tools: body.tools,
      wantsJson: Boolean(body.format),
      maxTokens: body.options?.num_predict,
    }),
    reader: (reply) => (frame) => readLine(frame.json<Line>() ?? {}, reply),
  },
);
