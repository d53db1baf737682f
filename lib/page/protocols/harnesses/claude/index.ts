// claude.ai, which has two transports, by account. Written from public clients of 2026, and not checked against the
// real thing. This one is a POST answered by events like those of Anthropic's Messages API; `timeline.ts` has the other.
import type { Loose } from '../../../../model/json';
import type { RunEnding, Signal } from '../../../../model/signal';
import { BEAT, cutShort, isPost, OUTPUT, REASONING, type Link, type Listener, type Protocol } from '../../protocol';
import { watchTimelines } from './timeline';

interface Block {
  type: string;
  id: string;
  name: string;
  /** Only on a call that the user must allow. */
  approval_key: string;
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
const ENDINGS: Record<string, RunEnding> = { user_canceled: 'stopped', error: 'failed' };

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
      const emit = (signal: Signal): void => link.emit(session, signal);
      if (action === 'stop_response') return void emit({ type: 'end', outcome: 'stopped' });
      return action === 'tool_approval' ? listenToApproval(link, emit) : listenToReply(emit);
    };
  },
};

function listenToApproval(link: Link, emit: (signal: Signal) => void): Listener {
  return {
    sent(frame) {
      const { tool_use_id: id = '', is_approved } = frame.json<{ tool_use_id: string; is_approved: boolean }>() ?? {};
      emit({ type: 'answer', id, decision: is_approved ? 'granted' : 'denied' });
      link.release();
    },
  };
}

function listenToReply(emit: (signal: Signal) => void): Listener {
  let block: Loose<Block> = {};
  let outcome: RunEnding = 'completed';
  let isOver = false;
  function end(signal: Signal): void {
    if (!isOver) emit(signal);
    isOver = true;
  }

  // The request's body may be compressed, so the address alone is the prompt.
  emit({ type: 'prompt' });
  return {
    sent: (frame) => emit({ type: 'info', model: frame.json<{ model: string }>()?.model }),
    head: ({ status }) => (status >= 400 ? end({ type: 'end', outcome: 'failed' }) : undefined),
    received(frame) {
      const kind = DELTA.exec(frame.text)?.[1];
      if (kind) return emit(kind === 'text' ? OUTPUT : kind === 'input_json' ? BEAT : REASONING);
      const { type = frame.name, message, content_block, delta } = frame.json<Event>() ?? {};
      block = content_block ?? block;
      const { id: call = '', name: tool = '' } = block;
      if (type === 'message_start') emit({ type: 'info', model: message?.model });
      else if (type === 'content_block_start' && block.type === 'thinking') emit(REASONING);
      else if (type === 'content_block_start' && block.type === 'tool_use') emit({ type: 'call', call, tool });
      else if (type === 'content_block_start' && block.tool_use_id)
        emit({ type: 'result', call: block.tool_use_id, outcome: block.is_error ? 'failed' : 'ok' });
      else if (type === 'content_block_stop' && block.type === 'tool_use')
        emit(block.approval_key ? { type: 'ask', id: call, call } : { type: 'tool', call });
      else if (type === 'message_delta') outcome = ENDINGS[delta?.stop_reason ?? ''] ?? outcome;
      else if (type === 'message_stop') end({ type: 'end', outcome });
      else if (type === 'error') end({ type: 'end', outcome: 'failed' });
      else if (type === 'ping') emit({ type: 'beat', keepalive: true });
    },
    closed: (how) => end(cutShort(how)),
  };
}
