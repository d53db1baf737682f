// Ollama's own API: /api/chat and /api/generate.
import { modelApi } from './loop';
import { turnOf, type ChatMessage } from './loop/request';

interface Body {
  model: string;
  stream: boolean;
  system: string;
  prompt: string;
  messages: ChatMessage[];
  tools: unknown[];
  format: unknown;
  options: { num_predict: number };
}

interface Line {
  error: string;
  done: boolean;
  done_reason: string;
  model: string;
  thinking: string;
  response: string;
  message: { thinking: string; content: string; tool_calls: { id: string; function: { name: string } }[] };
  prompt_eval_count: number;
  eval_count: number;
}

export const ollama = modelApi<Body>({
  id: 'ollama',
  name: 'Ollama',
  patterns: { path: /\/api\/(chat|generate)\/?$/ },
  path: /\/api\/(chat|generate)$/,
  // Many an app has an /api/chat of its own that takes a model and messages, so the request must show more than that.
  isOwn: (body, link) =>
    body.model &&
    (link.header('user-agent')?.startsWith('ollama') ||
      link.url.port === '11434' ||
      'keep_alive' in body ||
      'think' in body),
  signature: /^(?=.*"created_at")(?=.*"done": ?[tf])/s,
  read: ({ prompt, messages = prompt ? [{ role: 'user', content: prompt }] : [], ...body }) => ({
    model: body.model,
    isStreamed: body.stream !== false,
    // With nothing to answer, the request only loads or unloads the model.
    isWarmUp: Boolean(body.model) && messages.length === 0,
    system: body.system,
    turns: messages.map(turnOf),
    tools: body.tools?.length,
    wantsJson: Boolean(body.format),
    maxTokens: body.options?.num_predict,
  }),
  decode: (reply) => (frame) => {
    const {
      message,
      thinking = message?.thinking,
      response: text = message?.content,
      ...line
    } = frame.json<Line>() ?? {};
    reply.model(line.model);
    if (thinking) reply.run.phase('reasoning');
    if (text) reply.run.text(text);
    for (const { id, function: call } of message?.tool_calls ?? []) if (call?.name) reply.call(call.name, id);
    if (line.done) reply.usage({ input: line.prompt_eval_count, output: line.eval_count });
    if (line.error) reply.finish('error');
    if (line.done) reply.done(line.done_reason || 'stop');
  },
});
