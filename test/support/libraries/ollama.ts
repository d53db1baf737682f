import type { Message, ToolCall } from 'ollama';
import { MODEL, TOKENS, type Library } from './stage.ts';
import { vendor } from './vendor.ts';

const reply = (message: Partial<Message>, more = {}) => ({
  model: MODEL,
  created_at: '2026-01-01T00:00:00Z',
  message: { role: 'assistant', content: '', ...message },
  done: false,
  ...more,
});
const line = (value: object) => `${JSON.stringify(value)}\n`;
const DONE = { done: true, done_reason: 'stop', prompt_eval_count: TOKENS.input, eval_count: TOKENS.output };

export const ollama: Library = {
  name: 'Ollama',
  protocol: 'ollama',
  page: `
    import { Ollama } from 'ollama/browser';
    const client = new Ollama({ host: location.origin });
    export const embed = (input) => client.embed({ model: 'embedder', input });
    export async function ask(content, { signal, stream = true, tools = 'run' }) {
      signal.onabort = () => client.abort();
      const messages = [{ role: 'user', content }];
      const declared = tools ? TOOLS.map((name) => ({ type: 'function', function: { name } })) : undefined;
      for (;;) {
        const response = await client.chat({ model: '${MODEL}', messages, stream, tools: declared });
        const said = { role: 'assistant', content: '', tool_calls: [] };
        for await (const { message } of stream ? response : [response]) {
          said.content += message.content;
          said.tool_calls.push(...(message.tool_calls ?? []));
        }
        if (tools !== 'run' || said.tool_calls.length === 0) return said.content;
        const results = said.tool_calls.map(async ({ function: { name } }) => ({ role: 'tool', tool_name: name, content: await runTool(name) }));
        messages.push(said, ...(await Promise.all(results)));
      }
    }`,
  start: vendor({
    type: 'application/x-ndjson',
    isStreamed: (_, body) => body.stream !== false,
    async *encode(beats) {
      const whole = { content: '', tool_calls: [] as ToolCall[] };
      for await (const beat of beats) {
        if (beat.type === 'call') {
          whole.tool_calls.push({ function: { name: beat.name, arguments: beat.input } });
          yield line(reply({ tool_calls: whole.tool_calls.slice(-1) }));
        } else if (beat.type === 'fail') {
          yield line({ error: beat.text });
          return {};
        } else if (beat.type === 'reason') yield line(reply({ thinking: beat.text }));
        else {
          whole.content += beat.text;
          yield line(reply({ content: beat.text }));
        }
      }
      yield line(reply({}, DONE));
      return reply(whole, DONE);
    },
  }),
};
