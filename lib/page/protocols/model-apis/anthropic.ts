// Anthropic's Messages API.
import type { Loose } from '../../../model/json';
import { modelApi } from './loop';

interface Body {
  model: string;
  stream: boolean;
  system: unknown;
  messages: { role: string; content: string | Block[] }[];
  tools: unknown[];
  tool_choice: { type: string };
  output_config: { format: object };
  max_tokens: number;
}

interface Block {
  type: string;
  id: string;
  name: string;
  tool_use_id: string;
  is_error: boolean;
  content: { type: string; return_code: number };
}

interface Message {
  model: string;
  content: Block[];
  stop_reason: string;
  usage: Record<'input_tokens' | 'cache_read_input_tokens' | 'cache_creation_input_tokens' | 'output_tokens', number>;
}

interface Event extends Message {
  type: string;
  message: Message;
  delta: Message;
  content_block: Block;
}

const DELTA = /"type": ?"(text|thinking|input_json|compaction)_delta"/;

export const anthropic = modelApi<Body>({
  id: 'anthropic',
  name: 'Anthropic Messages',
  path: /\/messages\/?$/,
  isOwn: (body, link) =>
    Array.isArray(body.messages) && body.max_tokens && (body.model || link.header('anthropic-version')),
  signature: /"type": ?"message_start"|^(?=.*"type": ?"message")(?=.*"stop_reason")/s,
  read: (body) => ({
    model: body.model,
    isStreamed: body.stream,
    system: body.system,
    turns: (body.messages ?? []).map(({ role, content }) => ({
      role,
      content,
      results: (Array.isArray(content) ? content : [])
        .filter(({ type }) => type === 'tool_result')
        .map(({ tool_use_id: call, is_error: failed = false }) => ({ call, failed })),
    })),
    tools: body.tools?.length,
    isForced: body.tool_choice?.type === 'tool',
    wantsJson: Boolean(body.output_config?.format),
    maxTokens: body.max_tokens,
  }),
  decode(reply) {
    const { run } = reply;
    /** A call that the provider runs, until its block is whole. */
    let hosted: string | undefined;

    function onBlock({
      type = '',
      id = '',
      name: tool = '',
      tool_use_id: call,
      content,
      ...block
    }: Loose<Block>): void {
      if (type.endsWith('thinking')) run.phase('reasoning');
      else if (type === 'compaction') run.phase('compaction');
      else if (type === 'tool_use') reply.call(tool, id);
      else if (type.endsWith('_tool_use')) run.call((hosted = id), tool, 'provider');
      else if (call)
        run.result(call, {
          failed: Boolean(block.is_error || content?.type?.endsWith('_error') || content?.return_code),
        });
    }

    return (frame) => {
      const kind = DELTA.exec(frame.text)?.[1];
      if (kind)
        return kind === 'text' ? run.phase('output') : kind === 'thinking' ? run.phase('reasoning') : run.beat();

      const event = frame.json<Event>() ?? {};
      const { type, message = event, delta = message, content_block: block } = event;
      const {
        input_tokens: fresh,
        output_tokens: output,
        cache_read_input_tokens: cached,
        cache_creation_input_tokens: written,
      } = message.usage ?? {};
      reply.model(message.model);
      (block ? [block] : (message.content ?? [])).forEach(onBlock);
      if (message.usage)
        reply.usage({ input: fresh == null ? undefined : fresh + (cached ?? 0) + (written ?? 0), output, cached });
      if (type === 'content_block_stop' && hosted) run.running(hosted);
      if (type === 'content_block_stop') hosted = undefined;
      if (type === 'ping') run.keepalive();
      if (delta.stop_reason) reply.finish(delta.stop_reason);
      if (type === 'message_stop' || type === 'message') reply.done('stop');
    };
  },
});
