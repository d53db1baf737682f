import { MARKER, type Net, type Wire, type Wires } from './wire.ts';

/** The page's loop: each result is sent in a new request, with the conversation so far. */
function loop(
  net: Net,
  request: (results: [id: string, failed: boolean, output: object][]) => void,
  handOver: () => void,
) {
  const results: [string, boolean, object][] = [];
  return {
    carrier: 'stream',
    hasOutput: true,
    startsTogether: true,
    prompt: () => request([]),
    handOver() {
      handOver();
      net.line('close');
    },
    result: (...result) => void results.push(result),
    /** Sends the results that have gathered, before the model's next words. */
    flush: () => results.length > 0 && request(results.splice(0)),
  } satisfies Partial<Wire> & { flush(): unknown };
}

const USER = { role: 'user', content: MARKER };
const CALLED = { role: 'assistant', content: '' };

export const MODEL_APIS: Wires = {
  'openai-chat'(net) {
    const chunk = (delta: object, finish_reason?: string) =>
      net.sse({ object: 'chat.completion.chunk', choices: [{ delta, finish_reason }] });
    const { flush, ...page } = loop(
      net,
      (results) => {
        const answers = results.map(([id, , output]) => ({
          role: 'tool',
          tool_call_id: id,
          content: JSON.stringify(output),
        }));
        net.stream('/v1/chat/completions', {
          model: 'm',
          stream: true,
          messages: [USER, ...(results.length ? [CALLED, ...answers] : [])],
        });
      },
      () => chunk({}, 'tool_calls'),
    );
    const call = (id: string, name: string) => chunk({ tool_calls: [{ id, function: { name, arguments: MARKER } }] });
    return {
      ...page,
      readsTags: true,
      text: (content) => (flush(), chunk({ content })),
      begin: call,
      call,
      hosted: () => chunk({ executed_tools: [{ index: 0, type: 'search' }] }),
      hostedResult: () => chunk({ executed_tools: [{ index: 0, type: 'search', output: MARKER }] }),
      error: () => net.sse({ error: { message: MARKER } }),
      words: ['stop', 'content_filter', 'length'],
      finish: (word) => chunk({}, word),
      close: () => net.sse('[DONE]'),
    };
  },

  'openai-responses'(net) {
    const item = (stage: string, fields: object) => net.sse({ type: `response.output_item.${stage}`, item: fields });
    const finish = (status?: string) => net.sse({ type: `response.${status}`, response: { status } });
    const { flush, ...page } = loop(
      net,
      (results) => {
        const answers = results.map(([id, , output]) => ({
          type: 'function_call_output',
          call_id: id,
          output: JSON.stringify(output),
        }));
        net.stream('/v1/responses', { model: 'm', stream: true, input: [USER, ...answers] });
      },
      () => finish('completed'),
    );
    const call = (id: string, name: string) => item('added', { type: 'function_call', call_id: id, name });
    return {
      ...page,
      readsTags: true,
      text: (delta) => (flush(), net.sse({ type: 'response.output_text.delta', delta })),
      begin: call,
      call,
      hosted: (id) => item('added', { type: 'web_search_call', id }),
      hostedResult: (id) => item('done', { type: 'web_search_call', id, status: 'completed' }),
      compact: (isOver) => item(isOver ? 'done' : 'added', { type: 'compaction' }),
      error: () => net.sse({ type: 'error', message: MARKER }),
      words: ['completed', 'incomplete', 'failed'],
      finish,
      close() {},
    };
  },

  anthropic(net) {
    const block = (fields: object) => net.sse({ type: 'content_block_start', content_block: fields });
    const finish = (stop_reason?: string) => net.sse({ type: 'message_delta', delta: { stop_reason } });
    const { flush, ...page } = loop(
      net,
      (results) => {
        const content = results.map(([id, is_error]) => ({ type: 'tool_result', tool_use_id: id, is_error }));
        net.stream('/v1/messages', {
          model: 'm',
          max_tokens: 999,
          stream: true,
          messages: [USER, ...(results.length ? [CALLED, { role: 'user', content }] : [])],
        });
        net.sse({ type: 'message_start', message: {} });
      },
      () => finish('tool_use'),
    );
    const call = (id: string, name: string) => block({ type: 'tool_use', id, name });
    return {
      ...page,
      hasOutput: undefined,
      marksFailure: true,
      text: (text) => (flush(), net.sse({ type: 'content_block_delta', delta: { type: 'text_delta', text } })),
      begin: call,
      call,
      hosted: (id) => (
        block({ type: 'server_tool_use', id, name: 'web_search' }),
        net.sse({ type: 'content_block_stop' })
      ),
      hostedResult: (id) => block({ type: 'web_search_tool_result', tool_use_id: id, content: [] }),
      compact: (isOver) => (isOver ? net.sse({ type: 'content_block_stop' }) : block({ type: 'compaction' })),
      error: () => net.sse({ type: 'error', error: { message: MARKER } }),
      words: ['end_turn', 'refusal', 'max_tokens'],
      finish,
      close: () => net.sse({ type: 'message_stop' }),
    };
  },

  gemini(net) {
    const chunk = (parts: object[], finishReason?: string) =>
      net.sse({ candidates: [{ content: { parts }, finishReason }] });
    const { flush, ...page } = loop(
      net,
      (results) => {
        const parts = results.map(([id, failed, output]) => ({
          functionResponse: { id, response: failed ? { error: MARKER } : output },
        }));
        const later = results.length
          ? [
              { role: 'model', parts: [] },
              { role: 'user', parts },
            ]
          : [];
        net.stream('/v1beta/models/m:streamGenerateContent?alt=sse', {
          contents: [{ role: 'user', parts: [{ text: MARKER }] }, ...later],
        });
      },
      () => chunk([], 'STOP'),
    );
    return {
      ...page,
      marksFailure: true,
      readsTags: true,
      text: (text) => (flush(), chunk([{ text }])),
      begin() {},
      call: (id, name) => chunk([{ functionCall: { id, name } }]),
      hosted: () => chunk([{ executableCode: { code: MARKER } }]),
      hostedResult: () => chunk([{ codeExecutionResult: { outcome: 'OUTCOME_OK' } }]),
      error: () => net.sse({ error: { message: MARKER } }),
      words: ['STOP', 'SAFETY', 'MALFORMED_FUNCTION_CALL', 'MAX_TOKENS'],
      finish: (word) => chunk([], word),
      close() {},
    };
  },

  ollama(net) {
    const line = (fields: object) =>
      net.data(`${JSON.stringify({ model: 'm', created_at: '', message: {}, done: false, ...fields })}\n`);
    const finish = (done_reason?: string) => line({ done: true, done_reason });
    const { flush, ...page } = loop(
      net,
      (results) => {
        const answers = results.map(([, , output]) => ({ role: 'tool', content: JSON.stringify(output) }));
        const messages = [USER, ...(results.length ? [CALLED, ...answers] : [])];
        net.stream('http://localhost:11434/api/chat', { model: 'm', messages }, 'application/x-ndjson');
      },
      () => finish('stop'),
    );
    return {
      ...page,
      readsTags: true,
      text: (content) => (flush(), line({ message: { content } })),
      begin() {},
      call: (_, name) => line({ message: { tool_calls: [{ function: { name } }] } }),
      error: () => net.data(`{"error":"${MARKER}"}\n`),
      words: ['stop', 'length'],
      finish,
      close() {},
    };
  },
};
