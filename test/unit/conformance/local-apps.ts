import { MARKER, type Wires } from './wire.ts';

export const LOCAL_APPS: Wires = {
  'llama-cpp'(net) {
    const messages: object[] = [{ role: 'user', content: MARKER }];
    const request = () =>
      net.stream('/v1/chat/completions', { messages, stream: true, tools: [{}], reasoning_format: 'auto' });
    const chunk = (delta: object, finish_reason?: string) => net.sse({ choices: [{ delta, finish_reason }] });
    return {
      carrier: 'stream',
      prompt: () => (net.line('navigate', { url: 'http://localhost/#/chat/s' }), request()),
      text: (content) => chunk({ content }),
      readsTags: true,
      call(id, name) {
        net.line('storage', { key: 'LlamaUi.alwaysAllowedTools', value: JSON.stringify([`builtin:${name}`]) });
        chunk({ tool_calls: [{ index: 0, id, function: { name, arguments: '{}' } }] }, 'tool_calls');
        net.sse('[DONE]');
        net.line('close');
        net.stream('/tools', { tool: name, params: {} }, 'application/json');
      },
      result(id, failed) {
        net.data(failed ? { error: MARKER } : { plain_text_response: MARKER });
        net.line('close');
        messages.push({ role: 'assistant' }, { role: 'tool', tool_call_id: id, content: MARKER });
        request();
      },
      marksFailure: true,
      error: () => net.sse({ error: { message: MARKER } }),
      words: ['stop', 'length'],
      finish: (word) => (chunk({}, word), net.sse('[DONE]')),
    };
  },

  n8n(net) {
    return {
      carrier: 'stream',
      prompt: () => net.stream('/rest/projects/p/agents/v2/a/chat', { sessionId: 's', message: MARKER }),
      text: (delta) => net.sse({ type: 'text-delta', delta }),
      readsTags: true,
      begin: (toolCallId, toolName) => net.sse({ type: 'tool-input-start', toolCallId, toolName }),
      call: (toolCallId, toolName) =>
        net.sse({ type: 'tool-execution-start', toolCallId, toolName, startTime: net.now }),
      result(toolCallId, isError, output) {
        net.sse({ type: 'tool-execution-end', toolCallId, isError, endTime: net.now });
        net.sse({ type: 'tool-result', toolCallId, isError, output });
      },
      marksFailure: true,
      hasOutput: true,
      error: () => net.sse({ type: 'error', message: MARKER }),
      finish: () => net.sse({ type: 'done' }),
    };
  },

  flowise(net) {
    const say = (event: string, data: unknown) => net.sse({ event, data });
    return {
      carrier: 'stream',
      prompt: () => net.stream('/api/v1/prediction/f', { chatId: 's', question: MARKER }),
      text: (text) => say('token', text),
      readsTags: true,
      call: (_, tool) => say('calledTools', [{ tool, toolInput: MARKER }]),
      // The model's first chunk has no text.
      result: () => say('token', ''),
      error: () => say('error', MARKER),
      finish: () => say('end', '[DONE]'),
    };
  },
};
