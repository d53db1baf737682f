import { json } from 'node:stream/consumers';
import { EventEncoder } from '@ag-ui/encoder';
import { MODEL, TOKENS, type Library } from './stage.ts';
import { serve } from '../server.ts';

/** The server runs `weather`, the page runs `search`, and `deploy` needs approval. */
export const agUi: Library = {
  name: 'AG-UI',
  protocol: 'ag-ui',
  page: `
    import { HttpAgent } from '@ag-ui/client';
    const agent = new HttpAgent({ url: '/agent' });
    export async function ask(content, { signal }) {
      signal.onabort = () => agent.abortRun();
      agent.addMessage({ id: crypto.randomUUID(), role: 'user', content });
      for (let resume; ; ) {
        const { newMessages } = await agent.runAgent({ tools: [{ name: 'search', description: '', parameters: {} }], resume });
        const call = newMessages.flatMap(({ toolCalls = [] }) => toolCalls).find((call) => call.function.name === 'search');
        const [interrupt] = agent.pendingInterrupts;
        if (!call && !interrupt) return newMessages.at(-1)?.content;
        if (call) agent.addMessage({ id: crypto.randomUUID(), role: 'tool', toolCallId: call.id, content: await runTool('search') });
        const approved = interrupt && (await runTool('approval').then(() => true, () => false));
        resume = interrupt && [{ interruptId: interrupt.id, status: 'resolved', payload: { approved } }];
      }
    }`,
  start: (cast) =>
    serve({
      async '/agent'(request, response) {
        const { threadId, runId, resume = [] }: any = await json(request);
        const encoder = new EventEncoder({ accept: request.headers.accept });
        const send = (type: string, fields = {}) => response.write(encoder.encode({ type, ...fields } as any));
        async function runTool(name: string, toolCallId: string) {
          send('TOOL_CALL_RESULT', { toolCallId, messageId: `${toolCallId}-result`, content: await cast.tool(name) });
        }
        response.writeHead(200, { 'content-type': encoder.getContentType() });
        send('RUN_STARTED', { threadId, runId });
        if (resume[0]?.payload.approved) await runTool('deploy', resume[0].interruptId.replace('ask-', ''));

        const calls = new Map<string, string>();
        let isThinking = false;
        for await (const beat of cast.model()) {
          if (isThinking && beat.type !== 'reason') send('REASONING_END', { messageId: `${runId}-thought` });
          if (!isThinking && beat.type === 'reason') send('REASONING_START', { messageId: `${runId}-thought` });
          isThinking = beat.type === 'reason';
          if (beat.type === 'call') {
            calls.set(beat.name, beat.id);
            send('TOOL_CALL_START', { toolCallId: beat.id, toolCallName: beat.name });
            send('TOOL_CALL_ARGS', { toolCallId: beat.id, delta: JSON.stringify(beat.input) });
          } else if (beat.type === 'reason')
            send('REASONING_MESSAGE_CHUNK', { messageId: `${runId}-thought`, delta: beat.text });
          else if (beat.type === 'write')
            send('TEXT_MESSAGE_CHUNK', { messageId: runId, role: 'assistant', delta: beat.text });
          else {
            send('RUN_ERROR', { message: 'text' in beat ? beat.text : '' });
            return response.end();
          }
        }
        for (const toolCallId of calls.values()) send('TOOL_CALL_END', { toolCallId });
        if (calls.has('weather')) await runTool('weather', calls.get('weather')!);
        const toolCallId = calls.get('deploy');
        const interrupts = [{ id: `ask-${toolCallId}`, reason: 'tool_call', toolCallId }];
        const usage = [{ model: MODEL, inputTokens: TOKENS.input, outputTokens: TOKENS.output }];
        send('RUN_FINISHED', { threadId, runId, usage, outcome: toolCallId && { type: 'interrupt', interrupts } });
        return response.end();
      },
    }),
};
