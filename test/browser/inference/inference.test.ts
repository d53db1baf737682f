import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, Page } from 'puppeteer-core';
import { expect, test } from 'vitest';
import { MARKER } from '../../harnesses/rig/scripts.ts';
import { inEachBrowser } from '../../support/each-browser.ts';
import { everythingStored } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';
import { expectNotices, openPopup, textsOf } from '../../support/popup.ts';
import { toolSpansOf } from '../../support/spans.ts';
import { visit } from '../../support/visit.ts';
import { observersIn } from './observers.ts';
import { startWorkerChat } from './worker-chat.ts';

const tool = (inner: string, attributes = '') =>
  `<div class="tool-call" data-state="running" ${attributes}>${inner}</div>`;

inEachBrowser((running) => {
  async function openChat(path: string) {
    const chat = await startWorkerChat();
    const visited = await visit(running, chat, path);
    async function prompt(how: 'Enter' | 'click' = 'Enter', frame: Page | Frame = visited.page) {
      const count = chat.prompts.length;
      await frame.type('>>> textarea', `Ask ${MARKER}`);
      await (how === 'click' ? frame.click('>>> #send') : visited.page.keyboard.press(how));
      await expect.poll(() => chat.prompts.length).toBe(count + 1);
    }
    return { ...visited, chat, prompt };
  }

  test('a chat held by a worker shows each state, and is stored as inferred', async () => {
    const { page, chat, prompt, shows, ended, sessions } = await openChat('/?sign=stop');
    await observersIn(running, chat.origin);
    await prompt();
    await shows('waiting');
    expect(await observersIn(running, chat.origin, 'inference')).toMatchObject({ live: 1 });
    chat.stream('<details open><summary>Thinking</summary><p></p></details>');
    await shows('reasoning');
    chat.add(tool(`<b class="tool-name">grep</b> ${MARKER}`));
    await shows('tool grep');
    chat.setState('error');
    await shows('waiting');
    chat.stream('<p></p>');
    await shows('output');
    chat.end();
    await shows('idle');

    const [run] = await ended('completed');
    expect(run!.inferred).toBe(true);
    expect(toolSpansOf(run!)).toMatchObject([{ tool: 'grep', outcome: 'failed', timing: 'observed' }]);
    expect(await sessions()).toMatchObject([{ protocol: 'dom' }]);
    expect(await observersIn(running, chat.origin, 'inference')).toMatchObject({ live: 0 });

    const popup = await openPopup(running, page);
    await expect.poll(() => textsOf(popup, '.run .note')).toEqual([expect.stringMatching(/^Inferred/)]);
    expect((await textsOf(popup, 'main')).join()).toContain('Chat (inferred)');
    await expectNotices(popup).toEqual(['button', 'unrecognised']);
    const board = await running.open('board.html');
    await expect.poll(async () => (await textsOf(board, 'body')).join()).toContain('Chat (inferred)');
    await board.close();
  });

  test('a name is taken only from markup made for one', async () => {
    const { chat, prompt, shows, ended } = await openChat('/?sign=stop');
    await prompt();
    const names = {
      [tool(MARKER, 'data-tool-name="read_file"')]: 'read_file',
      [tool(`<b>${MARKER}</b>`, `title="${MARKER}" aria-label="${MARKER}"`)]: 'tool',
      [tool('<details><summary class="pending">🛠️ Used tool web.search</summary></details>')]: 'web.search',
      [tool(`<b class="tool-name">Looking for ${MARKER}</b>`)]: 'tool',
      [tool(`<div role="button" aria-busy="true">Used tool grep on ${MARKER}</div>`)]: 'tool',
    };
    for (const [html, name] of Object.entries(names)) {
      chat.add(html);
      await shows(`tool ${name}`);
      chat.remove();
      await shows('waiting');
    }
    chat.stream(`<p>Used tool ${MARKER}`);
    await shows('output');
    chat.end();
    expect(toolSpansOf((await ended('completed'))[0]!).map((span) => span.tool)).toEqual(Object.values(names));
    expect(await everythingStored(running)).not.toContain(MARKER);
  });

  test('the wait for an approval is not the tool’s time', async () => {
    const { page, chat, prompt, shows, ended } = await openChat('/?sign=stop');
    await prompt();
    chat.add(tool('', 'data-tool="rm"'));
    await shows('tool rm');
    chat.add('<p onclick="this.remove()"><button>Allow once</button><button id="deny">Deny</button></p>');
    await shows('approval rm');
    await page.click('#deny');
    await shows('waiting');
    await page.click('#halt');
    const [run] = await ended('stopped');
    expect(toolSpansOf(run!)).toMatchObject([{ tool: 'rm', outcome: 'denied', durationMs: 0 }]);
  });

  test('aria-busy is enough, in open shadow roots, and each run is judged by what it ends on', async () => {
    const { chat, prompt, shows, ended } = await openChat('/?sign=busy&shadow');
    await prompt('click');
    await shows('waiting');
    chat.stream('<p></p>');
    await shows('output');
    chat.end();
    await ended('completed');

    await prompt();
    await shows('waiting');
    chat.add('<p class="error">The model is down</p>');
    chat.end();
    expect(await ended('completed', 'failed')).toMatchObject([{ inferred: true }, { inferred: true }]);

    await prompt();
    await shows('waiting');
    chat.end();
    await ended('completed', 'failed', 'unknown');
  });

  test('a run goes on while the page of its new session is loading', async () => {
    const { page, chat, prompt, shows, ended } = await openChat('/?sign=busy');
    await prompt();
    await shows('waiting');
    await page.evaluate('history.pushState(null, "", "/c/new"); work(false)');
    await sleep(2000);
    await page.evaluate('work(true)');
    chat.stream('<p></p>');
    await shows('output');
    chat.end();
    const [run] = await ended('completed');
    expect(run!.spans[0]!.durationMs).toBeGreaterThan(2000);
  });

  test('a growing answer is enough, though its end cannot be seen', async () => {
    const { chat, prompt, shows, ended } = await openChat('/?sign=none');
    await prompt();
    chat.stream('<div></div>');
    await shows('output');
    chat.end();
    const [run] = await ended('unknown');
    expect(run!.spans.map(({ kind }) => kind).slice(0, 2)).toEqual(['waiting', 'output']);
  });

  test('a page that answers Enter by clicking its own send button has had one prompt', async () => {
    const { chat, prompt, shows } = await openChat('/?sign=stop&echo');
    await observersIn(running, chat.origin);
    await prompt();
    await shows('waiting');
    expect(await observersIn(running, chat.origin, 'inference')).toMatchObject({ made: 1 });
  });

  test('a chat in a frame is inferred there', async () => {
    const { page, chat, prompt, ended } = await openChat('/framed');
    const frame = page.frames()[1]!;
    await prompt('Enter', frame);
    chat.stream('<p></p>');
    await expect.poll(() => overlayNow(frame)).toBe('output');
    chat.end();
    await ended('completed');
  });

  test('an announcement takes the run over, with the wait before it', async () => {
    const { page, prompt, ended, sessions } = await openChat('/?sign=stop');
    await prompt();
    const [inferred] = await ended('running');
    for (const state of ['output', 'idle'])
      await page.evaluate(`dispatchEvent(new CustomEvent('waitlight', { detail: { state: '${state}' } }))`);
    await ended('completed');
    expect(await sessions()).toMatchObject([{ protocol: 'announce', runs: [{ startedAt: inferred!.startedAt }] }]);
  });

  test('the network outranks the DOM: a decoder takes the run over, and the page is not watched again', async () => {
    const { page, chat, prompt, shows, ended, sessions } = await openChat('/?sign=stop');
    await prompt();
    await ended('running');
    await page.evaluate(`void fetch('/api/chat', { method: 'POST', body: '{}' })
      .then(async ({ body }) => { for await (const _ of body); })`);
    await shows('reasoning');
    chat.endDecoded();
    chat.end();
    await ended('completed');
    expect(await sessions()).toMatchObject([{ protocol: 'ai-sdk' }]);

    await observersIn(running, chat.origin);
    await prompt();
    expect(await observersIn(running, chat.origin, 'inference')).toMatchObject({ made: 0 });
  });
});
