import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { MARKER } from '../../harnesses/rig/scripts.ts';
import type { Host } from './hosts.ts';
import { MODEL, startStage, TOKENS, type Library, type Stage } from './stage.ts';

/** The least time that a test keeps a tool running. */
export const TOOL_MS = 150;
const POLL = { timeout: 20_000, interval: 20 };

export type Scene = ReturnType<typeof setScene>;

/** Gives each test in a suite a fresh page that runs the library, and checks after each that no content was stored. */
export function setScene(host: Host, library: Library) {
  let since: number;
  let turns = 0;

  const scene = {
    stage: undefined as unknown as Stage,
    host,
    /** Starts a turn. `answer` is what the library made of it: its text, or `threw`. */
    async ask(options: object = {}, prompt = `Question ${++turns} ${MARKER}`) {
      const id = await host.run(
        (app, { prompt, options }) => {
          const stop = new AbortController();
          const answer = app.ask(prompt, { ...options, signal: stop.signal });
          return (
            (app.turns ??= []).push({ stop, answer: answer.catch((error: Error) => `threw ${error.message}`) }) - 1
          );
        },
        { prompt, options },
      );
      return {
        prompt,
        stop: () => host.run((app, id) => app.turns[id].stop.abort(), id),
        answer: () => host.run((app, id): Promise<string> => app.turns[id].answer, id),
      };
    },
    shows: (state: string) => expect.poll(host.state, POLL).toBe(state),
    showed: (states: string[]) => expect.poll(host.states, POLL).toEqual(states),
    /** The runs of this test, oldest first. */
    async runs() {
      const sessions = await host.sessions();
      expect(sessions.filter(({ protocol }) => protocol !== library.protocol)).toEqual([]);
      return sessions
        .flatMap(({ runs }) => runs)
        .filter(({ startedAt }) => startedAt >= since)
        .sort((a, b) => a.startedAt - b.startedAt);
    },
    stores: (runs: object[]) => expect.poll(() => scene.runs(), POLL).toMatchObject(runs),
    spans: async (kind: string) =>
      (await scene.runs()).flatMap(({ spans }) => spans).filter((span) => span.kind === kind),
    async runTool(tool: string, isFailed = false) {
      await expect.poll(() => scene.stage.isRunning(tool), POLL).toBe(true);
      await sleep(TOOL_MS + 10);
      scene.stage.finishTool(tool, isFailed);
    },
    /** Plays a step that only answers. */
    async reply() {
      const step = await scene.stage.nextStep();
      step.write();
      step.end();
    },
  };

  beforeAll(async () => void (scene.stage = await startStage(library)));
  beforeEach(async () => {
    await host.open(scene.stage);
    since = Date.now();
    scene.stage.reset();
  });
  afterEach(async () => expect(await host.stored()).not.toContain(MARKER));
  afterAll(async () => {
    await host.close();
    await scene.stage?.close();
  });
  return scene;
}

/** What a library's stream tells, where that is less than all. */
export interface Tells {
  /** A call shows while the model is still writing it. */
  call?: boolean;
  model?: boolean;
  /** A tool's failure is marked. */
  failure?: boolean;
  /** The order in which the two tools are run. */
  order?: string[];
}

/** What every library is held to. */
export function commonTests(scene: Scene, trace: string | undefined, tells: Tells = {}) {
  const { call = true, model = true, failure = false, order = ['search', 'weather'] } = tells;

  test('reasoning, two calls at once and an answer are one run', async () => {
    const turn = await scene.ask();
    const first = await scene.stage.nextStep();
    await scene.shows('waiting');
    first.reason();
    await scene.shows('reasoning');
    first.call('search');
    if (call) await scene.shows('call search');
    first.call('weather');
    first.end();
    await scene.shows('tool search');
    for (const tool of order) await scene.runTool(tool, failure && tool === 'weather');
    const second = await scene.stage.nextStep();
    await scene.shows('waiting');
    second.write();
    await scene.shows('output');
    second.write();
    second.end();
    await scene.shows('idle');
    expect(await turn.answer()).toBe(`Saying ${MARKER}. `.repeat(2));

    await scene.stores([
      {
        outcome: 'completed',
        ...(model && { model: MODEL }),
        inputTokens: 2 * TOKENS.input,
        outputTokens: 2 * TOKENS.output,
      },
    ]);
    const tools = await scene.spans('tool');
    expect(tools.map(({ tool, outcome }) => `${tool} ${outcome}`).sort()).toEqual([
      'search ok',
      `weather ${failure ? 'failed' : 'ok'}`,
    ]);
    for (const { durationMs } of tools) expect(durationMs).toBeGreaterThanOrEqual(TOOL_MS);
    expect(await scene.spans('reasoning')).toHaveLength(1);
    const [output, ...more] = await scene.spans('output');
    expect(more).toEqual([]);
    for (const { startMs, durationMs } of tools) expect(startMs! + durationMs).toBeLessThanOrEqual(output!.startMs!);
    if (trace) await scene.stage.recording.save(trace);
  });

  test('a stop, an error in the stream and an answer are three runs, each with its outcome', async () => {
    for (const ending of ['stop', 'fail', 'end'] as const) {
      const turn = await scene.ask();
      const step = await scene.stage.nextStep();
      step.write();
      await scene.shows('output');
      if (ending === 'stop') await turn.stop();
      else step[ending]();
      await scene.shows('idle');
      if (ending === 'stop') step.end();
      await turn.answer();
    }
    await scene.stores([{ outcome: 'stopped' }, { outcome: 'failed' }, { outcome: 'completed' }]);
  });
}

/** For a library whose `deploy` needs approval, which the page gives as the tool `approval` ends. */
export function approvalTest(scene: Scene, trace?: string) {
  test("an approval needs the user, and its time is not the tool's", async () => {
    const turn = await scene.ask();
    for (const isDenied of [false, true]) {
      const step = await scene.stage.nextStep();
      step.call('deploy');
      step.end();
      await scene.shows('approval deploy');
      await scene.runTool('approval', isDenied);
      if (isDenied) break;
      await scene.shows('tool deploy');
      await scene.runTool('deploy');
    }
    await scene.reply();
    expect(await turn.answer()).toContain(MARKER);
    await scene.stores([{ outcome: 'completed' }]);
    const approvals = (await scene.spans('approval')).filter(({ tool }) => tool);
    const tools = await scene.spans('tool');
    expect(approvals).toMatchObject([{ tool: 'deploy' }, { tool: 'deploy' }]);
    expect(tools).toMatchObject([{ outcome: 'ok' }, { outcome: 'denied', durationMs: 0 }]);
    expect(tools[0]!.startMs).toBeGreaterThanOrEqual(approvals[0]!.startMs! + approvals[0]!.durationMs);
    if (trace) await scene.stage.recording.save(trace);
  });
}
