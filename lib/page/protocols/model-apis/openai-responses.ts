// OpenAI's Responses API.
import type { Loose } from '../../../model/json';
import { modelApi } from './loop';
import type { Turn } from './loop/request';

interface Body {
  model: string;
  stream: boolean;
  instructions: string;
  input: string | Item[];
  tools: unknown[];
  tool_choice: string | { name: string };
  text: { format: { type: string } };
  max_output_tokens: number;
}

interface Item {
  type: string;
  id: string;
  role: string;
  content: unknown;
  name: string;
  status: string;
  error: unknown;
  /** Only on a call that the page runs, and on its output. */
  call_id: string;
  approval_request_id: string;
  approve: boolean;
}

interface Response {
  object: string;
  model: string;
  status: string;
  output: Item[];
  usage: { input_tokens: number; output_tokens: number };
}

interface Event extends Response {
  type: string;
  item: Item;
  response: Response;
}

function turnOf({ type = '', role = 'assistant', content, approve, ...item }: Loose<Item>): Turn {
  if (!/_(output|response)$/.test(type)) return { role, content };
  const call = item.call_id ?? item.approval_request_id;
  return { results: [{ call, approved: approve, failed: item.status === 'failed' }] };
}

export const openAiResponses = modelApi<Body>({
  id: 'openai-responses',
  name: 'OpenAI Responses',
  patterns: { path: /\/responses\/?$/ },
  path: /\/responses\/?$/,
  isOwn: ({ model, input }) => model && input,
  signature: /"type": ?"response\.|"object": ?"response"/,
  read: ({ input = [], ...body }) => ({
    model: body.model,
    isStreamed: body.stream,
    system: body.instructions,
    turns: Array.isArray(input) ? input.map(turnOf) : [{ role: 'user', content: input }],
    tools: body.tools?.length,
    isForced: typeof body.tool_choice === 'object' && Boolean(body.tool_choice?.name),
    wantsJson: body.text?.format?.type?.startsWith('json'),
    maxTokens: body.max_output_tokens,
  }),
  decode(reply) {
    function onItem({ type = '', id = '', call_id: pageCall, ...item }: Loose<Item>, isDone: boolean): void {
      const tool = item.name ?? type.replace(/_call$/, '');
      const call = item.approval_request_id ?? id;
      if (!isDone && type === 'reasoning') reply.reasoning();
      else if (!isDone && type === 'mcp_approval_request') reply.ask(tool, id);
      else if (!type.endsWith('_call')) return;
      else if (pageCall) {
        if (!isDone) reply.call(tool, pageCall);
      } else if (!isDone) reply.emit({ type: 'tool', call, tool });
      else reply.emit({ type: 'result', call, outcome: item.error || item.status === 'failed' ? 'failed' : 'ok' });
    }

    return (frame) => {
      const delta = /"type": ?"response\.(\w+)\.delta"/.exec(frame.text)?.[1];
      if (delta?.startsWith('reasoning')) return reply.reasoning();
      if (delta) return /^(output_text|refusal)$/.test(delta) ? reply.output() : reply.emit({ type: 'beat' });

      const event = frame.json<Event>() ?? {};
      const { type, item, response = event } = event;
      reply.model(response.model);
      if (item) onItem(item, type !== 'response.output_item.added');
      if (type === 'error') reply.end('failed');
      if (!response.status || /queued|in_progress/.test(response.status)) return;
      // A whole reply shows a hosted tool's name, but not its time.
      for (const whole of type ? [] : (response.output ?? [])) [false, true].forEach((isDone) => onItem(whole, isDone));
      reply.usage(response.usage?.input_tokens, response.usage?.output_tokens);
      reply.end(response.status === 'failed' ? 'failed' : response.status === 'cancelled' ? 'stopped' : 'completed');
    };
  },
});
