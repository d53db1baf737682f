// Libraries that are too heavy for the project's own packages, each with its real server and its real client.
import { afterAll, describe, expect, test } from 'vitest';
import { inEachBrowser } from '../../support/each-browser.ts';
import { inTab } from '../../support/libraries/hosts.ts';
import { approvalTest, commonTests, setScene, TOOL_MS, type Scene } from '../../support/libraries/suite.ts';
import { aiSdk4 } from './ai-sdk-4.ts';
import { copilotKit } from './copilotkit.ts';
import { runStream, stopLangGraph, threadStream } from './langgraph.ts';

const inPage = (scene: Scene, name: string, ...args: unknown[]) =>
  scene.host.run((app, { name, args }) => void app[name](...args), { name, args });

function pageToolTest(scene: Scene, answerCall?: () => Promise<void>) {
  test('a tool that the page runs between two requests is part of the run', async () => {
    await scene.ask();
    const step = await scene.stage.nextStep();
    step.call('deploy');
    step.end();
    await scene.shows('tool deploy');
    await answerCall?.();
    await scene.runTool('deploy');
    await scene.reply();
    await scene.stores([{ outcome: 'completed', inputTokens: 240 }]);
    const tools = await scene.spans('tool');
    expect(tools).toMatchObject([{ tool: 'deploy', outcome: 'ok' }]);
    expect(tools[0]!.durationMs).toBeGreaterThanOrEqual(TOOL_MS);
  });
}

/** `rejoin` names the page's function that opens an existing thread, which replays its history. */
function reloadTest(scene: Scene, rejoin: string) {
  test('after a reload, history adds no run and the open run goes on', async () => {
    await Promise.all([scene.ask().then(({ answer }) => answer()), scene.reply()]);
    await scene.ask();
    const step = await scene.stage.nextStep();
    step.call('search');
    step.end();
    await scene.shows('tool search');
    await expect.poll(() => scene.spans('tool')).toHaveLength(1);
    const thread = await scene.host.page!.evaluate('app.threadId()');
    await scene.host.page!.reload();
    await inPage(scene, rejoin, thread);
    await scene.host.page!.waitForNetworkIdle({ idleTime: 1200, concurrency: 3 });
    await scene.runTool('search');
    const last = await scene.stage.nextStep();
    last.write();
    await scene.shows('output');
    last.end();
    await scene.stores([{ outcome: 'completed' }, { outcome: 'completed' }]);
    expect(await scene.spans('tool')).toMatchObject([{ tool: 'search', outcome: 'ok' }]);
  });
}

afterAll(stopLangGraph);

inEachBrowser((running) => {
  describe('AI SDK 4', () => {
    const scene = setScene(inTab(running), aiSdk4);
    commonTests(scene, 'ai-sdk-4/tools', { call: false });
    pageToolTest(scene, () => inPage(scene, 'answerCall'));
  });

  describe.each([copilotKit('rest'), copilotKit('single')])('$name', (library) => {
    const scene = setScene(inTab(running), library);
    commonTests(scene, library.name.endsWith('single') ? 'ag-ui/copilotkit' : undefined, { call: false });
    pageToolTest(scene);
    reloadTest(scene, 'connect');

    test('suggestions are not a run', async () => {
      await inPage(scene, 'suggest');
      await scene.stage.nextStep();
      await scene.ask();
      await scene.stores([{ outcome: 'running' }]);
      await scene.showed(['waiting']);
    });
  });

  describe.each([
    { library: runStream(['values', 'messages-tuple']), trace: 'langgraph/tools' },
    { library: runStream(['messages', 'updates', 'tools']) },
  ])('$library.name', ({ library, trace }) => {
    const scene = setScene(inTab(running), library);
    commonTests(scene, trace, { failure: true });
    approvalTest(scene);
  });

  describe('LangGraph, thread protocol', () => {
    const scene = setScene(inTab(running), threadStream);
    commonTests(scene, 'langgraph/thread-protocol', {
      model: false,
      failure: true,
    });
    approvalTest(scene);
    reloadTest(scene, 'open');
  });
});
