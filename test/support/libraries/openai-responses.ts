import type { ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import { MODEL, TOKENS, type Library } from './stage.ts';
import { sse, vendor } from './vendor.ts';

export const openAiResponses: Library = {
  name: 'OpenAI Responses',
  protocol: 'openai-responses',
  page: `
    import OpenAI from 'openai';
    const client = new OpenAI({ baseURL: location.origin + '/v1', apiKey: 'none', dangerouslyAllowBrowser: true });
    export const embed = (input) => client.embeddings.create({ model: 'embedder', input });
    export async function ask(input, { signal, stream = true, tools = 'run', maxRetries = 2 }) {
      const options = { signal, maxRetries };
      let request = { model: '${MODEL}', input };
      if (tools) request.tools = TOOLS.map((name) => ({ type: 'function', name, parameters: { type: 'object' } }));
      for (;;) {
        const response = await (stream ? client.responses.stream(request, options).finalResponse() : client.responses.create(request, options));
        const calls = response.output.filter(({ type }) => type === 'function_call' || type === 'mcp_approval_request');
        if (tools !== 'run' || calls.length === 0) return response.output.flatMap(({ content = [] }) => content.map(({ text }) => text)).join('');
        const answers = calls.map(async ({ id, call_id, name }) => call_id
          ? { type: 'function_call_output', call_id, output: await runTool(name) }
          : { type: 'mcp_approval_response', approval_request_id: id, approve: await runTool(name).then(() => true, () => false) });
        request = { ...request, previous_response_id: response.id, input: await Promise.all(answers) };
      }
    }`,
  start: vendor({
    isStreamed: (_, body) => body.stream,
    async *encode(beats) {
      const output: ResponseOutputItem[] = [];
      const response = { id: 'resp_1', object: 'response', created_at: 1, model: MODEL, status: 'in_progress', output };
      let [sequence_number, open] = [0, undefined as any];
      const event = (type: ResponseStreamEvent['type'], fields: object) =>
        sse({ type, sequence_number: sequence_number++, ...fields }, type);
      const place = () => ({ item_id: open.id, output_index: output.length, content_index: 0, summary_index: 0 });
      function* turnTo(item?: object) {
        if (open)
          yield event('response.output_item.done', {
            output_index: output.push({ ...open, status: 'completed' }) - 1,
            item: output.at(-1),
          });
        open = item && { id: `item_${output.length}`, status: 'in_progress', ...item };
        if (open) yield event('response.output_item.added', { output_index: output.length, item: open });
      }

      yield event('response.created', { response });
      for await (const beat of beats) {
        if (beat.type === 'call' && beat.name === 'deploy') {
          yield* turnTo({
            type: 'mcp_approval_request',
            name: beat.name,
            server_label: 'ops',
            arguments: JSON.stringify(beat.input),
          });
        } else if (beat.type === 'call' && beat.name === 'hosted')
          yield* turnTo({ type: 'web_search_call', action: { type: 'search', ...beat.input } });
        else if (beat.type === 'call') {
          yield* turnTo({ type: 'function_call', call_id: beat.id, name: beat.name, arguments: '' });
          open.arguments = JSON.stringify(beat.input);
          yield event('response.function_call_arguments.delta', { ...place(), delta: open.arguments });
        } else if (beat.type === 'fail') {
          yield event('response.failed', {
            response: { ...response, status: 'failed', error: { code: 'server_error', message: beat.text } },
          });
          return {};
        } else if (beat.type === 'reason')
          yield* turnTo({ type: 'reasoning', summary: [], encrypted_content: beat.text });
        else {
          if (open?.type !== 'message') {
            yield* turnTo({ type: 'message', role: 'assistant', content: [] });
            open.content = [{ type: 'output_text', text: '', annotations: [] }];
            yield event('response.content_part.added', { ...place(), part: open.content[0] });
          }
          open.content[0].text += beat.text;
          yield event('response.output_text.delta', { ...place(), delta: beat.text });
        }
      }
      yield* turnTo();
      const whole = {
        ...response,
        status: 'completed',
        usage: { input_tokens: TOKENS.input, output_tokens: TOKENS.output },
      };
      yield event('response.completed', { response: whole });
      return whole;
    },
  }),
};
