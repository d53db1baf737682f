import { MARKER, type Wires } from '../wire.ts';

export const HOSTED_SITES: Wires = {
  claude(net) {
    const CHAT = '/api/organizations/o/chat_conversations/s';
    const open = (fields: object) => net.sse({ type: 'content_block_start', content_block: fields });
    const stop = () => net.sse({ type: 'content_block_stop' });
    const delta = (fields: object) => net.sse({ type: 'content_block_delta', delta: fields });
    const result = (id: string, is_error = false) => (open({ type: 'tool_result', tool_use_id: id, is_error }), stop());
    const call = (id: string, name: string, more = {}) => (open({ type: 'tool_use', id, name, ...more }), stop());
    return {
      carrier: 'stream',
      whileBusy: 'overlaps',
      prompt: () => net.stream(`${CHAT}/completion`, { prompt: MARKER }),
      compact: (isOver) => net.sse({ type: 'compaction_status', status: isOver ? 'complete' : 'compacting' }),
      reason: () => delta({ type: 'thinking_delta', thinking: MARKER }),
      text: (text) => delta({ type: 'text_delta', text }),
      novelties: [(type) => net.sse({ type }), (type) => open({ type }), (type) => delta({ type })],
      call,
      result,
      marksFailure: true,
      hosted: call,
      hostedResult: result,
      hostedAs: 'web_search',
      ask: (id, name) => call(id, name, { approval_key: 'k', approval_options: ['once'] }),
      answer(tool_use_id, is_approved) {
        net.request(`${CHAT}/tool_approval`, { tool_use_id, is_approved });
        if (!is_approved) result(tool_use_id, true);
      },
      error: () => net.sse({ type: 'error', error: MARKER }),
      words: ['end_turn', 'refusal'],
      finish: (stop_reason) => net.sse({ type: 'message_delta', delta: { stop_reason } }),
      close: () => net.sse({ type: 'message_stop' }),
    };
  },

  chatgpt(net) {
    const add = (message: object) =>
      net.sse({ p: '', o: 'add', v: { message: { status: 'finished_successfully', ...message } } });
    const write = (content: object) => add({ author: { role: 'assistant' }, content });
    const request = (more = {}) =>
      net.stream('/backend-api/f/conversation', { conversation_id: 's', messages: [MARKER], ...more });
    const tools = new Map<string, string>();
    const call = (id: string, recipient: string) => (
      tools.set(id, recipient),
      add({ id: `m${net.next()}`, recipient, author: { role: 'assistant' } })
    );
    const result = (id: string, failed?: boolean) =>
      add({
        author: { role: 'tool', name: tools.get(id) },
        content: { content_type: failed ? 'system_error' : 'text' },
      });
    return {
      carrier: 'stream',
      prompt: request,
      resume: () => request({ action: 'continue' }),
      reason: () => write({ content_type: 'thoughts' }),
      text: (text) => write({ content_type: 'text', parts: [text] }),
      novelties: [(type) => net.sse({ type }), (content_type) => write({ content_type })],
      ids: 'none',
      call,
      result,
      marksFailure: true,
      hosted: call,
      hostedResult: result,
      hostedAs: 'web',
      error: () => net.sse({ error: MARKER }),
      stop: () => (net.request('/backend-api/stop_conversation', { conversation_id: 's' }), net.line('close')),
      words: ['stop', 'max_tokens'],
      finish: (type) => (net.sse({ p: '/message/metadata', v: { finish_details: { type } } }), net.sse('[DONE]')),
    };
  },

  'deepseek-chat'(net) {
    const add = (fragment: object) => net.sse({ p: 'response/fragments', v: [fragment] });
    return {
      carrier: 'stream',
      whileBusy: 'overlaps',
      prompt: () => net.stream('/api/v0/chat/completion', { chat_session_id: 's', prompt: MARKER }),
      reason: () => add({ type: 'THINK', content: MARKER }),
      text: (content) => add({ type: 'RESPONSE', content }),
      novelties: [(type) => add({ type })],
      hosted: () => add({ type: 'SEARCH' }),
      hostedResult: () => net.sse({ p: 'response/fragments/-1/status', v: 'FINISHED' }),
      hostedAs: 'search',
      error: () => net.sse({ type: 'error', content: MARKER }),
      words: ['FINISHED', 'CONTENT_FILTER', 'INCOMPLETE'],
      finish: (v) => net.sse({ p: 'response/status', v }),
    };
  },
};
