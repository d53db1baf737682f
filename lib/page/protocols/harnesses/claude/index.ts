// claude.ai, which has two transports, by account. Written from public clients of 2026, and not checked against the
// real thing. This one is a POST answered by events like those of Anthropic's Messages API; `timeline.ts` has the other.
import type { RawContentBlockDelta, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { IGNORED, read, type Table, type TableOf } from '../../../decoding/table';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { timelines } from './timeline';

interface Block {
  type: string;
  id: string;
  name: string;
  /** A connector's call has a key. It has options too, unless the user has allowed it for good. */
  approval_key: string;
  approval_options: unknown;
  tool_use_id: string;
  is_error: boolean;
}

/** The Messages API's events, and claude.ai's own. */
type Event =
  | RawMessageStreamEvent
  | { type: 'compaction_status' | 'error' | 'ping' | 'message_limit' | 'conversation_ready'; status: string };

interface Reply {
  /** The block that is being written. */
  block?: Loose<Block>;
}

const ROUTE =
  /\/organizations\/[^/]+\/chat_conversations\/([^/]+)\/((?:retry_)?completion|stop_response|tool_approval)$/;
const TOKEN = /"type": ?"((?:text|thinking|thinking_summary|input_json)_delta)"/;

const DELTAS: Record<RawContentBlockDelta['type'], Facts> & Table<Block, [Reply]> = {
  text_delta: say.OUTPUT,
  thinking_delta: say.REASONING,
  thinking_summary_delta: say.REASONING,
  input_json_delta: say.ACTIVITY,
  tool_use_block_update_delta({ approval_key, approval_options }, reply) {
    if (approval_key) reply.block = { ...reply.block, approval_key, approval_options };
    return say.ACTIVITY;
  },
  tool_result_block_update_delta: IGNORED,
  signature_delta: IGNORED,
  citations_delta: IGNORED,
  'citation_*': IGNORED,
};

const BLOCKS: Table<Block> = {
  text: IGNORED,
  thinking: say.REASONING,
  redacted_thinking: say.REASONING,
  tool_use: ({ id, name }) => say.writing(id, name, { resultOptional: true }),
  tool_result: ({ tool_use_id: call, is_error }) => say.result(call, { failed: is_error === true }),
};

const EVENTS: TableOf<Event, 'type', [Reply]> = {
  message_start: ({ message }) => say.model(message?.model),
  content_block_start: ({ content_block: block }, reply) =>
    read(BLOCKS, block?.type, (reply.block = block as Loose<Block>)),
  content_block_delta: ({ delta }, reply) => read(DELTAS, delta?.type, delta, reply),
  content_block_stop(_, { block: { type, id: call, approval_key, approval_options } = {} }) {
    if (type !== 'tool_use') return undefined;
    return approval_key && approval_options !== null ? say.ask(call, { call }) : say.running(call);
  },
  message_delta: ({ delta }) => delta?.stop_reason && say.finish(delta.stop_reason),
  message_stop: say.close('stop'),
  compaction_status: ({ status }) => (status === 'compacting' ? say.COMPACTION : say.WAITING),
  error: say.end('error'),
  ping: say.KEEPALIVE,
  message_limit: IGNORED,
  conversation_ready: IGNORED,
};

export const claude: Protocol = {
  id: 'claude',
  name: 'claude.ai',
  patterns: { path: /\.bard\.api\.|\/(retry_)?completion$/ },
  // From public clients of 2026
  modelButton: '[data-testid="model-selector-dropdown"]',
  sessionIn: { pattern: /\/chat\/([^/?#]+)/, namedLate: true },
  decoder() {
    const offerToTimelines = timelines();
    return (link) => {
      if (!isPost(link)) return undefined;
      const [, session, action] = ROUTE.exec(link.url.pathname) ?? [];
      if (!session) return offerToTimelines(link);
      if (action === 'stop_response') return { opened: () => say.about({ session }, say.STOP, say.end('stopped')) };
      return action === 'tool_approval' ? listenToApproval(session) : listenToReply(link, session);
    };
  },
};

function listenToApproval(session: string): Listener {
  return {
    sent(frame) {
      const { tool_use_id: id, is_approved } = frame.json<{ tool_use_id: string; is_approved: boolean }>() ?? {};
      return !!id && say.about({ session }, say.answer(id, is_approved ? 'granted' : 'denied'));
    },
  };
}

function listenToReply(link: Link, session: string): Listener {
  const reply: Reply = {};
  let isOurs = false;
  function* begin(): Iterable<Facts> {
    if (!isOurs) yield [say.reply(session), say.about({ agoMs: link.age() }, say.PROMPT)];
    isOurs = true;
  }

  return {
    tokens: TOKEN,
    // The request's body may be compressed, and then only the site or the reply shows whose it is.
    opened: () => link.url.hostname === 'claude.ai' && begin(),
    sent(frame) {
      const { prompt, model } = frame.json<{ prompt: string; model: string }>() ?? {};
      return (isOurs || prompt !== undefined) && [begin(), say.model(model)];
    },
    received(frame) {
      const token = isOurs && TOKEN.exec(frame.text)?.[1];
      if (token) return read(DELTAS, token, undefined, reply);
      const event = frame.json<{ type: string }>();
      const type = event?.type ?? frame.name;
      return (isOurs || type === 'message_start') && [begin(), read(EVENTS, type, event, reply)];
    },
  };
}
