import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { MARKER } from '../../harnesses/rig/scripts.ts';
import { hide } from '../../support/browser.ts';
import { isLit } from '../../support/drawn.ts';
import { inEachBrowser } from '../../support/each-browser.ts';
import { everythingStored, inside } from '../../support/inside.ts';
import { toolSpansOf } from '../../support/spans.ts';
import { visit } from '../../support/visit.ts';
import { startStreamingChat } from './streaming-chat.ts';

inEachBrowser(
  (running) => {
    async function openChat(path = '/') {
      await inside(running);
      const chat = await startStreamingChat();
      const visited = await visit(running, chat, path);
      const asked = () => expect.poll(chat.isAsked).toBe(true);
      async function prompt() {
        await visited.page.type('textarea', `Ask ${MARKER}`);
        await visited.page.keyboard.press('Enter');
        await asked();
      }
      /** Streams an answer for long enough that it is not taken for one that came whole. */
      async function answer() {
        chat.stream('answer.piece');
        await visited.shows('output');
        await sleep(600);
      }
      return { ...visited, chat, prompt, asked, answer };
    }

    test('thoughts and tools that the page does not draw are read from the words in its stream', async () => {
      const { page, chat, prompt, answer, shows, ended } = await openChat();
      await prompt();
      await shows('waiting');
      await expect.poll(() => isLit(page, '#which')).toBe(true);
      chat.stream('thinking.piece');
      await shows('reasoning');
      chat.send({ kind: 'tool.begun', args: { name: MARKER } });
      await shows('tool tool');
      chat.send({ kind: 'tool.result' });
      await shows('waiting');
      chat.send({ kind: 'tool.begun', name: 'grep', args: { pattern: MARKER } });
      await shows('tool grep');
      await answer();
      chat.end();
      const [run] = await ended('completed');
      expect(toolSpansOf(run!)).toMatchObject([
        { tool: 'tool', unchecked: true },
        // No result was told.
        { tool: 'grep', outcome: 'unknown' },
      ]);
      expect(await everythingStored(running)).not.toContain(MARKER);
    });

    test('a suggestion and Regenerate each begin a run', async () => {
      const { page, chat, asked, answer, shows, ended } = await openChat();
      for (const [index, button] of ['#chip', '#again'].entries()) {
        await page.click(button);
        await asked();
        await shows('waiting');
        await answer();
        chat.end();
        expect((await ended(...Array(index + 1).fill('completed'))).at(-1)!.inferred).toBe(true);
      }
    });

    test('with no stop button, the end of the response completes the run', async () => {
      const { chat, prompt, answer, ended } = await openChat('/?bare');
      await prompt();
      await answer();
      const endedAt = chat.end();
      const [run] = await ended('completed');
      expect(Math.abs(run!.startedAt + run!.durationMs - endedAt)).toBeLessThan(1000);
    });

    test('a hidden page that draws in animation frames ends when its response does', async () => {
      const { page, chat, prompt, answer, shows, ended } = await openChat('/?frames');
      await prompt();
      await shows('waiting');
      await hide(page);
      await answer();
      const endedAt = chat.end();
      const [run] = await ended('completed');
      expect(await page.evaluate('document.hidden')).toBe(true);
      // Firefox may have given the page a frame by now.
      expect(running.name === 'firefox' || (await page.evaluate('!halt.hidden'))).toBe(true);
      expect(Math.abs(run!.startedAt + run!.durationMs - endedAt)).toBeLessThan(1000);
    });

    test('over a socket, such a run is dated by its last message once the page is shown', async () => {
      const { page, chat, prompt, answer, shows, ended } = await openChat('/?frames&socket');
      await prompt();
      await shows('waiting');
      const show = await hide(page);
      await answer();
      const endedAt = chat.end();
      await sleep(3000);
      await show();
      const [run] = await ended('completed');
      expect(Math.abs(run!.startedAt + run!.durationMs - endedAt)).toBeLessThan(1000);
    });
  },
  { throttled: true },
);
