import { describe, expect, test } from 'vitest';
import { createGrowthMeter } from '../../lib/content/inference/growth.ts';
import { Reporter } from '../../lib/content/inference/reporter.ts';
import type { Snapshot } from '../../lib/content/inference/reader.ts';

describe('growth', () => {
  /** The last of some texts, each `rewritten` in one element, in a `rebuilt` one, or `added` beside the others. */
  function measured(how: string, texts: string[]) {
    const measure = createGrowthMeter();
    const create = () => ({ isConnected: true, textContent: '', getElementsByTagName: () => [] });
    let passage = create();
    return texts
      .map((textContent) => {
        passage.isConnected = how !== 'rebuilt';
        if (how !== 'rewritten') passage = create();
        return measure(Object.assign(passage, { textContent }) as never);
      })
      .at(-1);
  }

  test.each([
    ['an answer', 'rewritten', ['The', 'The cat', 'The cat sat'], 'grown', 2],
    ['an answer that is rebuilt for each token', 'rebuilt', ['The', 'The cat', 'The cat sat'], 'grown', 2],
    ['Markdown that is redrawn', 'rewritten', ['The **big', 'The big cat'], 'grown', 1],
    ['Chinese, a character at a time', 'rewritten', ['今天天', '今天天气', '今天天气很', '今天天气很好'], 'grown', 1],
    ['a log', 'rewritten', ['start\n', 'start\nbuild\n', 'start\nbuild\ndone\n'], 'grown', 0],
    ['messages that begin alike', 'added', ['well', 'well maybe', 'well maybe not'], 'new', 0],
    ['a clock', 'rewritten', ['processing |', 'processing | 0.1s', 'processing | 12.5s'], 'none', 0],
    ['dots', 'rewritten', ['Thinking', 'Thinking.', 'Thinking..'], 'none', 0],
    ['phrases that take turns', 'rewritten', ['Just a sec', 'Just a moment, please'], 'new', 0],
  ])('of %s', (_, how, texts, change, streak) => {
    expect(measured(how, texts)).toMatchObject({ change, streak });
  });
});

describe('the reporter', () => {
  function told(...looks: [number, Partial<Snapshot>][]) {
    const signals: string[] = [];
    const reporter = new Reporter((signal, at) =>
      signals.push(`${at} ${'phase' in signal ? signal.phase : signal.type}`),
    );
    for (const [at, snapshot] of looks) reporter.see({ tools: [], ...snapshot } as Snapshot, at);
    return [...signals, reporter.ending];
  }
  const tool = (isConnected = true) => ({ element: { isConnected } as Element, name: 'grep' });

  test('dates a pause from the last growth, and beats slowly', () => {
    const writing = [100, 1000, 2100, 2500].map((at): [number, Partial<Snapshot>] => [at, { grew: 'answer' }]);
    expect(told(...writing, [3000, {}], [4000, {}])).toEqual([
      '100 output',
      '2100 activity',
      '2500 waiting',
      'completed',
    ]);
  });

  test('keeps one call for an element that is rebuilt', () => {
    expect(told([1, { tools: [tool(false)] }], [2, { tools: [tool(false)] }], [3, {}])).toEqual([
      '1 tool',
      '3 result',
      'unknown',
    ]);
  });

  test('does not take a call that shows no error for one that was checked', () => {
    const signals: object[] = [];
    const reporter = new Reporter((signal) => signals.push(signal));
    const element = { isConnected: true, localName: 'svg' } as Element;
    for (const tools of [[{ element }], []]) reporter.see({ tools } as Snapshot, 1);
    expect(signals.at(-1)).toMatchObject({ type: 'result', outcome: 'ok', unchecked: true });
  });

  test('keeps calls to one tool apart, and does not take the text before them for the answer', () => {
    const [first, second] = [tool(), tool()];
    expect(told([1, { grew: 'answer' }], [2, { tools: [first] }], [3, { tools: [first, second] }])).toEqual([
      '1 output',
      '2 tool',
      '2 waiting',
      '3 tool',
      'unknown',
    ]);
  });
});
