import { describe, expect, onTestFinished, test } from 'vitest';
import type { Run } from '../../../lib/model/timeline.ts';
import type { Running } from '../../support/browser.ts';
import { inEachBrowser } from '../../support/each-browser.ts';
import { everythingStored, storedSessions } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';
import { SECRET, SESSION, startAgent, words } from './acp-agent.ts';

const PLACE = { sessionId: SESSION, cwd: '/', mcpServers: [] };

const stepsOf = ({ spans }: Run) =>
  spans
    .filter(({ kind }) => kind === 'tool' || kind === 'approval')
    .map(({ kind, tool = '', outcome }) => `${outcome ?? kind} ${tool}`.trim());

async function openChat(running: Running, version: 1 | 2, transport: 'ws' | 'http') {
  const agent = await startAgent(version, transport);
  const page = await running.browser.newPage();
  onTestFinished(() => page.close().finally(agent.close));
  const request = (method: string, params: object) =>
    `ready.then(() => agent.request('${method}', ${JSON.stringify(params)}))`;
  const shows = (state: string) => expect.poll(() => overlayNow(page)).toBe(state);
  const sessions = () => storedSessions(running, agent.origin);
  const runs = async (id = SESSION) => (await sessions()).find((session) => session.id === id)?.runs ?? [];
  await page.goto(agent.origin);
  await page.evaluate(request('session/new', { cwd: '/', mcpServers: [] }));

  return {
    agent,
    page,
    shows,
    sessions,
    request: (method: string, params: object) => page.evaluate(request(method, params)),
    async prompt() {
      await page.evaluate(
        `void ${request('session/prompt', { sessionId: SESSION, prompt: [words.content] })}.catch(() => {})`,
      );
      await expect.poll(() => agent.take('prompt')).toBe(true);
      await shows('waiting');
    },
    async reply(asked: Promise<unknown>, answer: object) {
      await page.waitForFunction('window.reply');
      await page.evaluate(`reply(${JSON.stringify(answer)})`);
      await asked;
    },
    /** Waits for a session's runs to have these outcomes, and returns the last. */
    async stored(outcomes: string[], id?: string) {
      await expect.poll(async () => (await runs(id)).map(({ outcome }) => outcome)).toEqual(outcomes);
      return (await runs(id)).at(-1)!;
    },
  };
}

const choose = (optionId: string) => ({ outcome: { outcome: 'selected', optionId } });

inEachBrowser((running) => {
  describe.each([
    [1, 'ws'],
    [1, 'http'],
    [2, 'ws'],
    [2, 'http'],
  ] as const)('version %i over %s', (version, transport) => {
    test('a run with parallel tools, approvals and a question', async () => {
      const { agent, shows, prompt, reply, stored } = await openChat(running, version, transport);
      await prompt();
      await agent.update({ sessionUpdate: 'agent_thought_chunk', ...words });
      await shows('reasoning');
      await agent.update({ sessionUpdate: 'agent_message_chunk', ...words });
      await shows('output');

      await agent.call('1', { name: 'grep', kind: 'search', rawInput: {} });
      await shows('call grep');
      await agent.progress('1', 'in_progress');
      await shows('tool grep');
      await agent.call('2', { kind: 'read', status: 'in_progress' });
      await agent.progress('1', 'completed');
      await shows('tool read');
      await agent.progress('2', 'failed');
      await shows('waiting');

      for (const [call, option, state, status] of [
        ['3', 'a', 'tool bash', 'completed'],
        ['4', 'b', 'waiting', 'failed'],
      ] as const) {
        await agent.call(call, { name: 'bash', status: 'pending' });
        const asked = agent.askLeave(call);
        await shows('approval bash');
        await reply(asked, choose(option));
        await shows(state);
        await agent.progress(call, status);
      }
      const question = agent.askQuestion();
      await shows('approval');
      await reply(question, { action: 'accept', content: { answer: SECRET } });
      await shows('waiting');

      await agent.end('end_turn');
      await shows('idle');

      const run = await stored(['completed']);
      expect(run).toMatchObject({ model: 'scripted', inputTokens: 120, outputTokens: 30 });
      expect(stepsOf(run)).toEqual([
        'ok grep',
        'failed read',
        'approval bash',
        'ok bash',
        'approval bash',
        'denied bash',
        'approval',
      ]);
      expect(await everythingStored(running)).not.toContain(SECRET);
    });

    test('a stop, an error, a reload and a server that dies', async () => {
      const { agent, page, shows, prompt, request, stored } = await openChat(running, version, transport);
      async function startTool(call: string) {
        await prompt();
        await agent.call(call, { name: 'bash', status: 'in_progress' });
        await shows('tool bash');
      }

      await startTool('1');
      await page.evaluate(`agent.notify('session/cancel', { sessionId: '${SESSION}' })`);
      await expect.poll(() => agent.take('cancel')).toBe(true);
      await agent.progress('1', 'failed');
      await agent.end('cancelled');
      expect(stepsOf(await stored(['stopped']))).toEqual(['stopped bash']);

      await prompt();
      await agent.end('error');
      await stored(['stopped', 'failed']);

      await startTool('2');
      await stored(['stopped', 'failed', 'running']);
      await page.reload();
      // Only version 2 tells a new connection of a turn that an earlier one began.
      if (version === 1) await request('session/load', PLACE);
      else {
        await request('session/resume', { ...PLACE, replayFrom: { type: 'start' } });
        await shows('tool bash');
        await agent.progress('2', 'completed');
        await agent.end('end_turn');
      }
      const outcomes = ['stopped', 'failed', version === 1 ? 'unknown' : 'completed'];
      expect(stepsOf(await stored(outcomes))).toEqual([version === 1 ? 'unknown bash' : 'ok bash']);

      await prompt();
      agent.die();
      await shows('disconnected');
      await stored([...outcomes, 'unknown']);
    });
  });

  // Over HTTP, the library's client opens no stream for a child session, so the page never hears of its work.
  test.each([1, 2] as const)('a subagent that needs an approval, in version %i', async (version) => {
    const { agent, shows, prompt, reply, stored, sessions } = await openChat(running, version, 'ws');
    await prompt();
    const subagent = (state: object) =>
      agent.update({ sessionUpdate: 'subagent_update', sessionId: 'child', title: SECRET, state });
    await subagent({ state: 'running' });
    await agent.call('5', { name: 'edit', status: 'pending' }, 'child');
    const asked = agent.askLeave('5', 'child');
    await shows('approval edit');
    await reply(asked, choose('a'));
    await agent.progress('5', 'completed', 'child');
    await subagent({ state: 'idle', stopReason: 'end_turn' });
    await shows('waiting');
    expect(stepsOf(await stored(['completed'], 'child'))).toEqual(['approval edit', 'ok edit']);
    expect(await sessions()).toContainEqual(
      expect.objectContaining({ id: 'child', protocol: 'acp', parentId: SESSION }),
    );
  });
});
