import { describe, expect, test } from 'vitest';
import { inEachBrowser } from '../../support/each-browser.ts';
import { inTab } from '../../support/libraries/hosts.ts';
import { setScene, TOOL_MS } from '../../support/libraries/suite.ts';
import { a2a } from './a2a.ts';

inEachBrowser((running) => {
  describe.each([
    { library: a2a('1.0', 'JSONRPC'), trace: 'a2a/rpc' },
    { library: a2a('1.0', 'HTTP+JSON'), trace: 'a2a/rest' },
    { library: a2a('0.3', 'JSONRPC'), trace: 'a2a/old-rpc' },
    { library: a2a('0.3', 'HTTP+JSON'), trace: 'a2a/old-rest' },
  ])('$library.name', ({ library, trace }) => {
    const scene = setScene(inTab(running), library);

    test.for([undefined, 'block'])('a question and its answer are one run, with mode %s', async (mode) => {
      const turn = await scene.ask({ mode });
      const step = await scene.stage.nextStep();
      await scene.shows('waiting');
      step.call('deploy');
      await scene.shows('approval');
      await scene.runTool('approval');
      await scene.shows('waiting');
      await scene.reply();
      expect(await turn.answer()).toBe('TASK_STATE_COMPLETED');
      await scene.stores([{ outcome: 'completed' }]);
      const asked = await scene.spans('approval');
      expect(asked).toMatchObject([{ question: true }]);
      expect(asked[0]!.durationMs).toBeGreaterThanOrEqual(TOOL_MS);
      if (!mode) await scene.stage.recording.save(`${trace}-question`);
    });

    test('a cancelled task, a failed one and one with a sign-in are three runs of one session', async () => {
      const before = (await scene.host.sessions()).length;
      for (const ending of ['stop', 'fail', 'end'] as const) {
        const turn = await scene.ask();
        const step = await scene.stage.nextStep();
        if (ending === 'end') {
          step.call('weather');
          await scene.shows('approval');
          await scene.runTool('weather');
        }
        step.write();
        await scene.shows('output');
        if (ending === 'stop') await turn.stop();
        else step[ending]();
        await scene.shows('idle');
        await turn.answer();
      }
      await scene.stores([{ outcome: 'stopped' }, { outcome: 'failed' }, { outcome: 'completed' }]);
      expect(await scene.host.sessions()).toHaveLength(before + 1);
      if (trace.endsWith('/rpc')) await scene.stage.recording.save(`${trace}-endings`);
    });

    test('a task that the page polls is one run', async () => {
      const turn = await scene.ask({ mode: 'poll' });
      const step = await scene.stage.nextStep();
      step.call('weather');
      await scene.shows('approval');
      await scene.runTool('weather');
      await scene.shows('waiting');
      step.end();
      await turn.answer();
      await scene.stores([{ outcome: 'completed' }]);
    });

    test('a task is taken up again after a reload', async () => {
      await scene.ask();
      const step = await scene.stage.nextStep();
      step.write();
      await scene.shows('output');
      await expect.poll(() => scene.spans('output')).toHaveLength(1);
      const task = await scene.host.run((app) => app.taskId(), undefined);
      await scene.host.page!.reload();
      await scene.host.run((app, id) => void app.rejoin(id), task);
      await scene.shows('waiting');
      step.end();
      await scene.stores([{ outcome: 'completed' }]);
    });
  });
});
