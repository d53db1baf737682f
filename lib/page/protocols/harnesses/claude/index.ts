// claude.ai, which has two transports, by account. Written from public clients of 2026, and not checked against the
// real thing. This one is a POST answered by events like those of Anthropic's Messages API; `timeline.ts` has the other.
import type { Loose } from '../../../../model/json';
import { isPost, type Listener, type Protocol, type RunWriter } from '../../protocol';
import { watchTimelines } from './timeline';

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

interface Event {
  type: string;
  message: { model: string };
  content_block: Block;
  delta: { stop_reason: string };
}

const ROUTE = /\/chat_conversations\/([^/]+)\/((?:retry_)?completion|stop_response|tool_approval)$/;
const DELTA = /"type": ?"(text|thinking|thinking_summary|input_json)_delta"/;

export const claude: Protocol = {
  id: 'claude',
  name: 'claude.ai',
  patterns: { path: /\.bard\.api\.|\/(retry_)?completion$/ },
  // From public clients of 2026
  modelButton: '[data-testid="model-selector-dropdown"]',
  sessionIn: { pattern: /\/chat\/([^/?#]+)/, namedLate: true },
  watch() {
    const offerToTimelines = watchTimelines();
    return (link) => {
      if (!isPost(link)) return undefined;
      const [, session, action] = ROUTE.exec(link.url.pathname) ?? [];
      if (!session) return offerToTimelines(link);
      const run = link.run(session);
      if (action === 'stop_response') return void run.end('stopped');
      // The request's body may be compressed, so the address alone is the prompt.
      return action === 'tool_approval' ? listenToApproval(run) : listenToReply(run.stream().prompt());
    };
  },
};

function listenToApproval(run: RunWriter): Listener {
  return {
    sent(frame) {
      const { tool_use_id: id = '', is_approved } = frame.json<{ tool_use_id: string; is_approved: boolean }>() ?? {};
      run.answer(id, is_approved ? 'granted' : 'denied');
    },
  };
}

function listenToReply(run: RunWriter): Listener {
  let block: Loose<Block> = {};
  return {
    sent: (frame) => run.model(frame.json<{ model: string }>()?.model),
    received(frame) {
      const kind = DELTA.exec(frame.text)?.[1];
      if (kind) return kind === 'input_json' ? run.beat() : run.phase(kind === 'text' ? 'output' : 'reasoning');
      const {
        type = frame.name,
        message,
        content_block,
        delta,
        status,
      } = frame.json<Event & { status: string }>() ?? {};
      block = content_block ?? block;
      const { id: call = '', name: tool } = block;
      if (type === 'message_start') run.model(message?.model);
      else if (type === 'content_block_start' && block.type === 'thinking') run.phase('reasoning');
      else if (type === 'content_block_start' && block.type === 'tool_use') run.call(call, tool, 'provider');
      else if (type === 'content_block_start' && block.tool_use_id)
        run.result(block.tool_use_id, { failed: block.is_error === true });
      else if (type === 'content_block_stop' && block.type === 'tool_use') {
        if (block.approval_key && block.approval_options !== null) run.ask(call, { call });
        else run.running(call);
      } else if (type === 'compaction_status') run.phase(status === 'compacting' ? 'compaction' : 'waiting');
      else if (type === 'message_delta' && delta?.stop_reason) run.finish(delta.stop_reason);
      else if (type === 'message_stop') run.done('stop');
      else if (type === 'error') run.end(type);
      else if (type === 'ping') run.keepalive();
    },
  };
}
