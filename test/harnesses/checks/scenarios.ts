import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { breakdown } from '../../../lib/model/breakdown.ts';
import { USAGE } from '../rig/model.ts';
import type { Bench } from './bench.ts';
import { DISRUPTIONS } from './disruptions.ts';
import { checkDurations, spansOf, TOLERANCE_MS } from './durations.ts';
import { checkPixels } from './pixels.ts';

const APPROVAL_MS = 2500;

/** What a harness can be put through, in the order in which it is. */
export const SCENARIOS = {
  /** Silence, reasoning and an answer. */
  async plain(bench) {
    const run = await bench.completed(await bench.play('plain'));
    const { protocol, model } = bench.traits;
    expect([run.session.protocol, run.model]).toEqual([protocol, model]);
    expect(run.spans[0]).toMatchObject({ kind: 'waiting', startMs: 0 });
    expect(run.spans[0]!.durationMs).toBeGreaterThan(1200 - TOLERANCE_MS);
  },

  /** Blue early, gold at 20 s, the tool's name during a tool, and as the site drew it after. */
  pixels: checkPixels,

  /** Text before a tool does not end the run, and tokens add up over its two steps. */
  async tool(bench) {
    const play = await bench.play('tool');
    const run = await bench.completed(play);
    await checkDurations(bench, play, run);
    expect(spansOf(run, 'tool')).toMatchObject([{ outcome: 'ok' }]);
    expect(bench.shown.findLast(({ state }) => state === 'tool')?.tool).toBe((await play.reached('call')).tool);
    const tokens = { input: 2 * USAGE.prompt_tokens, output: 2 * USAGE.completion_tokens };
    for (const side of bench.traits.tokens ?? []) expect(run[`${side}Tokens`]).toBe(tokens[side]);
  },

  /** Four calls to one tool keep four durations. */
  async parallel(bench) {
    const play = await bench.play('parallel');
    const run = await bench.completed(play);
    await checkDurations(bench, play, run);
    bench.figures.notes.push(`four calls: ${spansOf(run, 'tool').map(({ durationMs }) => ` ${durationMs} ms`)}`);
  },

  /** A command that exits with 3. */
  async failure(bench) {
    const play = await bench.play('failure');
    const run = await bench.completed(play);
    await checkDurations(bench, play, run);
    expect(spansOf(run, 'tool')).toMatchObject([{ outcome: 'failed' }]);
  },

  /** A 2.3 s tool after a 2.5 s approval is those two spans. */
  async approval(bench) {
    const play = await bench.play('approval');
    await bench.shows('approval');
    await sleep(APPROVAL_MS);
    await play.approve();
    const run = await bench.completed(play);
    await checkDurations(bench, play, run);
    const spans = run.spans.filter(({ kind }) => kind === 'approval' || kind === 'tool');
    expect(spans).toMatchObject([{ kind: 'approval' }, { kind: 'tool', outcome: 'ok' }]);
    const [approval, tool] = spans.map(({ startMs, durationMs }) => ({ from: startMs!, ms: durationMs }));
    // The click takes time too, so the wait is bounded by the model's call and the tool's start.
    const most = (await play.reached('tool-start')).at - (await play.reached('call')).at;
    expect(approval!.ms).toBeGreaterThan(APPROVAL_MS - TOLERANCE_MS);
    expect(approval!.ms).toBeLessThan(most + TOLERANCE_MS);
    expect(tool!.from).toBeGreaterThan(approval!.from + approval!.ms - TOLERANCE_MS);
    bench.figures.notes.push(`a 2.5 s approval and a 2.3 s tool: ${approval!.ms} ms, ${tool!.ms} ms`);
  },

  async denial(bench) {
    const play = await bench.play('approval');
    await bench.shows('approval');
    await play.deny();
    const run = await bench.ended(play);
    expect(spansOf(run, 'approval')).toHaveLength(1);
    expect(spansOf(run, 'tool')).toMatchObject([{ outcome: 'denied', durationMs: 0 }]);
  },

  /** The wait for an answer is the user's time, not the tool's. */
  async question(bench) {
    const play = await bench.play('question');
    await bench.shows('approval');
    await sleep(1000);
    await play.answer();
    const run = await bench.completed(play);
    expect(spansOf(run, 'approval')).toHaveLength(1);
    expect(spansOf(run, 'approval')[0]!.durationMs).toBeGreaterThan(1000 - TOLERANCE_MS);
    for (const { durationMs } of spansOf(run, 'tool')) expect(durationMs).toBeLessThan(1000);
  },

  async retry(bench) {
    const run = await bench.completed(await bench.play('retry'));
    expect(spansOf(run, 'retry')).toHaveLength(1);
  },

  async error(bench) {
    expect((await bench.ended(await bench.play('error'))).outcome).toBe('failed');
  },

  async subagent(bench) {
    const run = await bench.completed(await bench.play('subagent'));
    const children = (await bench.sessions()).filter(({ parentId }) => parentId === run.session.id);
    expect(children).toMatchObject([{ runs: [{ outcome: 'completed' }] }]);
    expect(spansOf(children[0]!.runs[0]!, 'tool')).toMatchObject([{ outcome: 'ok' }]);
  },

  /** A quick call beside a subagent has its own time, or an upper bound, and the subagent takes the blame. */
  async uneven(bench) {
    const play = await bench.play('uneven');
    await play.reached('last-step-end');
    const run = await bench.ended(play);
    const [subagent, quick] = spansOf(run, 'tool');
    expect(quick!.batched ?? quick!.durationMs < subagent!.durationMs / 2).toBe(true);
    expect(breakdown(run).find(({ kind }) => kind === 'tool')!.tool).toBe(subagent!.tool);
  },

  ...DISRUPTIONS,
} satisfies Record<string, (bench: Bench) => Promise<void>>;

export type Scenario = keyof typeof SCENARIOS;
