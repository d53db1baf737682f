// Anthropic's Messages API.
import type * as Api from '@anthropic-ai/sdk/resources/beta/messages/messages';
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Counts, Facts } from '../../decoding/facts';
import { IGNORED, read, type TableOf } from '../../decoding/table';
import { modelApi } from './loop';
import { costOf, countsOf, type Priced, type UsageTable } from './loop/fields';
import type { Reply } from './loop/reply';

type Event = Api.BetaRawMessageStreamEvent | Api.BetaMessage | { type: 'ping' } | { type: 'error' };
type ResultBlock = Extract<Api.BetaContentBlock, { tool_use_id: string }>;

interface State {
  reply: Reply;
  /** What the end of the open block means. */
  atStop?: Facts;
  /** A later report may leave out what an earlier one gave. */
  usage: Loose<Api.BetaUsage> & Priced;
}

const USAGE: UsageTable<Api.BetaUsage> = {
  input_tokens: ['input'],
  cache_creation_input_tokens: ['input'],
  cache_read_input_tokens: ['input', 'cached'],
  output_tokens: ['output'],
  output_tokens_details: { thinking_tokens: ['reasoning'] },
  iterations: [],
  cache_creation: [],
  fallback_credit: [],
  inference_geo: [],
  server_tool_use: [],
  service_tier: [],
  speed: [],
};

function count(report: object | undefined, { usage, reply }: State): void {
  Object.assign(usage, Object.fromEntries(Object.entries(report ?? {}).filter(([, value]) => value !== null)));
  // The counts at the top leave out a compaction's and an advisor's.
  const parts: object[] = usage.iterations?.length ? usage.iterations : [usage];
  const { reasoning } = countsOf(USAGE, usage);
  reply.usage(parts.reduce<Counts>((sum, part) => countsOf(USAGE, part, sum), {}));
  reply.usage({ reasoning, cost: costOf(usage) });
}

function hosted({ id, name }: { id?: string; name?: string }, state: State): Facts {
  state.atStop = say.running(id);
  return say.writing(id, name, { runBy: 'provider' });
}

const BLOCKS: TableOf<Exclude<Api.BetaContentBlock, ResultBlock>, 'type', [State]> = {
  text: IGNORED,
  thinking: say.REASONING,
  redacted_thinking: say.REASONING,
  compaction: (_, state) => ((state.atStop = say.WAITING), say.COMPACTION),
  tool_use: ({ id, name }, { reply }) => reply.call(id, name),
  server_tool_use: hosted,
  mcp_tool_use: hosted,
  // Another model takes over from one that declined.
  fallback: ({ to }) => [say.WAITING, say.model(to?.model)],
  container_upload: IGNORED,
  mcp_tool_listing: IGNORED,
};

function readBlock(block: Loose<Api.BetaContentBlock> = {}, state: State): Facts {
  if (!('tool_use_id' in block)) return read(BLOCKS, block.type, block, state);
  const { type = '', return_code: code } = (block.content ?? {}) as { type?: string; return_code?: number };
  const isMarked = 'is_error' in block && block.is_error;
  return state.reply.result(block.tool_use_id, { failed: Boolean(isMarked || type.endsWith('_error') || code) });
}

const readMessage = ({ model, content, usage }: Loose<Api.BetaMessage> = {}, state: State): Facts => [
  state.reply.model(model),
  content?.map((block) => readBlock(block, state)),
  count(usage, state),
];

const DELTAS: TableOf<Api.BetaRawContentBlockDelta, 'type', [State]> = {
  text_delta: ({ text }, { reply }) => reply.text(text),
  thinking_delta: say.REASONING,
  input_json_delta: say.ACTIVITY,
  compaction_delta: say.ACTIVITY,
  citations_delta: IGNORED,
  signature_delta: IGNORED,
};

const EVENTS: TableOf<Event, 'type', [State]> = {
  // A reply may come whole, and so may a call that the provider's own code makes.
  message: (message, state) => [
    readMessage(message, state),
    state.reply.finish(message.stop_reason),
    state.reply.done(),
  ],
  message_start: ({ message }, state) => [
    readMessage(message, state),
    !!message?.stop_reason && state.reply.finish(message.stop_reason),
  ],
  content_block_start: ({ content_block }, state) => readBlock(content_block, state),
  content_block_delta: ({ delta }, state) => read(DELTAS, delta?.type, delta, state),
  content_block_stop: (_, state) => [state.atStop, (state.atStop = undefined)],
  message_delta: ({ delta, usage }, state) => [
    count(usage, state),
    !!delta?.stop_reason && state.reply.finish(delta.stop_reason),
  ],
  message_stop: (_, { reply }) => reply.done(),
  error: (_, { reply }) => reply.finish('error'),
  ping: say.KEEPALIVE,
};

export const anthropic = modelApi<Api.MessageCreateParams>(
  { id: 'anthropic', name: 'Anthropic Messages' },
  {
    path: /\/messages\/?$/,
    isOwn: (body, link) =>
      Array.isArray(body.messages) && body.max_tokens && (body.model || link.header('anthropic-version')),
    signature: /"type": ?"message_start"|^(?=.*"type": ?"message")(?=.*"stop_reason")/s,
    tokens: /"type": ?"(text|thinking|input_json|compaction)_delta"/,
    request: (body) => ({
      model: body.model,
      isStreamed: body.stream,
      system: body.system,
      turns: (body.messages ?? []).map(({ role, content }) => ({
        role,
        content,
        results: (Array.isArray(content) ? content : []).flatMap((block) =>
          block.type === 'tool_result' ? { call: block.tool_use_id, failed: block.is_error ?? false } : [],
        ),
      })),
      tools: body.tools,
      isForced: body.tool_choice?.type === 'tool',
      wantsJson: Boolean(body.output_config?.format),
      maxTokens: body.max_tokens,
    }),
    reader(reply) {
      const state: State = { reply, usage: {} };
      return (frame) => {
        const event = frame.json<Event>();
        return event && read(EVENTS, event.type, event, state);
      };
    },
  },
);
