import { readFile } from 'node:fs/promises';
import { json } from 'node:stream/consumers';
import { pipeUIMessageStreamToResponse, type UIMessage } from 'ai';
import { bundle } from '../support/bundle.ts';
import { serve } from '../support/server.ts';
import { createAgent } from './agent.ts';

export async function startDemo() {
  const agent = createAgent();
  return serve({
    '/': await readFile(new URL('page.html', import.meta.url), 'utf8'),
    '/page.js': await bundle(`import './test/demo/page';`),
    async '/api/chat'(request, response) {
      const left = new AbortController();
      response.on('close', () => left.abort());
      try {
        const { messages } = (await json(request)) as { messages: UIMessage[] };
        await pipeUIMessageStreamToResponse({ response, stream: await agent(messages, left.signal) });
      } catch {
        if (!response.headersSent) response.writeHead(400).end('Expected a chat request.');
      }
    },
  });
}
