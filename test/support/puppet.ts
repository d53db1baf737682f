import type { ServerResponse } from 'node:http';
import type { Frame, Page } from 'puppeteer-core';
import { serve } from './server.ts';

const PAGE = `<!doctype html><html lang="en"><title>Puppet chat</title><meta name="color-scheme" content="light dark">
<body style="font: 15px system-ui; margin: 0"><main style="position: fixed; inset: auto 15% 40px">
<textarea aria-label="Message" style="width: 100%; height: 60px"></textarea>
<button id="model" aria-haspopup="listbox" aria-label="Select model" style="padding: 6px 12px">gpt-5-mini</button>
<button id="send">Send</button></main>`;

export type Puppet = Awaited<ReturnType<typeof startPuppet>>;

/**
 * A chat page whose server says exactly what a test tells it to, in the AI SDK's chunks. It is for tests of what comes
 * after the decoders: they are proved against their real libraries.
 */
export async function startPuppet(html = PAGE, routes: Parameters<typeof serve>[0] = {}) {
  const waiting: ((response: ServerResponse) => void)[] = [];
  const served = await serve({ ...routes, '/api/chat': (_, response) => waiting.shift()?.(response), '*': html });

  /** Sends a prompt from `page`, and returns the server's side of that run. */
  async function prompt(page: Page | Frame, session = 'chat', model = 'gpt-5-mini') {
    const answering = new Promise<ServerResponse>((resolve) => waiting.push(resolve));
    const body = JSON.stringify({ id: session, model, trigger: 'submit-message', messages: [{ role: 'user' }] });
    await page.evaluate(`void fetch('/api/chat', { method: 'POST', body: ${JSON.stringify(body)} })
      .then(async ({ body }) => { for await (const _ of body); }).catch(() => {})`);
    const response = await answering;
    response
      .writeHead(200, { 'content-type': 'text/event-stream', 'x-content-type-options': 'nosniff' })
      .flushHeaders();
    const send = (chunk: object) => void response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    return {
      response,
      send,
      reason: () => send({ type: 'reasoning-delta', id: 'r', delta: '…' }),
      write: () => send({ type: 'text-delta', id: 't', delta: '…' }),
      prepare: (toolName: string, toolCallId = toolName) => send({ type: 'tool-input-start', toolCallId, toolName }),
      call: (toolName: string, toolCallId = toolName) => send({ type: 'tool-input-available', toolCallId, toolName }),
      succeed: (toolCallId: string) => send({ type: 'tool-output-available', toolCallId }),
      fail: (toolCallId: string) => send({ type: 'tool-output-error', toolCallId }),
      ask: (toolCallId: string) => send({ type: 'tool-approval-request', toolCallId, approvalId: toolCallId }),
      answer: (approvalId: string, approved: boolean) => send({ type: 'tool-approval-response', approvalId, approved }),
      finish: (finishReason = 'stop') => (send({ type: 'finish', finishReason }), void response.end()),
      die: () => void response.destroy(),
    };
  }
  return { ...served, prompt };
}
