import { describe, expect, test } from 'vitest';
import { MARKER } from '../../harnesses/rig/scripts.ts';
import type { Host } from './hosts.ts';
import { MODEL, TOKENS } from './stage.ts';
import { approvalTest, commonTests, setScene, TOOL_MS, type Scene } from './suite.ts';
import { agUi } from './ag-ui.ts';
import { anthropic } from './anthropic.ts';
import { gemini } from './gemini.ts';
import { ollama } from './ollama.ts';
import { openAiChat } from './openai-chat.ts';
import { openAiResponses } from './openai-responses.ts';

export function wholeReplyTest(scene: Scene) {
  test('a tool loop that does not stream is one run', async () => {
    const turn = await scene.ask({ stream: false });
    const step = await scene.stage.nextStep();
    step.call('search');
    step.end();
    await scene.shows('tool search');
    await scene.runTool('search');
    await scene.reply();
    expect(await turn.answer()).toContain(MARKER);
    await scene.stores([{ outcome: 'completed', model: MODEL, outputTokens: 2 * TOKENS.output }]);
    const tools = await scene.spans('tool');
    expect(tools).toMatchObject([{ tool: 'search', outcome: 'ok' }]);
    expect(tools[0]!.durationMs).toBeGreaterThanOrEqual(TOOL_MS);
  });
}

function modelApiTests(scene: Scene) {
  wholeReplyTest(scene);

  test('titles before, during and after a run are not runs, nor are embeddings', async () => {
    const prompt = `Plan a trip ${MARKER}`;
    const title = (words: string, stream: boolean) => scene.ask({ tools: false, stream }, `${words}: ${prompt}`);
    const early = await title('Sum up in three words', true);
    const earlyStep = await scene.stage.nextStep();
    const turn = await scene.ask({ tools: false }, prompt);
    const step = await scene.stage.nextStep();
    await scene.shows('waiting');
    step.reason();
    await scene.shows('reasoning');
    earlyStep.write();
    earlyStep.end();
    await early.answer();
    for (const stream of [true, false])
      await Promise.all([title('Name this', stream).then(({ answer }) => answer()), scene.reply()]);
    await scene.host.run((app, text) => app.embed(text), prompt);
    step.write();
    await scene.shows('output');
    step.end();
    await turn.answer();
    await Promise.all([
      title('Write a title for this conversation', true).then(({ answer }) => answer()),
      scene.reply(),
    ]);

    // A last run shows that all before it has been stored.
    await scene.ask();
    await scene.shows('waiting');
    (await scene.stage.nextStep()).refuse(400);
    await scene.stores([{ outcome: 'completed', outputTokens: TOKENS.output }, { outcome: 'failed' }]);
    await scene.showed(['waiting', 'reasoning', 'output', 'idle', 'waiting', 'idle']);
  });
}

function retryTest(scene: Scene) {
  test("the client's own retry is part of the run", async () => {
    await scene.ask();
    (await scene.stage.nextStep()).refuse(429);
    await scene.reply();
    await scene.stores([{ outcome: 'completed' }]);
    const retries = await scene.spans('retry');
    expect(retries).toMatchObject([{ attempt: 1 }]);
    expect(retries[0]!.durationMs).toBeGreaterThanOrEqual(300);
  });
}

function thinkTagTest(scene: Scene) {
  test('text between think tags is reasoning', async () => {
    await scene.ask();
    const step = await scene.stage.nextStep();
    await scene.shows('waiting');
    for (const piece of ['<th', 'ink>', MARKER]) step.write(piece);
    await scene.shows('reasoning');
    for (const piece of ['</th', 'ink>\n', MARKER]) step.write(piece);
    await scene.shows('output');
    step.end();
    await scene.showed(['waiting', 'reasoning', 'output', 'idle']);
  });
}

function hostedToolTest(scene: Scene) {
  test('a tool that the vendor runs needs no answer from the page', async () => {
    await scene.ask();
    const step = await scene.stage.nextStep();
    step.call('hosted');
    step.write();
    step.end();
    await scene.stores([{ outcome: 'completed' }]);
    expect(await scene.spans('tool')).toMatchObject([{ tool: 'web_search', outcome: 'ok' }]);
  });
}

/** Declares the tests of each maker's library, in a host of its own. */
export function makersTests(host: () => Host) {
  describe('AG-UI', () => {
    const scene = setScene(host(), agUi);
    commonTests(scene, 'ag-ui/tools', { order: ['weather', 'search'] });
    approvalTest(scene, 'ag-ui/approval');
  });

  describe('OpenAI Chat Completions', () => {
    const scene = setScene(host(), openAiChat);
    commonTests(scene, 'openai-chat/tools');
    modelApiTests(scene);
    retryTest(scene);
    thinkTagTest(scene);

    test('a refusal that the client does not retry fails the run where it came', async () => {
      const turn = await scene.ask({ maxRetries: 0 });
      await scene.shows('waiting');
      (await scene.stage.nextStep()).refuse(503);
      expect(await turn.answer()).toContain('threw 503');
      await scene.stores([{ outcome: 'failed' }]);
      await scene.showed(['waiting', 'retry', 'idle']);
      expect(await scene.spans('retry')).toEqual([]);
    });

    test('a call that the page never answers ends with the next prompt', async () => {
      const turn = await scene.ask({ tools: 'ignore' });
      const step = await scene.stage.nextStep();
      step.call('search');
      step.end();
      await turn.answer();
      await scene.shows('tool search');
      await scene.ask({ tools: 'ignore' }, turn.prompt);
      await scene.reply();
      await scene.stores([{ outcome: 'unknown' }, { outcome: 'completed' }]);
      expect(await scene.spans('tool')).toMatchObject([{ tool: 'search', outcome: 'unknown' }]);
    });
  });

  describe('OpenAI Responses', () => {
    const scene = setScene(host(), openAiResponses);
    commonTests(scene, 'openai-responses/tools');
    modelApiTests(scene);
    retryTest(scene);
    hostedToolTest(scene);

    test('a request for approval needs the user, and a denial is kept', async () => {
      await scene.ask();
      const step = await scene.stage.nextStep();
      step.call('deploy');
      step.end();
      await scene.shows('approval deploy');
      await scene.runTool('deploy', true);
      await scene.reply();
      await scene.stores([{ outcome: 'completed' }]);
      expect(await scene.spans('tool')).toMatchObject([{ tool: 'deploy', outcome: 'denied', durationMs: 0 }]);
    });
  });

  describe('Anthropic Messages', () => {
    const scene = setScene(host(), anthropic);
    commonTests(scene, 'anthropic/tools', { failure: true });
    modelApiTests(scene);
    retryTest(scene);
    hostedToolTest(scene);
  });

  describe('Gemini', () => {
    const scene = setScene(host(), gemini);
    commonTests(scene, 'gemini/tools', { call: false, failure: true });
    modelApiTests(scene);
    retryTest(scene);
  });

  describe('Ollama', () => {
    const scene = setScene(host(), ollama);
    commonTests(scene, 'ollama/tools');
    modelApiTests(scene);
    thinkTagTest(scene);
  });
}
