// A hidden tab, with the browser's real throttling. test/harnesses/checks/hidden.ts is the long form, on real harnesses.
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { LOOKS } from '../../lib/background/alerts/looks.ts';
import { MOST_AHEAD } from '../../lib/page/network/branch.ts';
import { hide } from '../support/browser.ts';
import { inEachBrowser } from '../support/each-browser.ts';
import { inside } from '../support/inside.ts';
import { serve } from '../support/server.ts';
import { visit } from '../support/visit.ts';
import { PROMPT } from './invisible/probe-kit.ts';

/** It yields to a timer after each event, as pages do to stay responsive. */
const PAGE = `<!doctype html><title>Slow reader</title><script>
  const lines = [];
  async function ask(path) {
    const { body } = await fetch(path, ${JSON.stringify(PROMPT)});
    let rest = '';
    for await (const text of body.pipeThrough(new TextDecoderStream())) {
      const events = (rest + text).split('\\n\\n');
      rest = events.pop();
      for (const event of events) await new Promise((resolve) => setTimeout(resolve, 1, lines.push(event)));
    }
  }
</script>`;
const STREAM = { 'content-type': 'text/event-stream', 'x-content-type-options': 'nosniff' };
const TOKENS = 160;
const TOLERANCE_MS = 500;

inEachBrowser(
  (running) => {
    test('a hidden page that falls behind its stream is still heard on time', async () => {
      const asked = Promise.withResolvers<ServerResponse>();
      const served = await serve({ '/': PAGE, '/api/chat': (_, opened) => asked.resolve(opened) });
      const { page, ended } = await visit(running, served);
      const home = await inside(running);
      const show = await hide(page);
      await page.evaluate(`void setTimeout(ask, 0, '/api/chat')`);
      const response = await asked.promise;

      const sent: string[] = [];
      function send(chunk: object) {
        sent.push(`data: ${JSON.stringify(chunk)}`);
        response.write(`${sent.at(-1)}\n\n`);
        return Date.now();
      }
      response.writeHead(200, STREAM);
      send({ type: 'start' });
      const badge = () => home.evaluate('chrome.action.getBadgeText({})');
      await expect.poll(badge).toBe(LOOKS.working.sign);

      const reasonedAt = send({ type: 'reasoning-start', id: 'r' });
      for (let token = 0; token < TOKENS; token++)
        await sleep(25, send({ type: 'reasoning-delta', delta: `${token}` }));
      send({ type: 'tool-input-available', toolCallId: 'a', toolName: 'bash' });
      const askedAt = send({ type: 'tool-approval-request', toolCallId: 'a', approvalId: 'a' });
      await expect.poll(badge).toBe(LOOKS.needsYou.sign);
      expect(Date.now() - askedAt).toBeLessThan(2000);
      expect(await page.evaluate('lines.length'), 'The page is behind').toBeLessThan(TOKENS / 2);

      send({ type: 'tool-approval-response', approvalId: 'a', approved: true });
      send({ type: 'tool-output-available', toolCallId: 'a' });
      const endedAt = send({ type: 'finish', finishReason: 'stop' });
      response.end();
      const [run] = await ended('completed');
      const reasoning = run!.spans.find(({ kind }) => kind === 'reasoning')!;
      expect(Math.abs(reasoning.durationMs - (askedAt - reasonedAt))).toBeLessThan(TOLERANCE_MS);
      expect(Math.abs(run!.startedAt + run!.durationMs - endedAt)).toBeLessThan(TOLERANCE_MS);

      await show();
      await expect.poll(() => page.evaluate('lines')).toEqual(sent);
    });

    test('a page that is further behind than we can hold loses no byte', async () => {
      const event = (chunk: object) => `data: ${JSON.stringify(chunk)}\n\n`;
      const flood = event({ type: 'text-delta', delta: 'x'.repeat(100_000) }).repeat(MOST_AHEAD / 100_000 + 30);
      const finish = event({ type: 'finish', finishReason: 'stop' });
      let response: ServerResponse;
      const served = await serve({
        '/': PAGE,
        '/api/chat': (_, opened) => void (response = opened).writeHead(200, STREAM).write(flood),
      });
      const { page, shows, ended } = await visit(running, served);
      await page.evaluate(`fetch('/api/chat', ${JSON.stringify(PROMPT)}).then((all) => void (globalThis.all = all))`);
      await shows('output');
      // Firefox hands over all that has arrived in one chunk, so the finish is sent once the tap is full.
      await sleep(2000);
      response!.end(finish);
      // Time enough to hear it, if nothing held the tap back.
      await sleep(1000);
      await ended('running');
      expect(await page.evaluate('all.arrayBuffer().then(({ byteLength }) => byteLength)')).toBe(
        (flood + finish).length,
      );
      const [run] = await ended('completed');
      expect(run!.rough).toBe(true);
    });
  },
  { throttled: true },
);
