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
  content: { type: string };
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
        .map(({ tool_use_id: call, is_error: failed }) => ({ call, failed })),
    })),
    tools: body.tools?.length,
    isForced: body.tool_choice?.type === 'tool',
    wantsJson: Boolean(body.output_config?.format),
    maxTokens: body.max_tokens,
  }),
  decode(reply) {
    /** A call that the vendor runs, once its block is whole. */
    let hosted: string | undefined;
    let stopReason: string | undefined;

    function onBlock({ type = '', id = '', name: tool = '', tool_use_id: call, ...block }: Loose<Block>): void {
      if (type.endsWith('thinking')) reply.reasoning();
      else if (type === 'tool_use') reply.call(tool, id);
      else if (type.endsWith('_tool_use')) reply.emit({ type: 'call', call: (hosted = id), tool });
      else if (call) {
        const isFailed = block.is_error || block.content?.type?.endsWith('_error');
        reply.emit({ type: 'result', call, outcome: isFailed ? 'failed' : 'ok' });
      }
    }

    return (frame) => {
      const kind = /"type": ?"(text|thinking|input_json)_delta"/.exec(frame.text)?.[1];
      if (kind)
        return kind === 'text'
          ? reply.output()
          : kind === 'thinking'
            ? reply.reasoning()
            : reply.emit({ type: 'beat' });

      const event = frame.json<Event>() ?? {};
      const { type, message = event, delta = message, content_block: block } = event;
      const { usage } = message;
      reply.model(message.model);
      (block ? [block] : (message.content ?? [])).forEach(onBlock);
      stopReason = delta.stop_reason ?? stopReason;
      if (usage) {
        const cached = (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
        reply.usage(usage.input_tokens == null ? undefined : usage.input_tokens + cached, usage.output_tokens);
      }
      if (type === 'content_block_stop' && hosted) reply.emit({ type: 'tool', call: hosted });
      if (type === 'content_block_stop') hosted = undefined;
      else if (type === 'error') reply.end('failed');
      else if (type === 'message_stop' || type === 'message')
        reply.end(stopReason === 'pause_turn' ? 'resend' : 'completed');
    };
  },
});
