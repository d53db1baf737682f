import { chatUsage, geminiUsage, MARKER, type Net, type Wire, type Wires } from '../wire.ts';

type Result = [id: string, failed: boolean, output: object];

const USER = { role: 'user', content: MARKER };
const CALLED = { role: 'assistant', content: '' };
const tools = ['search', 'read', 'generateQuestions', 'ask_user', 'AskUserQuestion'].map((name) => ({ name }));

/** The page's loop: it runs a reply's calls, and sends their results in a new request. */
function loop(net: Net, request: (results: Result[]) => void, finish: () => void) {
  const results: Result[] = [];
  return {
    carrier: 'stream',
    hasOutput: true,
    startsTogether: true,
    // The page may ask the user first, and does not say.
    isAlwaysBound: true,
    prompt: () => ((results.length = 0), request([])),
    step: () => results.length > 0 && request(results.splice(0)),
    handOver: () => (finish(), net.line('close')),
    result: (...result) => results.push(result),
  } satisfies Partial<Wire>;
}

const conversation = (answers: object[]) => [USER, ...(answers.length > 0 ? [CALLED, ...answers] : [])];

export const MODEL_APIS: Wires = {
  'openai-chat'(net) {
    const chunk = (delta: object, finish_reason?: string) =>
      net.sse({ object: 'chat.completion.chunk', choices: [{ delta, finish_reason }] });
    let [index, hosted] = [0, 0];
    let usage: object | undefined;
    function request(results: Result[]) {
      const answers = results.map(([id, , output]) => ({
        role: 'tool',
        tool_call_id: id,
        content: JSON.stringify(output),
      }));
      net.stream('/v1/chat/completions', { model: 'm', stream: true, tools, messages: conversation(answers) });
      [index, hosted, usage] = [0, 0, undefined];
    }
    const close = () => (usage && net.sse({ choices: [], usage }), net.sse('[DONE]'));
    const execute = (more: object) => chunk({ executed_tools: [{ index: hosted, type: 'search', ...more }] });
    return {
      ...loop(net, request, () => (chunk({}, 'tool_calls'), close())),
      reason: () => chunk({ reasoning_content: MARKER }),
      readsTags: true,
      text: (content) => chunk({ content }),
      novelties: [(type) => chunk({ content: [{ type }] }), (field) => chunk({ [field]: MARKER })],
      usage: (counts) => (usage = chatUsage(counts)),
      begin: (id, name) => chunk({ tool_calls: [{ index: index++, id, function: { name, arguments: '' } }] }),
      call: () => chunk({ tool_calls: [{ index: index - 1, function: { arguments: MARKER } }] }),
      hosted: () => (hosted++, execute({})),
      hostedResult: () => execute({ output: MARKER }),
      hostedAs: 'search',
      error: () => net.sse({ error: { message: MARKER } }),
      words: ['stop', 'content_filter', 'length'],
      finish: (word) => chunk({}, word),
      close,
    };
  },

  'openai-responses'(net) {
    const item = (stage: string, fields: object) => net.sse({ type: `response.output_item.${stage}`, item: fields });
    let usage: object | undefined;
    const finish = (status?: string) => net.sse({ type: `response.${status}`, response: { status, usage } });
    function request(results: Result[]) {
      const answers = results.map(([call_id, , output]) => ({
        type: 'function_call_output',
        call_id,
        output: JSON.stringify(output),
      }));
      net.stream('/v1/responses', { model: 'm', stream: true, tools, input: [USER, ...answers] });
      net.sse({ type: 'response.created', response: { object: 'response', status: 'in_progress' } });
      usage = undefined;
    }
    return {
      ...loop(net, request, () => finish('completed')),
      compact: (isOver) => item(isOver ? 'done' : 'added', { type: 'compaction' }),
      reason: () => net.sse({ type: 'response.reasoning_summary_text.delta', delta: MARKER }),
      readsTags: true,
      text: (delta) => net.sse({ type: 'response.output_text.delta', delta }),
      novelties: [(type) => net.sse({ type }), (type) => item('added', { type })],
      usage: ({ input, cached, output, reasoning }) =>
        (usage = {
          input_tokens: input,
          output_tokens: output,
          input_tokens_details: { cached_tokens: cached },
          output_tokens_details: { reasoning_tokens: reasoning },
        }),
      begin: (call_id, name) => item('added', { type: 'function_call', call_id, name, status: 'in_progress' }),
      call: (call_id, name) => item('done', { type: 'function_call', call_id, name, status: 'completed' }),
      hosted: (id) => item('added', { type: 'web_search_call', id }),
      hostedResult: (id) => item('done', { type: 'web_search_call', id, status: 'completed' }),
      hostedAs: 'web_search',
      error: () => net.sse({ type: 'error', message: MARKER }),
      words: ['completed', 'incomplete', 'failed'],
      finish,
    };
  },

  anthropic(net) {
    const block = (fields: object) => net.sse({ type: 'content_block_start', content_block: fields });
    const delta = (fields: object) => net.sse({ type: 'content_block_delta', delta: fields });
    const stop = () => net.sse({ type: 'content_block_stop' });
    let usage: object | undefined;
    const finish = (stop_reason?: string) => net.sse({ type: 'message_delta', delta: { stop_reason }, usage });
    const close = () => net.sse({ type: 'message_stop' });
    function request(results: Result[]) {
      const content = results.map(([id, is_error]) => ({ type: 'tool_result', tool_use_id: id, is_error }));
      const messages = conversation(content.length > 0 ? [{ role: 'user', content }] : []);
      net.stream('/v1/messages', { model: 'm', max_tokens: 999, stream: true, tools, messages });
      net.sse({ type: 'message_start', message: {} });
      usage = undefined;
    }
    return {
      ...loop(net, request, () => (finish('tool_use'), close())),
      hasOutput: undefined,
      marksFailure: true,
      compact: (isOver) => (isOver ? stop() : block({ type: 'compaction' })),
      reason: () => delta({ type: 'thinking_delta', thinking: MARKER }),
      text: (text) => delta({ type: 'text_delta', text }),
      novelties: [(type) => net.sse({ type }), (type) => block({ type }), (type) => delta({ type })],
      usage: ({ input, cached, output }) =>
        (usage = { input_tokens: input - cached, cache_read_input_tokens: cached, output_tokens: output }),
      uncounted: ['reasoning'],
      begin: (id, name) => block({ type: 'tool_use', id, name }),
      call: stop,
      hosted: (id, name) => (block({ type: 'server_tool_use', id, name }), stop()),
      hostedResult: (id) => block({ type: 'web_search_tool_result', tool_use_id: id, content: [] }),
      error: () => net.sse({ type: 'error', error: { message: MARKER } }),
      words: ['end_turn', 'refusal', 'max_tokens'],
      finish,
      close,
    };
  },

  gemini(net) {
    let usageMetadata: object | undefined;
    const chunk = (parts: object[], finishReason?: string) =>
      net.sse({ candidates: [{ content: { parts }, finishReason }], usageMetadata });
    const names = new Map<string, string>();
    function request(results: Result[]) {
      const parts = results.map(([id, failed, output]) => ({
        functionResponse: { name: names.get(id), response: failed ? { error: MARKER } : output },
      }));
      const later =
        parts.length > 0
          ? [
              { role: 'model', parts: [] },
              { role: 'user', parts },
            ]
          : [];
      const contents = [{ role: 'user', parts: [{ text: MARKER }] }, ...later];
      net.stream('/v1beta/models/m:streamGenerateContent?alt=sse', { contents, tools });
      usageMetadata = undefined;
    }
    return {
      ...loop(net, request, () => chunk([], 'STOP')),
      marksFailure: true,
      reason: () => chunk([{ text: MARKER, thought: true }]),
      readsTags: true,
      text: (text) => chunk([{ text }]),
      novelties: [(field) => chunk([{ [field]: {} }])],
      usage: (counts) => (usageMetadata = geminiUsage(counts)),
      call: (id, name) => chunk([{ functionCall: { name: names.set(id, name).get(id) } }]),
      hosted: () => chunk([{ executableCode: { code: MARKER } }]),
      hostedResult: () => chunk([{ codeExecutionResult: { outcome: 'OUTCOME_OK' } }]),
      hostedAs: 'code_execution',
      error: () => net.sse({ error: { message: MARKER } }),
      words: ['STOP', 'SAFETY', 'MALFORMED_FUNCTION_CALL', 'MAX_TOKENS'],
      finish: (word) => chunk([], word),
      close() {},
    };
  },

  ollama(net) {
    const line = (fields: object) =>
      net.data(`${JSON.stringify({ model: 'm', created_at: '', message: {}, done: false, ...fields })}\n`);
    let counts = {};
    const finish = (done_reason?: string) => line({ done: true, done_reason, ...counts });
    function request(results: Result[]) {
      const messages = conversation(results.map(([, , output]) => ({ role: 'tool', content: JSON.stringify(output) })));
      net.stream('http://localhost:11434/api/chat', { model: 'm', messages, tools }, 'application/x-ndjson');
      counts = {};
    }
    return {
      ...loop(net, request, () => finish('stop')),
      reason: () => line({ message: { thinking: MARKER } }),
      readsTags: true,
      text: (content) => line({ message: { content } }),
      novelties: [(field) => line({ message: { [field]: MARKER } })],
      usage: ({ input, output }) => (counts = { prompt_eval_count: input, eval_count: output }),
      uncounted: ['cached', 'reasoning'],
      call: (_, name) => line({ message: { tool_calls: [{ function: { name } }] } }),
      error: () => net.data(`{"error":"${MARKER}"}\n`),
      words: ['stop', 'length'],
      finish,
    };
  },
};
