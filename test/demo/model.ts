import { setTimeout as sleep } from 'node:timers/promises';
import { APICallError } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import type { Scenes, Step } from './scenes.ts';

/** Lets a test keep the model in each state until it has been seen. */
export type Hold = (state: string) => Promise<unknown>;

/** The one scripted part: a model that plays the scene that the prompt names, a step for each request. */
export function scriptedModel(scenes: Scenes, hold?: Hold) {
  let refused = 0;
  return new MockLanguageModelV4({
    async doStream({ prompt, abortSignal }) {
      const from = prompt.findLastIndex(({ role }) => role === 'user');
      const { text } = prompt[from]!.content[0] as { text: string };
      const step = scenes[text]![prompt.slice(from).filter(({ role }) => role === 'assistant').length]!;
      if (refused++ < (step.refusals ?? 0)) {
        const responseHeaders = { 'retry-after-ms': '600' };
        throw new APICallError({ message: text, url: '', requestBodyValues: {}, statusCode: 503, responseHeaders });
      }
      return { stream: (ReadableStream as any).from(play(step, abortSignal, hold)) };
    },
  });
}

async function* play(step: Step, signal?: AbortSignal, hold?: Hold) {
  await sleep(step.silence ?? 0, undefined, { signal });
  await hold?.('waiting');
  for (const id of ['reasoning', 'text'] as const) {
    if (!step[id]) continue;
    const [text, ms] = step[id];
    const words = text.split(/(?= )/);
    yield { type: `${id}-start`, id };
    for (const delta of words) {
      yield { type: `${id}-delta`, id, delta };
      await sleep(ms / words.length, undefined, { signal });
    }
    await hold?.(id === 'text' ? 'output' : id);
    yield { type: `${id}-end`, id };
  }
  if (step.error) return yield { type: 'error', error: new Error(step.error) };

  const calls = (step.calls ?? []).map(([toolName, input]) => ({ id: crypto.randomUUID(), toolName, input }));
  for (const { id, toolName, input } of calls) {
    yield { type: 'tool-input-start', id, toolName };
    yield { type: 'tool-input-delta', id, delta: JSON.stringify(input) };
    await sleep(250, undefined, { signal });
    await hold?.(`call ${toolName}`);
    yield { type: 'tool-input-end', id };
  }
  for (const { id, toolName, input } of calls) {
    yield { type: 'tool-call', toolCallId: id, toolName, input: JSON.stringify(input) };
  }
  yield {
    type: 'finish',
    finishReason: { unified: calls.length > 0 ? 'tool-calls' : 'stop' },
    usage: { inputTokens: { total: 120 }, outputTokens: { total: 30 } },
  };
}
