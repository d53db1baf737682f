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
  content: { type: string }[];
  name: string;
  status: string;
  error: unknown;
  /** On a call that has an item of its own for its output, and on that item. */
  call_id: string;
  output: string | { outcome: { type: string; exit_code: number } }[];
  /** Where a shell call, or a search for tools, is run. */
  environment: { type: string };
  execution: string;
  approval_request_id: string;
  approve: boolean;
}

interface Response {
  id: string;
  object: string;
  model: string;
  status: string;
  output: Item[];
  usage: { input_tokens: number; output_tokens: number; input_tokens_details: { cached_tokens: number }; cost: number };
}

interface Event extends Response {
  type: string;
  item: Item;
  response: Response;
}

/** Only a shell's output, and a status, say whether a call failed. */
function hasFailed({ status, output }: Loose<Item>): boolean | undefined {
  const outcomes = Array.isArray(output) ? output.flatMap(({ outcome }) => outcome ?? []) : [];
  if (outcomes.length > 0) return outcomes.some(({ type, exit_code: code }) => type !== 'exit' || code !== 0);
  return status === 'failed' || undefined;
}

function turnOf(item: Loose<Item>): Turn {
  const { type = '', role = 'assistant', content, approve, output } = item;
  if (!/_(output|response)$/.test(type)) return { role, content };
  return {
    results: [{ call: item.call_id ?? item.approval_request_id, approved: approve, failed: hasFailed(item), output }],
  };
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
    const { run } = reply;
    let isRefused = false;

    function onItem(item: Loose<Item>, isDone: boolean): void {
      const { type = '', id = '', call_id: callId, status } = item;
      const tool = item.name ?? type.replace(/_call$/, '');
      const call = callId ?? item.approval_request_id ?? id;
      const isHosted = item.environment?.type?.startsWith('container') || item.execution === 'server';
      isRefused ||= Array.isArray(item.content) && item.content.some((part) => part.type === 'refusal');
      if (type === 'reasoning' || type === 'compaction') run.phase(isDone && type === 'compaction' ? 'waiting' : type);
      else if (type.endsWith('_output') && isDone) run.result(call, { failed: hasFailed(item), output: item.output });
      else if (type === 'mcp_approval_request' && !isDone) reply.ask(tool, id);
      else if (!type.endsWith('_call')) return;
      else if (callId && isHosted) run[isDone ? 'running' : 'call'](call, tool, 'provider');
      else if (callId) void (isDone || reply.call(tool, call));
      else if (!isDone) run.running(call, tool, 'provider');
      else run.result(call, { failed: Boolean(item.error) || status === 'failed' || status === 'incomplete' });
    }

    return (frame) => {
      const delta = /"type": ?"response\.(\w+)\.delta"/.exec(frame.text)?.[1];
      isRefused ||= delta === 'refusal';
      if (delta?.startsWith('reasoning')) return run.phase('reasoning');
      if (delta === 'output_text' && run.needsText) return run.text(frame.json<{ delta: string }>()?.delta);
      if (delta) return /^(output_text|refusal)$/.test(delta) ? run.phase('output') : run.beat();

      const event = frame.json<Event>() ?? {};
      const { type, item, response = event } = event;
      const { status, usage } = response;
      reply.model(response.model);
      if (item) onItem(item, type !== 'response.output_item.added');
      if (!status) return;
      const isUnderWay = status === 'queued' || status === 'in_progress';
      if (isUnderWay) reply.defer(response.id);
      if (isUnderWay && type) return;
      // A whole reply shows a hosted tool's name, but not its time.
      for (const whole of type || isUnderWay ? [] : (response.output ?? []))
        [false, true].forEach((isDone) => onItem(whole, isDone));
      if (usage)
        reply.usage({
          input: usage.input_tokens,
          output: usage.output_tokens,
          cached: usage.input_tokens_details?.cached_tokens,
          cost: usage.cost,
        });
      reply.finish(isRefused ? 'refusal' : status);
      reply.done();
    };
  },
});
