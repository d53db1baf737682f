import { MARKER, type Wires } from '../wire.ts';

export const ENVELOPED_AGENTS: Wires = {
  'claude-code'(net) {
    let count = 0;
    const tell = (type: string, fields: object) =>
      net.data({ channel: 'agent', data: { type, ...fields, session_id: 'a', uuid: `u${++count}` } });
    const system = (subtype: string, fields: object) => tell('system', { subtype, ...fields });
    const stream = (event: object) => tell('stream_event', { event, parent_tool_use_id: null });
    const block = (type: string, content: object) =>
      tell(type, { message: { role: type, content: [content] }, parent_tool_use_id: null });
    const finish = (subtype = 'success', is_error = subtype.startsWith('error')) =>
      tell('result', { subtype, is_error, total_cost_usd: 0 });
    return {
      carrier: 'feed',
      hasNoStatus: true,
      connect() {
        net.open('websocket', 'ws://localhost/agent');
        net.send({ type: 'control_request', request_id: 'r', request: { subtype: 'initialize' } });
        net.data({
          type: 'control_response',
          response: { response: { claude_code_version: '2', session_state: 'idle' } },
        });
        system('background_tasks_changed', { tasks: [] });
      },
      prompt() {
        net.send({ type: 'user', message: { role: 'user', content: MARKER } });
      },
      start: () => system('init', { claude_code_version: '2' }),
      startsAlone: true,
      step: () => system('status', { status: 'requesting' }),
      retry: (attempt) => system('api_retry', { attempt }),
      reason: () => stream({ type: 'content_block_delta', delta: { type: 'thinking_delta', thinking: MARKER } }),
      ask: (tool_use_id, tool_name) =>
        net.data({
          type: 'control_request',
          request_id: `request-${tool_use_id}`,
          request: { subtype: 'can_use_tool', tool_name, tool_use_id },
        }),
      answer: (id, isGranted) =>
        net.send({
          type: 'control_response',
          response: { request_id: `request-${id}`, response: { behavior: isGranted ? 'allow' : 'deny' } },
        }),
      mayHideAnswer: true,
      stop: () =>
        tell('result', { subtype: 'error_during_execution', terminal_reason: 'aborted_tools', total_cost_usd: 0 }),
      ids: 'unique',
      holds: 'batch',
      text: (text) => stream({ type: 'content_block_delta', delta: { type: 'text_delta', text } }),
      begin: (id, name) => stream({ type: 'content_block_start', content_block: { type: 'tool_use', id, name } }),
      call: (id, name) => block('assistant', { type: 'tool_use', id, name, input: { query: MARKER } }),
      result: (tool_use_id, is_error) => block('user', { type: 'tool_result', tool_use_id, is_error, content: MARKER }),
      marksFailure: true,
      compact: (isOver) =>
        system('status', isOver ? { status: null, compact_result: 'success' } : { status: 'compacting' }),
      error: () => finish('success', true),
      words: ['success', 'error_during_execution', 'error_max_turns'],
      finish: (word) => finish(word),
    };
  },

  codex(net) {
    let turn: { id: string; status: string } | undefined;
    let turns = 0;
    const tools = new Map<string, string>();
    const wrap = (message: object) => ({ stream: 'stdout', line: JSON.stringify(message) });
    const tell = (method: string, params: object) =>
      net.data(wrap({ method, params: { threadId: 'a', turnId: turn?.id, ...params } }));
    const item = (isOver: boolean, item: object) => tell(isOver ? 'item/completed' : 'item/started', { item });
    const finish = (status = 'completed') => tell('turn/completed', { turn: (turn = { ...turn!, status }) });
    return {
      carrier: 'feed',
      hasNoStatus: true,
      connect() {
        net.open('websocket', 'ws://localhost/agent');
        const thread = { id: 'a', modelProvider: 'openai', turns: turn ? [turn] : [] };
        net.data(wrap({ method: 'thread/started', params: { thread } }));
        net.data(wrap({ id: 0, result: { thread, model: 'gpt' } }));
      },
      prompt() {
        net.send(wrap({ id: `p${turns}`, method: 'turn/start', params: { threadId: 'a', input: [{ text: MARKER }] } }));
      },
      start: () => tell('turn/started', { turn: (turn = { id: `t${++turns}`, status: 'inProgress' }) }),
      startsAlone: true,
      reason: () => tell('item/reasoning/summaryTextDelta', { delta: MARKER }),
      stop: () => finish('interrupted'),
      ids: 'unique',
      text: (delta) => tell('item/agentMessage/delta', { delta }),
      call: (id, tool) => (tools.set(id, tool), item(false, { type: 'mcpToolCall', id, tool, arguments: MARKER })),
      result: (id, failed) =>
        item(true, { type: 'mcpToolCall', id, tool: tools.get(id), status: failed ? 'failed' : 'completed' }),
      marksFailure: true,
      compact: (isOver) => item(isOver, { type: 'contextCompaction', id: 'c' }),
      error: () => (tell('error', { error: { message: MARKER }, willRetry: false }), finish('failed')),
      words: ['completed', 'failed'],
      finish,
    };
  },
};
